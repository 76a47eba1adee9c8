// The orbit camera's geometry, which mirrors the server's.
import {
	add,
	angles,
	axes,
	blend,
	clamp,
	dot,
	PITCH_LIMIT,
	round,
	vectorOf,
	wrap,
} from "./vectors.js";
import { anyGiven, number, PLACING, query, set, text, vector, view } from "./view.js";

/**
 * The server's orbit has no roll, so a view with one is sent as a pose.
 * @typedef {{yaw: number, pitch: number, roll: number, distance: number, target: number[],
 *   fov: number}} Orbit
 */

/** Less than a pixel at the side of a wide window. */
const LEAST_ROLL = 0.001;

/** The rows of the shortest rotation that takes `up` to +Y; for -y, a half turn about X. */
function upright() {
	const up = vectorOf(text("up"));
	const [x, y, z] = up.map((value) => value / Math.hypot(...up));
	const k = 1 / (1 + y);
	const flipped = k > 1e9;
	return [
		flipped ? [1, 0, 0] : [1 - x * x * k, -x, -x * z * k],
		[x, y, z],
		flipped ? [0, 0, -1] : [-x * z * k, -z, 1 - z * z * k],
	];
}

/**
 * Takes an offset along the camera's axes to the file's.
 * @param {Orbit} from
 * @param {number[]} offset
 */
export const toWorld = (from, offset) => fromUpright(blend(axes(from), offset));

/** @param {Orbit} from */
export const eyeOf = (from) => add(from.target, toWorld(from, [0, 0, from.distance]));

/**
 * To the file's coordinates.
 * @param {number[]} direction
 */
export const fromUpright = (direction) => blend(upright(), direction);

export const upward = () => upright()[1];

/** @param {number[]} direction in the file's coordinates */
export const toUpright = (direction) => upright().map((row) => dot(row, direction));

/**
 * @param {number[]} eye
 * @param {number[]} target
 * @param {{fov: number, roll: number}} lens
 * @returns {Orbit}
 */
export function lookAt(eye, target, { fov, roll }) {
	const back = add(eye, target, -1);
	const [yaw, pitch] = angles(toUpright(back));
	return { yaw, pitch, roll, distance: Math.hypot(...back), target, fov };
}

/** Whether a camera or a pose stands in for the orbit. */
export const isPlaced = () => PLACING.some(text);

/** A name may also be given without its folder and extension. */
export function chosenCamera() {
	const cameras = view.scene?.cameras ?? [];
	const wanted = text("camera_name");
	if (!wanted) return text("camera") ? cameras[number("camera")] : undefined;
	return (
		cameras.find(({ name }) => name === wanted) ??
		cameras.find(({ name }) => name.replace(/^.*\/|\.[^./]*$/g, "") === wanted)
	);
}

/**
 * The orbit in force, or else the one that has the chosen camera or pose.
 * @returns {Orbit}
 */
export function orbit() {
	const camera = chosenCamera();
	const [yaw, pitch, distance] = ["yaw", "pitch", "distance"].map(number);
	const lendsFov = !anyGiven("fov") && camera?.lens !== "orthographic";
	const fov = (lendsFov && camera?.fov) || number("fov");
	const target = vector("target");
	const pose = text("pose") ? vector("pose") : camera?.pose;
	if (!pose) return { yaw, pitch, roll: 0, distance, target, fov };

	const column = (/** @type {number} */ i) => [pose[i], pose[4 + i], pose[8 + i]];
	const sign = !camera && text("axes") === "opengl" ? -1 : 1;
	const [eye, forward] = [column(3), column(2).map((value) => value * sign)];
	const toTarget = dot(add(target, eye, -1), forward);
	const ahead = anyGiven("target") && toTarget > 0 ? toTarget : Math.max(toTarget, distance / 4);
	const level = lookAt(eye, add(eye, forward, ahead), { fov, roll: 0 });
	const right = toUpright(column(0));
	// Straight up or down, any yaw will do: the one that needs no roll is best.
	if (Math.abs(level.pitch) === PITCH_LIMIT) level.yaw = Math.atan2(-right[2], right[0]);
	const [levelRight, levelUp] = axes(level);
	return { ...level, roll: Math.atan2(dot(right, levelUp), dot(right, levelRight)) };
}

