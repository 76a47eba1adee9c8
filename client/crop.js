// The crop box, with a handle on each face.
import { byId } from "./dom.js";
import { motion } from "./motion.js";
import { projection } from "./projection.js";
import { rounded, subject } from "./subject.js";
import { handle, hideHandles, pathThrough, putHandle, tool, unprepared } from "./tools.js";
import { AXES, add, clamp } from "./vectors.js";
import { onChange, set, vector, view } from "./view.js";

/** Edges are drawn in pieces, since a lens may bend them, or they may pass behind the camera. */
const PIECES = 12;
/** As shares of the subject's radius. */
const MARGIN = 0.05;
const THINNEST = 0.01;

/** The least corner and then the greatest. Until it is set, it holds the subject. */
function box() {
	const crop = vector("crop");
	if (crop.length === 6 && crop.every(Number.isFinite)) return crop;
	const { min, max, radius } = subject();
	return [...add(min, [1, 1, 1], -MARGIN * radius), ...add(max, [1, 1, 1], MARGIN * radius)];
}

/** Takes the file's points to the stage. The box is stretched and turned with the scene. */
function placing() {
	const [{ place }, { moved }] = [projection(), motion(true)];
	return (/** @type {number[]} */ point) => place(moved(point));
}

/** @param {number[]} sides @param {(axis: number) => number} shareOf the way along each axis */
const within = (sides, shareOf) =>
	AXES.map((i) => sides[i] + (sides[i + 3] - sides[i]) * shareOf(i));

/** @param {number[]} sides @param {number} face an index into them */
const faceMiddle = (sides, face) =>
	within(sides, (i) => (i === face % 3 ? Math.floor(face / 3) : 0.5));

/**
 * Moves a face along its axis, by as much of the pointer's way as lies along it.
 * @param {number} face
 * @param {number} dx
 * @param {number} dy
 */
function moveFace(face, dx, dy) {
	const [sides, place, { radius }] = [box(), placing(), subject()];
	const middle = faceMiddle(sides, face);
	const nudge = THINNEST * radius;
	const normal = AXES.map((i) => Number(i === face % 3));
	const [x, y] = add(place(add(middle, normal, nudge)), place(middle), -1);
	// A face that is seen head-on would fly off.
	const way = (nudge * (dx * x + dy * y)) / Math.max(x * x + y * y, 0.25);
	if (!Number.isFinite(way)) return;
	const [low, high] =
		face < 3 ? [-Infinity, sides[face + 3] - nudge] : [sides[face - 3] + nudge, Infinity];
	sides[face] = clamp(sides[face] + way, low, high);
	set({ crop: rounded(sides) });
}

/**
 * As an SVG path.
 * @param {number[]} sides
 * @param {(point: number[]) => number[]} place
 */
function outline(sides, place) {
	let path = "";
	for (const axis of AXES)
		for (let edge = 0; edge < 4; edge++) {
			const places = Array.from({ length: PIECES + 1 }, (_, piece) => {
				const shares = [piece / PIECES, edge & 1, edge >> 1];
				return place(within(sides, (i) => shares[(i + 3 - axis) % 3]));
			});
			path += pathThrough(places);
		}
	return path;
}

const handles = ["least", "greatest"]
	.flatMap((end) => [..."xyz"].map((axis) => `Crop: ${end} ${axis}`))
	.map((label, face) => handle(label, (dx, dy) => moveFace(face, dx, dy)));

byId("uncrop").onclick = () => set({ crop: null });

onChange(() => {
	const isInUse = tool === "crop";
	byId("edges").toggleAttribute("hidden", !isInUse);
	if (!isInUse) return hideHandles(handles);
	view.preview = unprepared();
	const [sides, place] = [box(), placing()];
	byId("edges").setAttribute("d", outline(sides, place));
	for (const [face, node] of handles.entries()) putHandle(node, place(faceMiddle(sides, face)));
}, "first");
