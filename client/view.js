// The view: the parameters that the user has set, mirrored in the address bar.
import { readable, setToken } from "./api.js";

/**
 * @typedef {{name: string, pose: number[], fov: number}} Camera
 * @typedef {{id: string, version: string, splats: number, materials: string,
 *   cameras: Camera[], camera_files: {name: string, default: boolean, cameras: number}[],
 *   defaults: Record<string, any>}} Scene
 * @typedef {Record<string, string | number | boolean | number[] | null>} Changes
 */

export const view = {
	/** Frame parameters, and the page's own `compare` and `split`. */
	given: new URLSearchParams(),
	/** The server's JSON Schema of each parameter. @type {Record<string, any>} */
	schemas: {},
	/** Null until the server has described it. @type {Scene | null} */
	scene: null,
};

// The page chooses these for each request.
export const OWN = "width height format quality bits compression frames frame".split(" ");

/** @type {(() => void)[]} */
const listeners = [];
let addressTimer = 0;

/** @param {() => void} listener */
export const onChange = (listener) => listeners.push(listener);

export function changed() {
	if (view.scene?.id !== view.given.get("scene")) view.scene = null;
	for (const listener of listeners) listener();
	// Only at rest: browsers ration changes of address, and fetch the icon again for each.
	clearTimeout(addressTimer);
	addressTimer = setTimeout(writeAddress, 200);
}

export const link = () => new URL(`#${readable(view.given)}`, location.href.split(/[?#]/)[0]).href;

const writeAddress = () => link() === location.href || history.replaceState(null, "", link());

export function readAddress() {
	const given = new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);
	const token = given.get("token");
	if (token) setToken(token);
	for (const name of ["token", ...OWN]) given.delete(name);
	view.given = given;
	writeAddress();
	changed();
}

/** @param {string[]} names */
export const anyGiven = (...names) => names.some((name) => view.given.has(name));

/** The value in force, as text; empty if there is none. @param {string} name @returns {string} */
export function text(name) {
	const { given, scene } = view;
	if (given.has(name)) return `${given.get(name)}`;
	const rule = view.schemas[name]?.["x-default-rule"];
	if (rule && anyGiven(...rule.with) && !anyGiven(...rule.unless)) return rule.value;
	return `${scene?.defaults[name] ?? ""}`;
}

/** @param {string} name */
const relights = (name) => view.schemas[name]?.["x-relights"];

/** @param {string} name */
export const number = (name) =>
	Number.parseFloat(text(name)) * (/deg$/i.test(text(name)) ? Math.PI / 180 : 1);

/** @param {string} name */
export const vector = (name) => text(name).split(",").map(Number);

/** Null returns a parameter to its default. @param {Changes} changes */
export function set(changes) {
	const { given } = view;
	for (const [name, value] of Object.entries(changes)) {
		if (value === null) {
			given.delete(name);
			continue;
		}
		for (const rival of view.schemas[name]?.["x-conflicts"] ?? []) given.delete(rival);
		if (relights(name) && given.get("mode") === "captured") given.set("mode", "combined");
		if (name === "camera") given.delete("fov");
		given.set(name, `${value}`);
	}
	if (changes.env === null && given.get("background") === "env") given.delete("background");
	changed();
}

/** Starts afresh, in a step that Back undoes. @param {string} scene @param {Changes} changes */
export function open(scene, changes = {}) {
	writeAddress();
	view.given = new URLSearchParams({ scene });
	set(changes);
	history.pushState(null, "", link());
}

/** The request for this view. @param {Changes} changes */
export function query(changes = {}) {
	const base = { ...Object.fromEntries(view.given), compare: null, split: null };
	const pairs = Object.entries({ ...base, ...changes }).filter(([, value]) => value !== null);
	return new URLSearchParams(pairs.map(([name, value]) => [name, `${value}`]));
}