/**
 * Right, down and forward, in the file's coordinates.
 * @param {Orbit} from
 */
export const waysOf = (from) =>
	[
		[1, 0, 0],
		[0, -1, 0],
		[0, 0, -1],
	].map((axis) => toWorld(from, axis));

/**
 * Camera to world by rows, in OpenCV's axes.
 * @param {Orbit} from
 */
function poseOf(from) {
	const [right, down, forward] = waysOf(from).map((way) => way.map((value) => round(value, 0.01)));
	const eye = eyeOf(from).map((value) => round(value, from.distance / 100));
	return eye.flatMap((value, i) => [right[i], down[i], forward[i], value]);
}

/** The chosen camera's lens, for a request that goes on without that camera. */
function borrowedLens() {
	const camera = chosenCamera();
	if (!camera?.lens || camera.lens === "pinhole" || anyGiven("lens", "distortion")) return {};
	return { lens: camera.lens, ...(camera.distortion && { distortion: camera.distortion }) };
}

/**
 * The parameters that put the camera there.
 * @param {Orbit} to
 * @returns {import("./view.js").Changes}
 */
function placeOf(to) {
	const place =
		Math.abs(to.roll) < LEAST_ROLL
			? {
					yaw: round(wrap(to.yaw)),
					pitch: round(to.pitch),
					distance: round(to.distance, to.distance),
				}
			: { pose: poseOf(to), ...(text("axes") === "opengl" && { axes: "opencv" }) };
	return {
		...borrowedLens(),
		.../** @type {import("./view.js").Changes} */ (place),
		target: to.target.map((value) => round(value, to.distance)),
	};
}

/** A panorama shows the whole sphere unless it is given a field of view. */
const keepsFov = () => anyGiven("fx", "fy") || chosenCamera()?.lens === "equirect";

/** @param {Orbit} wanted */
export function setOrbit(wanted) {
	const to = { ...wanted, pitch: clamp(wanted.pitch, -PITCH_LIMIT, PITCH_LIMIT) };
	// From a refused value of `up`, say, nothing can be worked out.
	if (!view.scene || !Object.values(to).flat().every(Number.isFinite)) return;
	set({ ...placeOf(to), ...(to.fov !== number("fov") && !keepsFov() && { fov: round(to.fov) }) });
}

/** The present view, in parameters that need no default and no camera file. */
export function heldView() {
	const from = orbit();
	return { ...placeOf(from), ...(!keepsFov() && { fov: round(from.fov) }) };
}

export function flip() {
	const from = orbit();
	const up = text("up");
	const negated = up.includes(",")
		? vector("up").map((value) => -value)
		: `-${up}`.replace("--", "");
	const eye = eyeOf(from);
	set({ up: negated });
	setOrbit(lookAt(eye, from.target, from));
}

/**
 * A camera's intrinsics at another size, where the request leaves them open.
 * @param {import("./view.js").Camera} camera
 * @param {number[]} size
 */
export function intrinsicsOf(camera, [width, height]) {
	if (camera.lens === "equirect") return {};
	const zoom = height / camera.height;
	return {
		...(!anyGiven("fov", "fx", "fy") && { fx: camera.fx * zoom, fy: camera.fy * zoom }),
		...(!anyGiven("cx") && { cx: width / 2 + (camera.cx - camera.width / 2) * zoom }),
		...(!anyGiven("cy") && { cy: height / 2 + (camera.cy - camera.height / 2) * zoom }),
	};
}

/**
 * A request that shows another scene through this view's camera, whatever cameras it has itself.
 * @param {string} scene
 * @param {number[]} size of the picture
 */
export function sameCamera(scene, size) {
	const camera = chosenCamera();
	const names = ["target", "up"];
	if (!camera) names.push(...(text("pose") ? ["pose", "axes"] : ["yaw", "pitch", "distance"]));
	if (!camera && !anyGiven("fx", "fy")) names.push("fov");
	return query({
		...Object.fromEntries(names.map((name) => [name, text(name)])),
		...(camera?.pose && { pose: camera.pose, axes: "opencv", ...intrinsicsOf(camera, size) }),
		...borrowedLens(),
		camera: null,
		camera_name: null,
		camera_file: null,
		scene,
		...view.preview,
	});
}
