// The panel's choices of what is on show: the scene, its checkpoint, the map and the comparison.
import { idPath, json } from "./api.js";
import { heldView, isPlaced } from "./camera.js";
import { catalog } from "./catalog.js";
import { byId, setOptions, setText, title } from "./dom.js";
import { pick } from "./picker.js";
import { compared, compareWith } from "./stage.js";
import { changed, onChange, open, set, step, text, view } from "./view.js";

const [checkpoints, compare] = /** @type {HTMLSelectElement[]} */ (
	["checkpoint", "compare"].map(byId)
);
const ANOTHER = "scene:";

/** The run on show, or the one whose checkpoint is. @type {import("./view.js").Scene | null} */
let run = null;
let runSoughtFor = "";

/**
 * A checkpoint is not listed, and its description does not name its run, which is a folder above it.
 */
async function findRun() {
	const id = text("scene");
	runSoughtFor = id;
	const folder = catalog.scenes.filter((scene) => id.startsWith(`${scene}/`)).pop();
	if (!folder || catalog.scenes.includes(id)) return;
	run = await json(`scenes/${idPath(folder)}`).catch(() => null);
	changed();
}

function showCheckpoints() {
	const id = text("scene");
	if (view.scene?.checkpoints.length) run = view.scene;
	else if (view.scene && runSoughtFor !== id) findRun();
	const all = run ? [...run.checkpoints].reverse() : [];
	const ids = run ? [...new Set([run.id, ...all.map((each) => each.id)])] : [];
	byId("checkpoints").hidden = all.length < 2 || !ids.includes(id);
	setOptions(checkpoints, ids, (each) => {
		const found = all.find((checkpoint) => checkpoint.id === each);
		if (!found) return "Newest";
		const name = found.iteration === null ? "Final" : `Step ${found.iteration.toLocaleString()}`;
		return found.error ? `${name} (unreadable)` : name;
	});
	if (checkpoints.value !== id) checkpoints.value = id;
}

function showComparison() {
	const modes = (view.schemas.mode?.enum ?? []).map((/** @type {string} */ mode) => `mode:${mode}`);
	const scenes = compared()[0] === "scene" ? [text("compare")] : [];
	setOptions(compare, ["", ...scenes, ANOTHER, ...modes], (value) => {
		if (value.startsWith("mode:")) return title(value.slice("mode:".length));
		return value ? value.slice(ANOTHER.length) || "Another scene…" : "Off";
	});
	if (compare.value !== text("compare")) compare.value = text("compare");
}

byId("p-scene").onclick = () => pick("scenes", text("scene"), open);
byId("p-env").onclick = () => pick("environments", text("env"), (env) => set({ env }));
byId("no-env").onclick = () => set({ env: null });
checkpoints.onfocus = findRun;
checkpoints.onchange = () => {
	// Each checkpoint would frame itself.
	step({ ...(!isPlaced() && heldView()), up: text("up"), scene: checkpoints.value });
};
compare.onchange = () => {
	if (compare.value !== ANOTHER) return compareWith(compare.value || null);
	showComparison();
	pick("scenes", compared()[1], (id) => compareWith(`scene:${id}`));
};

onChange(() => {
	setText(byId("scene-name"), text("scene"));
	setText(byId("env-name"), text("env") || "None");
	byId("no-env").hidden = !view.given.has("env");
	showCheckpoints();
	showComparison();
});
