// What plays: the circling light, time, the presets, and a path through views.
import { flip, heldView, round } from "./camera.js";
import { byId, element, setPressed, setText } from "./dom.js";
import { aim, turnLight } from "./lights.js";
import { heldObjects } from "./objects.js";
import { saveFilm } from "./share.js";
import { tool } from "./tools.js";
import { changed, list, number, onChange, open, PLACING, set, step, text, view } from "./view.js";

const TURN_MS = 8000;

/** @type {Record<string, {place: () => number, advance: (turns: number) => void}>} */
const MOTIONS = {
	light: { place: () => aim().yaw, advance: (turns) => turnLight(turns * 2 * Math.PI) },
	time: {
		place: () => number("time"),
		advance: (turns) => set({ time: round((number("time") + turns) % 1 || 0) }),
	},
};

/** @type {Record<string, {set: import("./view.js").Changes, play?: string, look: string}>} */
const PRESETS = {
	light: {
		set: {},
		play: "light",
		look: "The highlight slides over the surface and the shaded side follows. Drag the ball to take over.",
	},
	metal: {
		set: { metallic: 1, roughness: 0.35, intensity: 6 },
		look: "The diffuse glow is gone, and the highlight takes the surface's colour. Try the roughness.",
	},
	normals: {
		set: { time: 0.2, wrong_normals: true },
		play: "time",
		look: "Normals now stretch with the shape, so the highlight strays from where it belongs.",
	},
};

/** @type {Set<string>} */
const playing = new Set();

/** Stops when the user takes the parameter in hand. @param {string} name */
async function play(name) {
	if (playing.has(name)) return;
	playing.add(name);
	const button = byId(`play-${name}`);
	setPressed(button, true);
	const { place, advance } = MOTIONS[name];
	let [last, written] = [performance.now(), place()];
	let isLit = false;
	while (button.matches("[aria-pressed=true]") && Object.is(place(), written)) {
		// Moving the light would relight what the user has just asked to see as captured.
		if (name === "light" && isLit && text("mode") === "captured") break;
		isLit = true;
		const now = performance.now();
		advance(Math.min(now - last, 200) / TURN_MS);
		[last, written] = [now, place()];
		await new Promise(requestAnimationFrame);
	}
	stop(name);
	playing.delete(name);
}

/** @param {string} name */
const stop = (name) => setPressed(byId(`play-${name}`), false);

for (const name in MOTIONS)
	byId(`play-${name}`).onclick = () => (playing.has(name) ? stop : play)(name);

for (const [id, preset] of Object.entries(PRESETS))
	byId(`preset-${id}`).onclick = async () => {
		open("ellipsoid", preset.set);
		byId("look").textContent = preset.look;
		await new Promise(requestAnimationFrame);
		if (preset.play) play(preset.play);
	};

byId("flip").onclick = flip;
byId("reset").onclick = () => {
	open(text("scene"));
	byId("look").textContent = "";
};
onChange(() => {
	byId("presets").hidden = view.scene?.id !== "ellipsoid";
});

/** Of an animated PNG from the server. */
const FRAMES_A_SECOND = 30;
const FRAMES_A_LEG = 45;

const playButton = byId("play-path");
let shownCount = -1;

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
	while (
		playButton.matches("[aria-pressed=true]") &&
		tool === "path" &&
		`${view.given}` === given
	) {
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
	const remove = element("button", { ariaLabel: `Remove view ${index + 1}` }, "×");
	remove.onclick = () => setKeys(list("keys").filter((_, i) => i !== index));
	return element("span", { className: "pair" }, go, remove);
}

byId("add-key").onclick = () => setKeys([...list("keys"), { ...heldView(), ...heldObjects() }]);
playButton.onclick = () =>
	playButton.matches("[aria-pressed=true]") ? setPressed(playButton, false) : playPath();
byId("save-path").onclick = () => saveFilm("-path", film());

onChange(() => {
	const keys = list("keys");
	if (keys.length === shownCount) return;
	shownCount = keys.length;
	byId("keys").replaceChildren(...keys.map((_, index) => keyButtons(index)));
	setText(byId("path-hint"), ["Find the first view.", "Move to the next view."][keys.length] ?? "");
	for (const id of ["play-path", "save-path"])
		byId(id).toggleAttribute("disabled", keys.length < 2);
});
