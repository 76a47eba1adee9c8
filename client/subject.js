// The size of the scene, and what it stands on.
import { upward } from "./camera.js";
import { add, dot, round } from "./vectors.js";
import { anyGiven, vector, view } from "./view.js";

/** The middle of what a scene's first view frames, and the distance to its corners. */
export function subject(scene = view.scene) {
	const { min, max } = scene?.subject ?? { min: [-1, -1, -1], max: [1, 1, 1] };
	const diagonal = add(max, min, -1);
	return { min, max, centre: add(min, diagonal, 0.5), radius: Math.hypot(...diagonal) / 2 || 1 };
}

/**
 * The middle of the subject's bottom, or of the top of its floor.
 * @param {"base" | "floor"} level
 */
export function middleOf(level) {
	const up = upward();
	const axis = up.map(Math.abs).indexOf(Math.max(...up.map(Math.abs)));
	const word = (up[axis] < 0 ? "-" : "") + "xyz"[axis];
	return (anyGiven("up") ? view.scene?.[`${level}s`][word] : view.scene?.[level]) ?? [0, 0, 0];
}

/** The main scene's floor, or if `crop` cuts that away, the bottom of what is left. */
export function ground() {
	const [crop, foot, up] = [vector("crop"), middleOf("floor"), upward()];
	if (crop.length !== 6 || foot.every((x, i) => x >= crop[i] && x <= crop[i + 3])) return foot;
	const { min, max } = subject();
	const low = min.map((x, i) => Math.max(x, crop[i]));
	const sides = max.map((x, i) => Math.min(x, crop[i + 3]) - low[i]);
	return add(add(low, sides, 0.5), up, -dot(up.map(Math.abs), sides) / 2);
}

/**
 * To what matters at the subject's size.
 * @param {number[]} point
 */
export const rounded = (point) => point.map((value) => round(value, subject().radius));
