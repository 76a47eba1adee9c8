// The tool that collects views, and flies through them.
import { heldView } from "./camera.js";
import { byId, element, isPressed, removable, setChildren, setPressed, setText } from "./dom.js";
import { heldObjects } from "./objects.js";
import { saveFilm } from "./share.js";
import { tool } from "./tools.js";
import { changed, list, onChange, PLACING, set, step, view } from "./view.js";

/** Of an animated PNG from the server. */
const FRAMES_A_SECOND = 30;
const FRAMES_A_LEG = 45;

const playButton = byId("play-path");

/** @param {object[]} keys */
const setKeys = (keys) => set({ keys: keys.length ? keys : null });

/** The keys place the camera, wherever it is now. */
function film() {
	const keys = list("keys");
	const unplaced = [...PLACING, "yaw", "pitch", "distance"].map((name) => [name, null]);
	const frames = (keys.length - 1) * FRAMES_A_LEG + 1;
	return { ...Object.fromEntries(unplaced), keys: JSON.stringify(keys), frames };
}

/** Keeps to the clock, and stops when anything else is changed. */
async function playPath() {
	const [path, start, given] = [film(), performance.now(), `${view.given}`];
	setPressed(playButton, true);
	while (isPressed(playButton) && tool === "path" && `${view.given}` === given) {
		const frame = Math.floor(((performance.now() - start) * FRAMES_A_SECOND) / 1000);
		if (frame >= path.frames) break;
		view.preview = { ...path, frame };
		changed();
		await new Promise(requestAnimationFrame);
	}
	setPressed(playButton, false);
	view.preview = {};
	changed();
}

/** @param {number} index */
function keyButtons(index) {
	const go = element("button", { ariaLabel: `View ${index + 1}` }, `${index + 1}`);
	go.onclick = () => step(list("keys")[index]);
	const remove = () => setKeys(list("keys").filter((_, i) => i !== index));
	return removable(go, `view ${index + 1}`, remove);
}

byId("add-key").onclick = () => setKeys([...list("keys"), { ...heldView(), ...heldObjects() }]);
playButton.onclick = () => (isPressed(playButton) ? setPressed(playButton, false) : playPath());
byId("save-path").onclick = () => saveFilm("-path", film());

onChange(() => {
	const keys = list("keys");
	setChildren(byId("keys"), [...keys.keys()], keyButtons);
	setText(byId("path-hint"), ["Frame the first view.", "Now the next."][keys.length] ?? "");
	for (const id of ["play-path", "save-path"])
		byId(id).toggleAttribute("disabled", keys.length < 2);
});
