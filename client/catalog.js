// Watches the server's scenes and maps, and notices a lost link or token.
import { askForToken, showUser } from "./account.js";
import { idPath, json, statusOf } from "./api.js";
import { buildControls } from "./controls.js";
import { byId, setOptions } from "./dom.js";
import { buildLampControls } from "./lights.js";
import { report, say, sayOnce, wordsOf } from "./notices.js";
import { described, objectScenes, removeObjects } from "./objects.js";
import { showingProgress } from "./progress.js";
import { compared, compareWith, fullSize, sized, stage } from "./stage.js";
import { refresh, shownAt } from "./stream.js";
import { changed, dropUnknownNames, onChange, set, text, view } from "./view.js";

const WATCH_MS = 1000;
const SILENCE_MS = 10_000;

export const catalog = {
	/** @type {string[]} */
	scenes: [],
	/** Runs with no checkpoint yet. @type {string[]} */
	starting: [],
	/** @type {string[]} */
	environments: [],
	/** The start of this user's upload ids; empty if uploads are off. */
	uploads: "",
};

let looking = new AbortController();
/** What was last seen of each file on show. @type {Map<string, unknown>} */
const versions = new Map();
let timer = 0;
/** The files that the view names. */
let watched = "";
let failed = false;

/** @param {{id: string}[]} list */
const idsOf = (list) => list.map(({ id }) => id);

/** @param {AbortSignal} signal */
async function readSchemas(signal) {
	const { components } = await json("openapi.json", signal);
	if (view.schemas.mode) return;
	view.schemas = components.schemas.Frame.properties;
	dropUnknownNames();
	buildControls();
	buildLampControls();
}

/** Returns the maps. A tunnel can die in silence, so the lists have a deadline. */
async function readLists() {
	const signal = AbortSignal.timeout(SILENCE_MS);
	const [list, maps] = await Promise.all([json("scenes", signal), json("environments", signal)]);
	catalog.scenes = idsOf(list.scenes);
	catalog.starting = idsOf(list.starting);
	catalog.environments = idsOf(maps.environments);
	catalog.uploads = list.uploads;
	showUser(list.user);
	if (!view.schemas.mode) await readSchemas(signal);
	const folders = idsOf(list.unreadable).join(", ");
	sayOnce("unreadable", folders && `The server cannot read ${folders}.`);
	byId("upload").hidden = !catalog.uploads;
	changed();
	return /** @type {{id: string, modified?: number}[]} */ (maps.environments);
}

/** @param {import("./view.js").Scene} scene */
function describe(scene) {
	const numbers = ["", ...Object.keys(scene.cameras)];
	setOptions(byId("p-camera"), numbers, (i) => (i ? scene.cameras[+i].name || i : "Orbit"));
	byId("slot-camera").hidden = !scene.cameras.length;
	const iteration = scene.checkpoint?.iteration ?? null;
	const checkpoint = iteration === null ? "" : ` · step ${iteration.toLocaleString()}`;
	byId("facts").textContent = `${scene.splats.toLocaleString()} splats${checkpoint}`;
	view.scene = scene;
}

/** A run that has just begun is what its owner came to see, rather than a built-in scene. */
const firstScene = () =>
	catalog.scenes[0] === "ellipsoid" && catalog.starting.length
		? catalog.starting[0]
		: catalog.scenes[0];

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {string | null} [cameraFile]
 */
function readScene(id, signal, cameraFile) {
	// A scene's default framing depends on the picture's shape.
	const query = sized(
		new URLSearchParams(cameraFile ? { camera_file: cameraFile } : {}),
		fullSize(),
	);
	return json(`scenes/${idPath(id)}?${query}`, signal);
}

/**
 * The comparison ends if its scene has gone.
 * @param {AbortSignal} signal
 */
async function readCompared(signal) {
	const [name, id] = compared();
	if (name !== "scene") return [];
	try {
		return [await readScene(id, signal)];
	} catch (error) {
		if (statusOf(error) !== 404 || signal.aborted) throw error;
		report("compare", error);
		compareWith(null);
		return [];
	}
}

/**
 * An object leaves the view if its scene has gone. Frames tell any other fault.
 * @param {string} id
 * @param {AbortSignal} signal
 */
async function readObject(id, signal) {
	try {
		const scene = await readScene(id, signal);
		described.set(id, scene);
		return scene;
	} catch (error) {
		if (signal.aborted) throw error;
		if (statusOf(error) === 404 && view.scene && !catalog.starting.includes(id)) {
			report(`object ${id}`, error);
			removeObjects(({ scene }) => scene === id);
		}
		return { id, version: wordsOf(error) };
	}
}

/** The map that was last described, and its date in the list. */
let describedMap = "";

/**
 * Notes its sun, and gives its version. The list lags behind the folders, so a map that it lacks
 * may be new or may have gone.
 * @param {{id: string, modified?: number}[]} listed
 * @param {AbortSignal} signal
 */
async function readMap(listed, signal) {
	const id = text("env");
	const map = listed.find((each) => each.id === id);
	const date = `${map?.modified}`;
	if (!id || (map && describedMap === `${id} ${date}`)) return date;
	const { version, sun = null } = await json(`environments/${idPath(id)}`, signal).catch(
		(error) => ({ version: wordsOf(error) }),
	);
	signal.throwIfAborted();
	[describedMap, view.mapSun] = [`${id} ${date}`, sun];
	return map ? date : version;
}

/**
 * Returns whether it differs from what was last seen.
 * @param {string} key
 * @param {string} version
 */
function noteVersion(key, version) {
	const differs = (versions.get(key) ?? version) !== version;
	versions.set(key, version);
	return differs;
}

/** @param {AbortSignal} signal */
async function read(signal) {
	const maps = await readLists();
	if (!view.given.get("scene")) return set({ scene: firstScene() });
	const [scene, others, map, ...objects] = await Promise.all([
		showingProgress(readScene(text("scene"), signal, view.given.get("camera_file"))),
		readCompared(signal),
		readMap(maps, signal),
		...objectScenes().map((id) => readObject(id, signal)),
	]);
	signal.throwIfAborted();
	describe(scene);
	// The next frame brings a changed notice, or finds that the map has gone.
	const changes = [
		...[scene, ...others, ...objects].map(({ id, version, notice }) =>
			noteVersion(id, `${version} ${notice}`),
		),
		noteVersion(`map ${text("env")}`, map),
	];
	const stale = failed || changes.includes(true);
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
			await askForToken();
			return void look();
		}
		if (statusOf(error) === 404 && catalog.starting.includes(text("scene")))
			sayOnce("catalog", `Waiting for the first checkpoint of ${text("scene")}…`);
		else if (statusOf(error)) sayOnce("catalog", wordsOf(error), "error");
		else sayOnce("catalog", "The server is not answering. Reconnecting…");
	}
	if (!signal.aborted) timer = setTimeout(watch, WATCH_MS);
}

/** Frames that keep coming show the newest files already, and need the whole link. */
function watch() {
	if (document.hidden || performance.now() - shownAt < 200) timer = setTimeout(watch, 200);
	else look();
}

onChange(() => {
	const id = view.given.get("scene") ?? "";
	stage.classList.toggle("stale", !view.scene);
	const named = ["scene", "compare", "env", "camera_file"].map((name) => view.given.get(name));
	const files = `${named} ${objectScenes()}`;
	if (files === watched) return;
	watched = files;
	document.title = `${id} · relightd`;
	look();
});
