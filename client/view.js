// The view: the parameters that the user has set, mirrored in the address bar.
import { offerToken, readable } from "./api.js";
import { say } from "./notices.js";
import { numbersOf } from "./vectors.js";

/**
 * @typedef {{name: string, pose: number[], fov: number, width: number, height: number,
 *   fx: number, fy: number, cx: number, cy: number, lens: string, distortion?: number[]}} Camera
 * @typedef {{azimuth: number, elevation: number}} Sun
 * @typedef {{id: string, iteration: number | null, error?: string}} Checkpoint
 * @typedef {{id: string, version: string, splats: number, materials: string,
 *   cameras: Camera[], notice: string | null, checkpoint: Checkpoint | null,
 *   checkpoints: Checkpoint[], subject: {min: number[], max: number[]},
 *   base: number[], bases: Record<string, number[]>,
 *   floor: number[], floors: Record<string, number[]>,
 *   light: Sun | null,
 *   view: {name: string, parameters: string[]} | null, defaults: Record<string, any>}} Scene
 * @typedef {Record<string, string | number | boolean | number[] | object[] | null>} Changes
 */

export const view = {
	/** Frame parameters, and the page's own `compare` and `split`. */
	given: new URLSearchParams(),
	/** The server's JSON Schema of each parameter. @type {Record<string, any>} */
	schemas: {},
	/** Null until the server has described it. @type {Scene | null} */
	scene: null,
	/** Of the map that `env` names, if it has one. @type {Sun | null} */
	mapSun: null,
	/**
	 * What a tool lays over the view on the stage. It is in no link or saved file.
	 * @type {Changes}
	 */
	preview: {},
};

// The page chooses these for each request.
export const OWN = [
	"width",
	"height",
	"format",
	"quality",
	"bits",
	"compression",
	"frames",
	"frame",
	"layers",
	"dtype",
];

/** The address holds these, but no single frame is asked for with them. */
const BESIDE_THE_FRAME = { compare: null, split: null, keys: null };
const LIGHTING = ["env", "lights", "azimuth", "elevation", "intensity", "light_color"];
const OF_JSON = ["lights", "objects", "keys"];
const LIT_MODES = ["combined", "diffuse", "specular", "indirect"];
/** The default background is too dark to show a shadow. */
const FLOOR_COLOR = "9a9da4";
/** What a capture is shown on before it is relit. */
const CAPTURE_COLOR = "000000";

/** Each of these places the camera by itself, in place of the orbit. */
export const PLACING = ["camera", "camera_name", "pose"];

/** @type {(() => void)[]} */
const listeners = [];
const ADDRESS_REST_MS = 200;
const ADDRESS_PERIOD_MS = 1000;
let addressTimer = 0;
/** Since when the address has been behind the view; 0 if it is not. */
let behindSince = 0;

/**
 * One that sets `view.preview` must come first.
 * @param {() => void} listener
 * @param {"first"} [order]
 */
export const onChange = (listener, order) => listeners[order ? "unshift" : "push"](listener);

export function changed() {
	if (view.scene?.id !== view.given.get("scene")) view.scene = null;
	for (const listener of listeners) listener();
	// Mostly at rest: browsers ration changes of address, and fetch the icon again for each.
	behindSince ||= performance.now();
	if (!document.hidden && performance.now() - behindSince > ADDRESS_PERIOD_MS) writeAddress();
	clearTimeout(addressTimer);
	addressTimer = setTimeout(writeAddress, ADDRESS_REST_MS);
}

