// The objects of the view: which there are, and what is known of their scenes.
import { add, dot, fromUpright, middleOf, subject } from "./camera.js";
import { list, set, vector, view } from "./view.js";

/** @typedef {Record<string, any>} Placed One of the parameter `objects`. */

/** By id, as the catalogue's watch last found them. @type {Map<string, import("./view.js").Scene>} */
export const described = new Map();

/** @returns {Placed[]} */
export const objects = () => list("objects");

/** Each once. @returns {string[]} */
export const objectScenes = () =>
	[...new Set(objects().map(({ scene }) => scene))].filter((id) => id && typeof id === "string");

/** @param {Placed[]} all */
const scenesOf = (all) => JSON.stringify(all.map((object) => object?.scene));

/** A path needs the same scenes in all its keys, so they follow. @param {(all: Placed[]) => Placed[]} edit */
function editEverywhere(edit) {
	const before = objects();
	const keys = list("keys").map((key) =>
		Array.isArray(key.objects) && scenesOf(key.objects) === scenesOf(before)
			? { ...key, objects: edit(key.objects) }
			: key,
	);
	const after = edit(before);
	const isHeld = view.scene?.view?.parameters.includes("objects");
	set({ objects: after.length || isHeld ? after : null, ...(keys.length && { keys }) });
}

/** @param {Placed} object */
export const addObject = (object) => editEverywhere((all) => [...all, object]);

/** @param {(object: Placed, index: number) => boolean} goes */
export const removeObjects = (goes) =>
	editEverywhere((all) => all.filter((object, index) => !goes(object, index)));

/** @param {number} index @param {Placed} changes */
export const changeObject = (index, changes) =>
	set({
		objects: objects().map((object, i) => (i === index ? { ...object, ...changes } : object)),
	});

/** The main scene's floor, or if `crop` cuts that away, the bottom of what is left. */
export function ground() {
	const [crop, foot, up] = [vector("crop"), middleOf("floor"), fromUpright([0, 1, 0])];
	if (crop.length !== 6 || foot.every((x, i) => x >= crop[i] && x <= crop[i + 3])) return foot;
	const { min, max } = subject();
	const low = min.map((x, i) => Math.max(x, crop[i]));
	const sides = max.map((x, i) => Math.min(x, crop[i + 3]) - low[i]);
	return add(add(low, sides, 0.5), up, -dot(up.map(Math.abs), sides) / 2);
}

/** Where it stands, in the main scene's coordinates. @param {Placed} object */
export const positionOf = (object) => `${object.position ?? ground()}`.split(",").map(Number);

/** For a key. A path moves an object only between keys that each say where it is. */
export function heldObjects() {
	const held = objects().map((each) =>
		each.matrix ? each : { ...each, position: positionOf(each) },
	);
	return held.length ? { objects: held } : {};
}
