// Chooses the format, size and rate of frames in motion, from what recent frames cost.

// What a frame may take of the link, or of the server: room for 40 frames a second.
const BUDGET_MS = 23;
// The rest is for other users, or for the browser if both run on one CPU.
const SERVER_SHARE = 0.4;
const DISPLAY_MS = 15;
// Few sizes, so that the server's cache of the last view keeps answering.
const SCALES = [1, 0.8, 0.64, 0.5, 0.4, 0.32, 0.25, 0.2, 0.16, 0.125];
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

/** @typedef {{format: "png" | "jpeg", scale: number, interval: number, overlap: number}} Plan */

export class Pace {
	/** Milliseconds a pixel to receive and decode. */
	carry = { png: new Recent(), jpeg: new Recent() };
	/** Milliseconds a pixel in the server. */
	render = new Recent();
	roundTrip = new Recent();
	scale = 1;

	/**
	 * @param {"png" | "jpeg"} format @param {number} pixels
	 * @param {{render: number, roundTrip: number, carry: number}} ms
	 */
	record(format, pixels, ms) {
		this.carry[format].add(ms.carry / pixels);
		this.render.add(ms.render / pixels);
		this.roundTrip.add(ms.roundTrip);
	}

	/**
	 * @param {number} pixels of one picture at full size @param {number} pictures in a frame
	 * @param {boolean} opaque JPEG has no alpha @returns {Plan}
	 */
	plan(pixels, pictures, opaque) {
		const { png, jpeg } = this.carry;
		if (!png.samples.length) return { format: "png", scale: 1, interval: 0, overlap: 1 };
		const scales = SCALES.filter((scale, i) => !i || pixels * scale ** 2 >= FEWEST_PIXELS);
		/** @param {number} carry @param {number} scale */
		const cost = (carry, scale, share = SERVER_SHARE) =>
			Math.max(carry, this.render.value / share) * pixels * pictures * scale ** 2;
		const reduced = opaque ? jpeg.value || png.value / 6 : png.value;
		// A larger size must fit with room to spare, or the picture would flicker between two.
		const fits = (/** @type {number} */ scale) =>
			cost(reduced, scale) <= BUDGET_MS * (scale > this.scale ? 0.8 : 1);
		const scale = scales.find(fits) ?? scales[scales.length - 1];
		const lossless = !opaque || (scale === 1 && png.value * pixels * pictures <= BUDGET_MS);
		const carry = lossless ? png.value : reduced;
		const polite = Math.min(cost(carry, scale), BUDGET_MS);
		// The extra tenth lets a queue drain.
		const interval = Math.max(DISPLAY_MS, 1.1 * Math.max(polite, cost(carry, scale, 1)));
		const overlap = Math.min(
			2 + Math.round(this.roundTrip.value / interval),
			CONNECTIONS / pictures,
		);
		this.scale = scale;
		return { format: lossless ? "png" : "jpeg", scale, interval, overlap: Math.floor(overlap) };
	}
}
