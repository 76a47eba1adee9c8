// The orbit camera's geometry, which mirrors the server's.
import { anyGiven, number, query, set, text, vector, view } from "./view.js";

/** @typedef {{yaw: number, pitch: number, distance: number, target: number[], fov: number}} Orbit */

const PITCH_LIMIT = 1.57;
const FOV_LIMIT = 2.5; // of the pinhole that takes over from a wide lens

/** @param {number[]} a @param {number[]} b */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** The sum of three vectors, each times its weight. @param {number[][]} rows @param {number[]} w */
export const blend = (rows, w) => rows.reduce((sum, row, i) => add(sum, row, w[i]), [0, 0, 0]);

/** @param {number[]} a @param {number[]} b */
export const add = (a, b, times = 1) => a.map((value, i) => value + b[i] * times);

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** The same angle, from -pi to pi. @param {number} angle */
export const wrap = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));

/** Rounds to what matters in a range of the given size, for short links. @param {number} value */
export const round = (value, size = 1) =>
	+value.toFixed(clamp(4 - Math.floor(Math.log10(size)), 0, 20));

/** The yaw and pitch, or azimuth and elevation, of an upright direction. @param {number[]} d */
export const angles = ([x, y, z]) => [
	Math.atan2(x, z),
	clamp(Math.atan2(y, Math.hypot(x, z)), -PITCH_LIMIT, PITCH_LIMIT),
];

/** Right, up and backwards, in the upright frame. @param {{yaw: number, pitch: number}} orbit */
export function axes({ yaw, pitch }) {
	const [sy, cy, sp, cp] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
	return [
		[cy, 0, -sy],
		[-sy * sp, cp, -cy * sp],
		[sy * cp, sp, cy * cp],
	];
}

/** The rows of the shortest rotation that takes `up` to +Y; for -y, a half turn about X. */
function upright() {
	const word = text("up").toLowerCase();
	const sign = word[0] === "-" ? -1 : 1;
	const up = word.includes(",")
		? vector("up")
		: [..."xyz"].map((axis) => +word.endsWith(axis) * sign);
	const [x, y, z] = up.map((value) => value / Math.hypot(...up));
	const k = 1 / (1 + y);
	const flipped = k > 1e9;
	return [
		flipped ? [1, 0, 0] : [1 - x * x * k, -x, -x * z * k],
		[x, y, z],
		flipped ? [0, 0, -1] : [-x * z * k, -z, 1 - z * z * k],
	];
}

/** Takes an offset along the camera's axes to the file's. @param {Orbit} from @param {number[]} offset */
export const toWorld = (from, offset) => blend(upright(), blend(axes(from), offset));

/** @param {Orbit} from */
export const eyeOf = (from) => add(from.target, toWorld(from, [0, 0, from.distance]));

/** @param {number[]} eye @param {number[]} target @param {number} fov @returns {Orbit} */
export function lookAt(eye, target, fov) {
	const back = add(eye, target, -1);
	const [yaw, pitch] = angles(upright().map((row) => dot(row, back)));
	return { yaw, pitch, distance: Math.hypot(...back), target, fov };
}

/** The orbit in force, or else the one nearest to the chosen camera or pose. @returns {Orbit} */
export function orbit() {
	const { given, scene } = view;
	const camera = scene?.cameras.find(
		({ name }, i) => given.get("camera") === `${i}` || given.get("camera_name") === name,
	);
	const [yaw, pitch, distance] = ["yaw", "pitch", "distance"].map(number);
	const fov = (!given.has("fov") && Math.min(camera?.fov ?? 0, FOV_LIMIT)) || number("fov");
	const target = vector("target");
	const pose = given.has("pose") ? vector("pose") : camera?.pose;
	if (!pose) return { yaw, pitch, distance, target, fov };
	const eye = [pose[3], pose[7], pose[11]];
	const sign = !camera && text("axes") === "opengl" ? -1 : 1;
	const forward = [pose[2], pose[6], pose[10]].map((value) => value * sign);
	const ahead = Math.max(dot(add(target, eye, -1), forward), distance / 4);
	return lookAt(eye, add(eye, forward, ahead), fov);
}

/** @param {Orbit} to */
export function setOrbit({ yaw, pitch, distance, target, fov }) {
	if (!view.scene) return;
	set({
		yaw: round(wrap(yaw)),
		pitch: round(clamp(pitch, -PITCH_LIMIT, PITCH_LIMIT)),
		distance: round(distance, distance),
		target: target.map((value) => round(value, distance)),
		...(fov !== number("fov") && { fov: round(fov) }),
	});
}

export function flip() {
	const from = orbit();
	const up = text("up");
	const negated = up.includes(",")
		? vector("up").map((value) => -value)
		: `-${up}`.replace("--", "");
	const eye = eyeOf(from);
	set({ up: negated });
	setOrbit(lookAt(eye, from.target, from.fov));
}

/** A request that shows another scene through this view's camera. @param {string} scene */
export function sameCamera(scene) {
	const placed = anyGiven("camera", "camera_name", "pose");
	const names = ["target", "up", ...(placed ? [] : ["yaw", "pitch", "distance"])];
	if (!placed && !anyGiven("fx", "fy")) names.push("fov");
	return query({ ...Object.fromEntries(names.map((name) => [name, text(name)])), scene });
}
