// Between the stage and level planes of the scene, in the file's coordinates.
import { orbit, upward } from "./camera.js";
import { motion } from "./motion.js";
import { objects, stanceOf } from "./objects.js";
import { projection, surfaceAt } from "./projection.js";
import { stage } from "./stage.js";
import { ground, subject } from "./subject.js";
import { add, dot } from "./vectors.js";

/**
 * The sine of the flattest angle at which a plane is pointed at. Beyond it, things would fly off.
 */
const GRAZING = 0.03;
/** Where to look for a free spot, as shares of the stage: beside the subject first. */
const SPOTS = [
	[0.8, 0.75],
	[0.2, 0.75],
	[0.5, 0.75],
	[0.88, 0.62],
	[0.12, 0.62],
	[0.65, 0.7],
	[0.35, 0.7],
];
/** A surface this near the floor's level, in the subject's radii, is part of it. */
const UNEVENNESS = 0.05;
/** In pixels: a spot this near an object's foot is taken. */
const ELBOW_ROOM = 30;

/** The view as it is now. */
export function floor() {
	const { place: project, point: lift, ways, eye } = projection();
	const { moved, unmoved } = motion();
	const { radius } = subject();
	const up = upward();

	/** @param {number[]} point */
	const place = (point) => project(moved(point));

	/**
	 * The way that leads one pixel to the right.
	 * @param {number[]} point
	 */
	function pixelAt(point) {
		const nudged = unmoved(add(moved(point), ways[0], radius / 1000));
		const pixels = Math.hypot(...add(place(nudged), place(point), -1));
		return add(nudged, point, -1).map((value) => value / pixels);
	}

	/**
	 * The point at a place that is level with another, if any.
	 * @param {number[]} at
	 * @param {number[]} other
	 */
	function levelWith([x, y], other) {
		const [near, far] = [0, radius].map((depth) => unmoved(lift(x, y, depth)));
		const way = add(far, near, -1);
		const steps = dot(up, add(other, near, -1)) / dot(up, way);
		const isSeen = steps > 0 && Math.abs(dot(up, way)) > GRAZING * Math.hypot(...way);
		return isSeen ? add(near, way, steps) : null;
	}

	/**
	 * Keeps to its level, and stays under the pointer where it can.
	 * @param {number[]} point
	 * @param {number} dx
	 * @param {number} dy
	 */
	function slide(point, dx, dy) {
		const right = pixelAt(point);
		return (
			levelWith(add(place(point), [dx, dy]), point) ??
			add(point, add(right, up, -dot(up, right)), dx)
		);
	}

	return { up, eye: unmoved(eye), place, pixelAt, levelWith, slide };
}

/** A point in view to stand something on: on the ground, unless none of that shows. */
export async function freeSpot() {
	const { up, eye, place, levelWith } = floor();
	const { point } = projection();
	const { unmoved } = motion();
	const [{ radius }, foot] = [subject(), ground()];
	const places = SPOTS.map(([x, y]) => [x * stage.clientWidth, y * stage.clientHeight]);
	const distance = (/** @type {number[]} */ to) => Math.hypot(...add(to, eye, -1));
	let nextBest = null;
	const feet = objects().map((object) => place(stanceOf(object).position));
	for (const [x, y] of places) {
		if (feet.some((at) => Math.hypot(at[0] - x, at[1] - y) < ELBOW_ROOM)) continue;
		const found = await surfaceAt({ x, y });
		const [surface, level] = [found && unmoved(found), levelWith([x, y], foot)];
		if (surface && Math.abs(dot(up, add(surface, foot, -1))) < UNEVENNESS * radius) return surface;
		if (level && (!surface || distance(level) < distance(surface))) return level;
		nextBest ??= surface;
	}
	return nextBest ?? unmoved(point(places[0][0], places[0][1], orbit().distance));
}
