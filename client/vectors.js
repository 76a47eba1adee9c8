// Arithmetic on numbers, vectors and directions.

export const AXES = [0, 1, 2];
export const PITCH_LIMIT = 1.5707;

/** @param {number[]} a @param {number[]} b */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/**
 * The sum of three vectors, each times its weight.
 * @param {number[][]} rows
 * @param {number[]} w
 */
export const blend = (rows, w) => rows.reduce((sum, row, i) => add(sum, row, w[i]), [0, 0, 0]);

/** @param {number[]} a @param {number[]} b */
export const add = (a, b, times = 1) => a.map((value, i) => value + b[i] * times);

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * The same angle, from -pi to pi.
 * @param {number} angle
 */
export const wrap = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));

/**
 * Rounds to what matters in a range of the given size, for short links.
 * @param {number} value
 */
export const round = (value, size = 1) =>
	+value.toFixed(clamp(4 - Math.floor(Math.log10(size)), 0, 20));

/**
 * The yaw and pitch, or azimuth and elevation, of an upright direction.
 * @param {number[]} d
 */
export const angles = ([x, y, z]) => [
	Math.atan2(x, z),
	clamp(Math.atan2(y, Math.hypot(x, z)), -PITCH_LIMIT, PITCH_LIMIT),
];

/**
 * Right, up and backwards, in the upright frame.
 * @param {{yaw: number, pitch: number, roll?: number}} orbit
 */
export function axes({ yaw, pitch, roll = 0 }) {
	const [sy, cy, sp, cp] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
	const level = [
		[cy, 0, -sy],
		[-sy * sp, cp, -cy * sp],
		[sy * cp, sp, cy * cp],
	];
	const [sr, cr] = [Math.sin(roll), Math.cos(roll)];
	return [blend(level, [cr, sr, 0]), blend(level, [-sr, cr, 0]), level[2]];
}

/** @param {unknown} value an array, or text with commas */
export const numbersOf = (value) => `${value}`.split(",").map(Number);

/**
 * A direction may be numbers, or a word such as `-x`.
 * @param {string | number[]} direction
 */
export function vectorOf(direction) {
	const word = `${direction}`.toLowerCase();
	if (word.includes(",")) return numbersOf(word);
	return [..."xyz"].map((axis) => +word.endsWith(axis) * (word[0] === "-" ? -1 : 1));
}
