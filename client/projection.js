// Between points of the scene and places on the stage, in CSS pixels. Distortion is left out.
import { renderPath, request } from "./api.js";
import { chosenCamera, eyeOf, intrinsicsOf, orbit, waysOf } from "./camera.js";
import { fullSize, stage } from "./stage.js";
import { add, blend, dot } from "./vectors.js";
import { anySet, number, query, text, view } from "./view.js";

/**
 * `project` takes a point on the camera's axes (right, down, forward) to focal lengths from the
 * centre, and `lift` takes that and a depth back.
 * @typedef {{project: (point: number[]) => number[],
 *   lift: (u: number, v: number, depth: number) => number[]}} Lens
 */

/** @type {Record<string, Lens>} */
const LENSES = {
	pinhole: {
		project: ([x, y, z]) => (z > 0 ? [x / z, y / z] : [Number.NaN, Number.NaN]),
		lift: (u, v, depth) => [u * depth, v * depth, depth],
	},
	orthographic: { project: ([x, y]) => [x, y], lift: (u, v, depth) => [u, v, depth] },
	fisheye: {
		project([x, y, z]) {
			const side = Math.hypot(x, y) || 1e-9;
			return [x, y].map((value) => (value * Math.atan2(side, z)) / side);
		},
		lift(u, v, depth) {
			const angle = Math.hypot(u, v) || 1e-9;
			const side = (depth * Math.sin(angle)) / angle;
			return [u * side, v * side, depth * Math.cos(angle)];
		},
	},
	equirect: {
		project: ([x, y, z]) => [Math.atan2(x, z), Math.atan2(y, Math.hypot(x, z))],
		lift: (u, v, depth) =>
			[Math.sin(u) * Math.cos(v), Math.sin(v), Math.cos(u) * Math.cos(v)].map((x) => x * depth),
	},
};

/** @param {string} lens @param {import("./camera.js").Orbit} from */
function intrinsics(lens, { fov, distance }) {
	const [width, height] = [stage.clientWidth, stage.clientHeight];
	const isWide = lens === "fisheye" || lens === "equirect";
	const flat = height / 2 / Math.tan(fov / 2) / (lens === "orthographic" ? distance : 1);
	const fy = isWide ? height / (anySet("fov") ? fov : Math.PI) : flat;
	const fx = lens === "equirect" && !anySet("fov") ? width / (2 * Math.PI) : fy;
	const camera = chosenCamera();
	const own = { fx, fy, cx: width / 2, cy: height / 2 };
	if (camera) Object.assign(own, intrinsicsOf(camera, [width, height]));
	/** @param {string} name */
	const given = (name) => (number(name) * height) / fullSize()[1];
	return {
		fx: given("fx") || given("fy") || own.fx,
		fy: given("fy") || given("fx") || own.fy,
		cx: text("cx") ? given("cx") : own.cx,
		cy: text("cy") ? given("cy") : own.cy,
	};
}

/** The view's camera as it is now. */
export function projection() {
	const from = orbit();
	const named = (!anySet("lens") && chosenCamera()?.lens) || text("lens");
	const lens = Object.hasOwn(LENSES, named) ? named : "pinhole";
	const { fx, fy, cx, cy } = intrinsics(lens, from);
	const eye = eyeOf(from);
	const ways = waysOf(from);
	return {
		eye,
		/** Right, down and forward. */
		ways,
		parameters: { lens, fx, fy, cx, cy },
		/**
		 * NaN for what is behind the camera.
		 * @param {number[]} point
		 */
		place(point) {
			const [u, v] = LENSES[lens].project(ways.map((way) => dot(way, add(point, eye, -1))));
			return [cx + fx * u, cy + fy * v];
		},
		/**
		 * @param {number} x
		 * @param {number} y
		 * @param {number} depth
		 */
		point: (x, y, depth) =>
			add(eye, blend(ways, LENSES[lens].lift((x - cx) / fx, (y - cy) / fy, depth))),
	};
}

/**
 * The point of the surface at a place, if any, from a frame of one pixel.
 * @param {{x: number, y: number}} place
 */
export async function surfaceAt({ x, y }) {
	const { parameters, point } = projection();
	const pixel = query({
		...view.preview,
		...parameters,
		cx: parameters.cx + 0.5 - x,
		cy: parameters.cy + 0.5 - y,
		distortion: null,
		fov: null,
		width: 1,
		height: 1,
		samples: 1,
		mode: "depth",
		format: "npy",
	});
	const array = await (await request(renderPath(pixel))).arrayBuffer();
	const [depth] = new Float32Array(array.slice(-4));
	return depth > 0 ? point(x, y, depth) : null;
}
