// How `time` and `scale` move the scene's points, which mirrors the server.
import { upward } from "./camera.js";
import { middleOf, subject } from "./subject.js";
import { AXES, add, blend, dot } from "./vectors.js";
import { number, text, vector } from "./view.js";

/** @param {number[]} arm @param {number} angle about the up axis */
export function turned(arm, angle) {
	const up = upward();
	const across = AXES.map(
		(i) => up[(i + 1) % 3] * arm[(i + 2) % 3] - up[(i + 2) % 3] * arm[(i + 1) % 3],
	);
	const cosine = Math.cos(angle);
	return blend([arm, across, up], [cosine, Math.sin(angle), dot(up, arm) * (1 - cosine)]);
}

/**
 * A stretch about the centre, and then a turn about the base. The ellipsoid's own splats also deform.
 */
export function motion(isOfSplats = false) {
	const [{ centre }, foot] = [subject(), middleOf("base")];
	const phase = 2 * Math.PI * number("time");
	const sine = Math.sin(phase);
	const shape =
		isOfSplats && text("scene") === "ellipsoid"
			? [1 + 0.4 * sine, 1.15, 0.85 - 0.2 * sine]
			: [1, 1, 1];
	const scale = vector("scale");
	/** @param {number[]} arm @param {number} power */
	const stretched = (arm, power = 1) =>
		arm.map((value, i) => value * ((scale[i] ?? scale[0]) * shape[i]) ** power);
	const pivot = add(centre, stretched(add(foot, centre, -1)));
	return {
		/** @param {number[]} point in the file's coordinates */
		moved: (point) => add(pivot, turned(stretched(add(point, foot, -1)), phase)),
		/**
		 * Back to those.
		 * @param {number[]} point
		 */
		unmoved: (point) => add(foot, stretched(turned(add(point, pivot, -1), -phase), -1)),
	};
}
