// Watches the server's scenes and maps, fills the pickers, and notices a lost link or token.
import { idPath, request, setToken, statusOf, token } from "./api.js";
import { orbit, setOrbit } from "./camera.js";
import { buildControls } from "./controls.js";
import { byId, setOptions } from "./dom.js";
import { ask, report, say } from "./notices.js";
import { compared, fullSize, sized, stage } from "./stage.js";
import { refresh, shownAt } from "./stream.js";
import { changed, onChange, open, set, text, view } from "./view.js";

const WATCH_MS = 1000;
const SILENCE_MS = 10_000;

export const catalog = {
	/** @type {string[]} */
	scenes: [],
	/** @type {string[]} */
	environments: [],
	/** The start of this user's upload ids; empty if uploads are off. */
	uploads: "",
};

const [scenePicker, comparePicker, tokenInput] = /** @type {HTMLInputElement[]} */ (
	["scene", "compare", "token"].map(byId)
);
let looking = new AbortController();
/** What was last seen of each file on show. @type {Map<string, unknown>} */
const versions = new Map();
let [timer, watched, failed] = [0, "", false];

/** @param {string} path @param {AbortSignal} signal */
const json = async (path, signal) => (await request(`v1/${path}`, signal)).json();

/** @param {{id: string}[]} list */
const idsOf = (list) => list.map(({ id }) => id);

/** @param {"mode" | "scene"} name @param {string[]} values */
function offerToCompare(name, values) {
	const choices = values.map((value) => `${name}:${value}`);
	setOptions(byId(`compare-${name}`), choices, (choice) => choice.slice(name.length + 1));
}

/** @param {AbortSignal} signal */
async function readSchemas(signal) {
	const { components } = await json("openapi.json", signal);
	if (view.schemas.mode) return;
	view.schemas = components.schemas.Frame.properties;
	buildControls();
	offerToCompare("mode", view.schemas.mode.enum);
}

/** Returns the maps. A tunnel can die in silence, so the lists have a deadline. */
async function readLists() {
	const signal = AbortSignal.timeout(SILENCE_MS);
	const [list, maps] = await Promise.all([json("scenes", signal), json("environments", signal)]);
	catalog.scenes = idsOf(list.scenes);
	catalog.environments = idsOf(maps.environments);
	catalog.uploads = list.uploads;
	if (!view.schemas.mode) await readSchemas(signal);
	setOptions(scenePicker, catalog.scenes);
	offerToCompare("scene", catalog.scenes);
	setOptions(byId("p-env"), ["", ...catalog.environments], (id) => id || "None");
	byId("upload").hidden = !catalog.uploads;
	changed();
	return /** @type {{id: string}[]} */ (maps.environments);
}

/** @param {import("./view.js").Scene} scene */
function describe(scene) {
	// Only the default file's cameras are described; another's go by number.
	const file = scene.camera_files.find(({ name }) => name === text("camera_file"));
	if (file && !file.default) scene.cameras = Array(file.cameras).fill({});
	const numbers = ["", ...Object.keys(scene.cameras)];
	setOptions(byId("p-camera"), numbers, (i) => (i ? scene.cameras[+i].name || i : "Orbit"));
	byId("slot-camera").hidden = !scene.cameras.length;
	byId("facts").textContent = `${scene.splats.toLocaleString()} splats`;
	view.scene = scene;
}

/** @param {AbortSignal} signal */
async function read(signal) {
	const maps = await readLists();
	if (!view.given.get("scene")) return set({ scene: catalog.scenes[0] });
	const [name, other] = compared();
	const ids = [text("scene"), ...(name === "scene" ? [other] : [])];
	if (!view.scene && !failed) say("catalog", `Loading ${ids[0]}…`);
	// A scene's default framing depends on the picture's shape.
	const size = sized(new URLSearchParams(), fullSize());
	const scenes = await Promise.all(ids.map((id) => json(`scenes/${idPath(id)}?${size}`, signal)));
	describe(scenes[0]);
	// A compared scene may lack the chosen camera.
	if (+text("camera") >= scenes[1]?.cameras.length && text("camera")) setOrbit(orbit());
	let stale = failed;
	for (const file of [...scenes, ...maps.filter(({ id }) => id === text("env"))]) {
		const version = file.version ?? file.modified;
		stale ||= (versions.get(file.id) ?? version) !== version;
		versions.set(file.id, version);
	}
	failed = false;
	say("catalog");
	if (stale) refresh();
	changed();
}

/** Reads the catalogue now, and keeps doing so. */
export async function look() {
	clearTimeout(timer);
	looking.abort();
	looking = new AbortController();
	const { signal } = looking;
	try {
		await read(signal);
	} catch (error) {
		if (signal.aborted) return;
		failed = true;
		if (statusOf(error) === 401) {
			say("catalog");
			await ask(
				"sign-in",
				token() ? "The last one was refused." : "It is in the link that relightd prints.",
			);
			if (tokenInput.value) setToken(tokenInput.value);
			tokenInput.value = "";
			return void look();
		}
		if (statusOf(error)) report("catalog", error);
		else say("catalog", "The server is not answering. Reconnecting…");
	}
	if (!signal.aborted) timer = setTimeout(watch, WATCH_MS);
}

/** Frames that keep coming show the newest files already, and need the whole link. */
function watch() {
	if (document.hidden || performance.now() - shownAt < 200) timer = setTimeout(watch, 200);
	else look();
}

// A link pasted into this tab may bring the token.
addEventListener("hashchange", () => tokenInput.closest("dialog")?.close());
scenePicker.onchange = () => open(scenePicker.value);
comparePicker.onchange = () => set({ compare: comparePicker.value || null, split: null });
byId("as-captured").onclick = () => set({ mode: "captured" });

onChange(() => {
	const id = view.given.get("scene") ?? "";
	if (scenePicker.value !== id) scenePicker.value = id;
	if (comparePicker.value !== text("compare")) comparePicker.value = text("compare");
	byId("estimated").hidden = view.scene?.materials !== "estimated" || text("mode") === "captured";
	stage.classList.toggle("stale", !view.scene);
	const files = `${["scene", "compare", "env", "camera", "camera_file"].map((name) => view.given.get(name))}`;
	if (files === watched) return;
	watched = files;
	document.title = `${id} · relightd`;
	look();
});
