// The objects of the view: which there are, and what is known of their scenes.
import { toUpright } from "./camera.js";
import { turned } from "./motion.js";
import { ground } from "./subject.js";
import { add, angles, blend, numbersOf } from "./vectors.js";
import { list, listChange, parseNumber, set, view } from "./view.js";

/** @typedef {Record<string, any>} Placed One of the parameter `objects`. */

/**
 * By id, as the catalogue's watch last found them.
 * @type {Map<string, import("./view.js").Scene>}
 */
export const described = new Map();

/** @returns {Placed[]} */
export const objects = () => list("objects");

/**
 * Each once.
 * @returns {string[]}
 */
export const objectScenes = () =>
	[...new Set(objects().map(({ scene }) => scene))].filter((id) => id && typeof id === "string");

/** @param {Placed[]} all */
const scenesOf = (all) => JSON.stringify(all.map((object) => object?.scene));

/**
 * A path needs the same scenes in all its keys, so they follow.
 * @param {(all: Placed[]) => Placed[]} edit
 */
function editEverywhere(edit) {
	const before = objects();
	const keys = list("keys").map((key) =>
		Array.isArray(key.objects) && scenesOf(key.objects) === scenesOf(before)
			? { ...key, objects: edit(key.objects) }
			: key,
	);
	set({ ...listChange("objects", edit(before)), ...(keys.length && { keys }) });
}

/** @param {Placed} object */
export const addObject = (object) => editEverywhere((all) => [...all, object]);

/** @param {(object: Placed, index: number) => boolean} goes */
export const removeObjects = (goes) =>
	editEverywhere((all) => all.filter((object, index) => !goes(object, index)));

/**
 * What its matrix makes of its file's axes and origin, and the middle of its base.
 * @param {Placed} object
 */
function partsOf({ matrix, scene }) {
	const numbers = numbersOf(matrix);
	const [x, y, z, origin] = [0, 1, 2, 3].map((i) => [numbers[i], numbers[4 + i], numbers[8 + i]]);
	return { sides: [x, y, z], origin, base: described.get(scene)?.base ?? [0, 0, 0] };
}

/**
 * Where it stands in the main scene, and how it is turned and sized.
 * @param {Placed} object
 */
export function stanceOf(object) {
	if (!object.matrix) {
		const position = numbersOf(object.position ?? ground());
		return { position, yaw: parseNumber(`${object.yaw ?? 0}`), scale: Number(object.scale ?? 1) };
	}
	const { sides, origin, base } = partsOf(object);
	const scale = Math.hypot(...sides.flat()) / Math.sqrt(3);
	// The first axis that is not plumb shows the turn.
	const level = sides.map(toUpright).find(([x, , z]) => Math.hypot(x, z) > scale / 10);
	const yaw = level ? angles(level)[0] - Math.PI / 2 : 0;
	return { position: add(origin, blend(sides, base)), yaw, scale };
}

/**
 * It turns and grows about its foot, and keeps any tilt or shear.
 * @param {Placed} object
 * @param {Placed} changes
 */
function changedMatrix(object, changes) {
	const before = stanceOf(object);
	const { position, yaw, scale } = { ...before, ...changes };
	const parts = partsOf(object);
	const sides = parts.sides.map((side) =>
		turned(side, yaw - before.yaw).map((value) => (value * scale) / before.scale),
	);
	const origin = add(position, blend(sides, parts.base), -1);
	const rows = origin.flatMap((value, i) => [...sides.map((side) => side[i]), value]);
	return rows.map((value) => +value.toPrecision(7));
}

/** @param {number} index @param {Placed} changes to its stance */
export function changeObject(index, changes) {
	const all = objects();
	const object = all[index];
	Object.assign(object, object.matrix ? { matrix: changedMatrix(object, changes) } : changes);
	set({ objects: all });
}

/** For a key. A path moves an object only between keys that each say where it is. */
export function heldObjects() {
	const held = objects().map((each) =>
		each.matrix ? each : { ...each, position: stanceOf(each).position },
	);
	return held.length ? { objects: held } : {};
}
