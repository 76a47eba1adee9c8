// Chooses the format, size and rate of frames in motion, from what recent frames cost.

// What a frame may take of the link, or of the server: room for 40 frames a second.
const BUDGET_MS = 23;
// The rest is for other users, or for the browser if both run on one CPU.
const SERVER_SHARE = 0.4;
const DISPLAY_MS = 15;
const STALL_MS = 60;
// Few sizes, so that the server's cache of the last view keeps answering.
const SCALES = [1, 0.8, 0.64, 0.5, 0.4, 0.32, 0.25, 0.2, 0.16, 0.125];
// Down to this size a frame keeps its quality. To stay there, it gives up quality first.
const FAIR_PIXELS = 960 * 540;
/** JPEG qualities, each with its bytes as a share of the best's. */
const QUALITIES = new Map([
	[85, 1],
	[70, 0.7],
	[50, 0.52],
	[30, 0.38],
]);
const [BEST] = QUALITIES.keys();
const FEWEST_PIXELS = 320 * 180;
// Browsers open six connections to a host, and the catalogue needs one.
const CONNECTIONS = 5;

/** The median of the last three samples, which one hiccup does not move. */
class Recent {
	/** @type {number[]} */
	samples = [];
	value = 0;

	/** @param {number} sample */
	add(sample) {
		this.samples = [...this.samples.slice(-2), sample];
		this.value = [...this.samples].sort((a, b) => a - b)[(this.samples.length - 1) >> 1];
	}
}

/**
 * @typedef {{format: "png" | "jpeg", scale: number, quality: number, interval: number,
 *   overlap: number}} Plan
 */

/** @type {Plan} */
export const SHARP = { format: "png", scale: 1, quality: BEST, interval: 0, overlap: 1 };

/** @param {number} quality */
const bytesAt = (quality) => QUALITIES.get(quality) ?? 1;

/** The ways to send a picture, the best first. @param {number} pixels @param {boolean} opaque */
export function choicesFor(pixels, opaque) {
	const fair = Math.min(1, Math.sqrt(FAIR_PIXELS / pixels));
	const scales = [...new Set([...SCALES, fair])].sort((a, b) => b - a);
	return scales
		.filter((scale) => scale === 1 || pixels * scale ** 2 >= FEWEST_PIXELS)
		.flatMap((scale) =>
			(opaque && scale <= fair ? [...QUALITIES.keys()] : [BEST]).map((quality) => ({
				scale,
				quality,
			})),
		);
}

export class Pace {
	/** Milliseconds a pixel to receive and decode, at the best quality. */
	carry = { png: new Recent(), jpeg: new Recent() };
	/** Milliseconds a pixel in the server. */
	render = new Recent();
	roundTrip = new Recent();
	scale = 1;
	/** What the splats last took to draw, and whether the server has kept them since. */
	splats = { ms: 0, areKept: false };

	/**
	 * @param {Plan} plan @param {number} pixels
	 * @param {{render: number, splat: number, roundTrip: number, carry: number}} ms
	 */
	record({ format, quality }, pixels, ms) {
		this.carry[format].add(ms.carry / pixels / bytesAt(quality));
		this.render.add(ms.render / pixels);
		this.roundTrip.add(ms.roundTrip);
		this.splats = { ms: ms.splat || this.splats.ms, areKept: !ms.splat };
	}

	isServerQuick() {
		return this.render.value * FAIR_PIXELS <= BUDGET_MS * SERVER_SHARE;
	}

	/**
	 * @param {number} pixels of one picture at full size @param {number} pictures in a frame
	 * @param {boolean} opaque JPEG has no alpha @returns {Plan}
	 */
	plan(pixels, pictures, opaque) {
		const { png, jpeg } = this.carry;
		if (!png.samples.length) return SHARP;
		// While only the light moves, a larger size would have the splats drawn again.
		const mayGrow = !this.splats.areKept || this.splats.ms < STALL_MS;
		const choices = choicesFor(pixels, opaque);
		/** @param {number} carry @param {number} scale */
		const cost = (carry, scale, share = SERVER_SHARE) =>
			Math.max(carry, this.render.value / share) * pixels * pictures * scale ** 2;
		const reduced = opaque ? jpeg.value || png.value / 6 : png.value;
		// A larger size must fit with room to spare, or the picture would flicker between two.
		const fitting = choices.find(
			({ scale, quality }) =>
				(mayGrow || scale <= this.scale) &&
				cost(reduced * bytesAt(quality), scale) <= BUDGET_MS * (scale > this.scale ? 0.8 : 1),
		);
		const least = choices[choices.length - 1];
		// Where the server is what is slow, a poorer JPEG gains nothing.
		const isLinkSlow = reduced > this.render.value / SERVER_SHARE;
		const { scale, quality } = fitting ?? (isLinkSlow ? least : { ...least, quality: BEST });
		const lossless = !opaque || (scale === 1 && png.value * pixels * pictures <= BUDGET_MS);
		const carry = lossless ? png.value : reduced * bytesAt(quality);
		const polite = Math.min(cost(carry, scale), BUDGET_MS);
		// The extra tenth lets a queue drain.
		const interval = Math.max(DISPLAY_MS, 1.1 * Math.max(polite, cost(carry, scale, 1)));
		const overlap = Math.min(
			2 + Math.round(this.roundTrip.value / interval),
			CONNECTIONS / pictures,
		);
		this.scale = scale;
		const format = lossless ? SHARP : { format: /** @type {const} */ ("jpeg"), quality };
		return { ...format, scale, interval, overlap: Math.floor(overlap) };
	}
}
