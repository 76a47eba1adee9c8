// Chooses the format, size and rate of frames in motion, from what recent frames cost.

/** The display is painted, and the hand's moves are told, once a tick. */
export const TICK_MS = 1000 / 60;
// Frames are sized for 40 a second.
const PERIOD_MS = 25;
// A frame then crosses the link within a tick, so the next one never queues behind it.
const LINK_SHARE = 0.6;
// A smaller picture is a greater loss than a little lag, so the last one of a fair size may take more.
const LAST_FAIR_SHARE = 0.8;
// The rest is for other users, or for the browser if both run on one CPU.
const SERVER_SHARE = 0.4;
// A better picture must fit with room to spare, or the choice would flicker between two.
const SHARE_TO_IMPROVE = 0.8;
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
const [BEST, POOREST] = [Math.max(...QUALITIES.keys()), Math.min(...QUALITIES.keys())];
const FEWEST_PIXELS = 320 * 180;
// Browsers open six connections to a host, and the catalogue needs one.
const CONNECTIONS = 5;

/** The median of the last few samples, which a hiccup does not move. */
class Recent {
	/** @type {number[]} */
	samples = [];
	value = 0;

	constructor(count = 3) {
		this.count = count;
	}

	/** @param {number} sample */
	add(sample) {
		this.samples = [...this.samples, sample].slice(-this.count);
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

/**
 * The ways to send a picture, the best first.
 * @param {number} pixels
 * @param {boolean} opaque
 */
export function choicesFor(pixels, opaque) {
	const fair = Math.min(1, Math.sqrt(FAIR_PIXELS / pixels));
	const scales = [...new Set([...SCALES, fair])].sort((a, b) => b - a);
	return scales
		.filter((scale) => scale === 1 || pixels * scale ** 2 >= FEWEST_PIXELS)
		.flatMap((scale) =>
			(opaque && scale <= fair ? [...QUALITIES.keys()] : [BEST]).map((quality) => ({
				scale,
				quality,
				share: scale === fair && quality === POOREST ? LAST_FAIR_SHARE : LINK_SHARE,
			})),
		);
}

export class Pace {
	/** Milliseconds a pixel to receive and decode, at the best quality. JPEGs come by the dozen. */
	carry = { png: new Recent(), jpeg: new Recent(9) };
	/** Milliseconds a pixel in the server. */
	render = new Recent();
	roundTrip = new Recent();
	last = { scale: 1, quality: BEST };
	/** What the splats last took to draw, and whether the server has kept them since. */
	splats = { ms: 0, areKept: false };

	/**
	 * @param {Plan} plan
	 * @param {number} pixels
	 * @param {{render: number, splat: number, roundTrip: number, carry: number}} ms
	 */
	record({ format, quality }, pixels, ms) {
		this.carry[format].add(ms.carry / pixels / bytesAt(quality));
		this.render.add(ms.render / pixels);
		this.roundTrip.add(ms.roundTrip);
		this.splats = { ms: ms.splat || this.splats.ms, areKept: !ms.splat };
	}

	isServerQuick() {
		return this.render.value * FAIR_PIXELS <= PERIOD_MS * SERVER_SHARE;
	}

	/**
	 * @param {number} pixels of one picture at full size
	 * @param {number} pictures in a frame
	 * @param {boolean} opaque JPEG has no alpha
	 * @returns {Plan}
	 */
	plan(pixels, pictures, opaque) {
		const { png, jpeg } = this.carry;
		if (!png.samples.length) return SHARP;
		// While only the light moves, a larger size would have the splats drawn again.
		const mayGrow = !this.splats.areKept || this.splats.ms < STALL_MS;
		const choices = choicesFor(pixels, opaque);
		const reduced = opaque ? jpeg.value || png.value / 6 : png.value;
		const { last } = this;
		/**
		 * The time from frame to frame that keeps to both shares.
		 * @param {number} carry
		 * @param {number} scale
		 */
		const period = (carry, scale, share = LINK_SHARE) =>
			Math.max(carry / share, this.render.value / SERVER_SHARE) * (pixels * pictures * scale ** 2);
		const fitting = choices.find(({ scale, quality, share }) => {
			const isBetter = scale === last.scale ? quality > last.quality : scale > last.scale;
			const room = PERIOD_MS * (isBetter ? SHARE_TO_IMPROVE : 1);
			const fits = period(reduced * bytesAt(quality), scale, share) <= room;
			return fits && (mayGrow || scale <= last.scale);
		});
		const least = choices[choices.length - 1];
		// Where the server is what is slow, a poorer JPEG gains nothing.
		const isLinkSlow = reduced / LINK_SHARE > this.render.value / SERVER_SHARE;
		this.last = fitting ?? (isLinkSlow ? least : { ...least, quality: BEST });
		const { scale, quality } = this.last;
		const lossless = !opaque || (scale === 1 && period(png.value, 1) <= PERIOD_MS);
		const carry = lossless ? png.value : reduced * bytesAt(quality);
		// The least picture may need more than its share. The extra tenth lets a queue drain.
		const needed = 1.1 * Math.max(carry, this.render.value) * pixels * pictures * scale ** 2;
		const interval = Math.max(TICK_MS, Math.min(period(carry, scale), PERIOD_MS), needed);
		const overlap = Math.min(
			2 + Math.round(this.roundTrip.value / interval),
			CONNECTIONS / pictures,
		);
		const format = lossless ? SHARP : { format: /** @type {const} */ ("jpeg"), quality };
		return { ...format, scale, interval, overlap: Math.floor(overlap) };
	}
}
