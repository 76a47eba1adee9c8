// The view: the parameters that the user has set, mirrored in the address bar.
import { readable, setToken } from "./api.js";

/**
 * @typedef {{name: string, pose: number[], fov: number}} Camera
 * @typedef {{id: string, version: string, splats: number, materials: string,
 *   cameras: Camera[], defaults: Record<string, unknown>}} Scene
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
export const OWN = [
	"width",
	"height",
	"format",
	"quality",
	"bits",
	"compression",
	"frames",
	"frame",
];

// Setting a parameter drops those on the other sides of its conflict.
const CONFLICTS = [
	[["yaw", "pitch", "distance"], ["camera"], ["camera_name"], ["pose"]],
	[["fov"], ["fx", "fy"]],
];

/** @type {(() => void)[]} */
const listeners = [];
let addressTimer = 0;

/** @param {() => void} listener */
export const onChange = (listener) => listeners.push(listener);

export function changed() {
	if (view.scene?.id !== view.given.get("scene")) view.scene = null;
	for (const listener of listeners) listener();
	// Browsers refuse a page that rewrites its address many times a second.
	addressTimer ||= setTimeout(writeAddress, 350);
}

export const link = () => new URL(`#${readable(view.given)}`, location.href.split(/[?#]/)[0]).href;

function writeAddress() {
	clearTimeout(addressTimer);
	addressTimer = 0;
	history.replaceState(null, "", link());
}

export function readAddress() {
	const given = new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);
	const token = given.get("token");
	if (token) setToken(token);
	for (const name of ["token", ...OWN]) given.delete(name);
	view.given = given;
	writeAddress();
	changed();
}

/** The value in force, as text; empty if there is none. @param {string} name @returns {string} */
export function text(name) {
	const { given, scene, schemas } = view;
	if (given.has(name)) return `${given.get(name)}`;
	if (name === "mode" && [...given.keys()].some(relights)) return "combined";
	const mainLight = ["azimuth", "elevation", "light_color"].some((key) => given.has(key));
	if (name === "intensity" && !mainLight && (given.has("env") || given.has("lights"))) return "0";
	return `${(scene ? scene.defaults[name] : schemas[name]?.default) ?? ""}`;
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
		for (const sides of CONFLICTS.filter((sides) => sides.flat().includes(name)))
			for (const rival of sides.filter((side) => !side.includes(name)).flat()) given.delete(rival);
		if (relights(name) && given.get("mode") === "captured") given.set("mode", "combined");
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
	const result = new URLSearchParams(view.given);
	for (const [name, value] of Object.entries({ compare: null, split: null, ...changes }))
		if (value === null) result.delete(name);
		else result.set(name, `${value}`);
	return result;
}