export const link = () => new URL(`#${readable(view.given)}`, location.href.split(/[?#]/)[0]).href;

function writeAddress() {
	behindSince = 0;
	if (link() !== location.href) history.replaceState(null, "", link());
}

/** Mail and chat programs add names of their own to links. It needs the schemas. */
export function dropUnknownNames() {
	if (!view.schemas.mode) return;
	const unknown = [...view.given.keys()].filter(
		(name) => !Object.hasOwn(view.schemas, name) && name !== "compare" && name !== "split",
	);
	for (const name of unknown) view.given.delete(name);
	if (!unknown.length) return;
	writeAddress();
	say("link", `Left out of the link: ${unknown.join(", ")}.`, "done");
}

export function readAddress() {
	const given = new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);
	const token = given.get("token");
	// A token has no spaces, so each was a plus sign.
	if (token) offerToken(token.replaceAll(" ", "+"));
	for (const name of ["token", ...OWN]) given.delete(name);
	view.given = given;
	dropUnknownNames();
	writeAddress();
	changed();
}

/** @param {string[]} names */
export const anyGiven = (...names) => names.some((name) => view.given.has(name));

/**
 * By the scene's own view.
 * @param {string} name
 */
const isHeld = (name) => view.scene?.view?.parameters.includes(name);

/**
 * Given or held.
 * @param {string[]} names
 */
export const anySet = (...names) => anyGiven(...names) || names.some(isHeld);

/** @param {string} name @returns {string[]} */
export const rivalsOf = (name) => view.schemas[name]?.["x-conflicts"] ?? [];

function hasObjectMaterial() {
	const members = anyGiven("objects") ? list("objects").flatMap(Object.keys) : [];
	return members.some((name) => view.schemas.objects.items.properties[name]?.["x-relights"]);
}

/**
 * The value in force, as text; empty if there is none.
 * @param {string} name
 * @returns {string}
 */
export function text(name) {
	const { given, scene } = view;
	if (given.has(name)) return `${given.get(name)}`;
	const rule = view.schemas[name]?.["x-default-rule"];
	// A view that shows a capture as it was gives way to a light, like the plain default.
	const isPinned = anySet(name) && scene?.defaults[name] !== "captured";
	const follows = rule && (anyGiven(...rule.with) || (name === "mode" && hasObjectMaterial()));
	if (follows && !isPinned && !anySet(...rule.unless)) return rule.value;
	// A camera that the scene's view pins gives way to an orbit.
	if (PLACING.includes(name) && anyGiven(...rivalsOf(name))) return "";
	return `${scene?.defaults[name] ?? ""}`;
}

/** @param {string} name */
const relights = (name) => view.schemas[name]?.["x-relights"];

export const isLit = () => LIT_MODES.includes(text("mode"));

export const isCapture = () => view.scene?.materials === "estimated";

/**
 * Whether the first touch of the light takes up the capture's own. Compared scenes share a light.
 */
export const startsFromOwnLight = () =>
	isCapture() && !isLit() && !text("compare").startsWith("scene:") && !anySet(...LIGHTING);

/**
 * What takes it up. The photographs have been through a tone curve already.
 * @returns {Changes}
 */
export const ownLight = () =>
	startsFromOwnLight()
		? { env: "captured", tonemap: anySet("tonemap") ? text("tonemap") : "none" }
		: {};

/** @param {string} words */
export const parseSwitch = (words) => /true|1/i.test(words);

/**
 * The value of a parameter that is a JSON array.
 * @param {string} name
 * @returns {any[]}
 */
export function list(name) {
	try {
		return JSON.parse(text(name)).filter((/** @type {unknown} */ item) => item instanceof Object);
	} catch {
		return [];
	}
}

/**
 * An angle comes back in radians.
 * @param {string} words
 */
export const parseNumber = (words) =>
	Number.parseFloat(words) * (/deg$/i.test(words) ? Math.PI / 180 : 1);

/** @param {string} name */
export const number = (name) => parseNumber(text(name));

/** @param {string} name */
export const vector = (name) => numbersOf(text(name));

/**
 * Null returns a parameter to its default.
 * @param {Changes} changes
 */
export function set(changes) {
	const { given } = view;
	const lightsIt = Object.entries(changes).some(([name, value]) =>
		name === "mode" ? LIT_MODES.includes(`${value}`) : value !== null && relights(name),
	);
	if (lightsIt) for (const [name, value] of Object.entries(ownLight())) given.set(name, `${value}`);
	if (
		"env" in changes &&
		text("env") === "captured" &&
		text("tonemap") === "none" &&
		changes.env !== "captured"
	)
		given.delete("tonemap");
	for (const [name, value] of Object.entries(changes)) {
		if (value === null) {
			given.delete(name);
			continue;
		}
		for (const rival of rivalsOf(name)) given.delete(rival);
		if (relights(name) && given.get("mode") === "captured") given.set("mode", "combined");
		if (name === "camera") for (const own of ["fov", "lens", "distortion"]) given.delete(own);
		const isJson = OF_JSON.includes(name) && Array.isArray(value);
		given.set(name, isJson ? JSON.stringify(value) : `${value}`);
	}
	if (changes.env === null && given.get("background") === "env") given.delete("background");
	changed();
}

/**
 * An empty list is given only to overrule the scene's own.
 * @param {string} name
 * @param {object[]} items
 */
export const listChange = (name, items) => ({
	[name]: items.length || isHeld(name) ? items : null,
});

/**
 * As `set`, in a step that Back undoes.
 * @param {Changes} changes
 */
export function step(changes, start = view.given) {
	writeAddress();
	view.given = start;
	set(changes);
	history.pushState(null, "", link());
}

/**
 * Starts afresh.
 * @param {string} scene
 * @param {Changes} changes
 */
export const open = (scene, changes = {}) => step(changes, new URLSearchParams({ scene }));

/**
 * The background where the server's default will not do.
 * @param {Changes[string]} env
 */
function backdrop(env) {
	if (parseSwitch(text("ground")) && isLit()) return FLOOR_COLOR;
	return env === "captured" ? CAPTURE_COLOR : null;
}

/**
 * The request for this view.
 * @param {Changes} changes
 */
export function query(changes = {}) {
	const base = {
		...Object.fromEntries(view.given),
		...(!anySet("background") && { background: backdrop(changes.env ?? text("env")) }),
		...BESIDE_THE_FRAME,
	};
	const pairs = Object.entries({ ...base, ...changes }).filter(([, value]) => value !== null);
	return new URLSearchParams(pairs.map(([name, value]) => [name, `${value}`]));
}
