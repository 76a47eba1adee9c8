// The picture, the split view and the readout.
import { sameCamera } from "./camera.js";
import { arrowOf, byId, onDrag } from "./dom.js";
import { clamp, round } from "./vectors.js";
import { number, onChange, query, set, text, view } from "./view.js";

/** The most pixels a side that the server draws, at the samples in force. */
export const sideLimit = () => 8192 / (number("samples") || 1);

// Faster than this the readout cannot be read, and painting it delays the frames.
const READOUT_MS = 250;

export const stage = byId("stage");
const divider = byId("divider");
const canvases = [...stage.getElementsByTagName("canvas")];
/** When the last second's frames were shown. @type {number[]} */
let times = [];
let rate = "";
let readoutAt = 0;

/** In device pixels, at most two to a CSS pixel. */
export function fullSize() {
	const sides = [stage.clientWidth, stage.clientHeight];
	const ratio = Math.min(devicePixelRatio, 2, sideLimit() / Math.max(...sides));
	return sides.map((side) => Math.max(1, Math.round(side * ratio)));
}

/**
 * A copy at another size. Intrinsics are in pixels, and follow.
 * @param {URLSearchParams} picture
 * @param {number[]} size
 */
export function sized(picture, [width, height]) {
	const result = new URLSearchParams([...picture, ["width", `${width}`], ["height", `${height}`]]);
	const scale = height / fullSize()[1];
	for (const name of ["fx", "fy", "cx", "cy"])
		if (picture.has(name)) result.set(name, `${Number(picture.get(name)) * scale}`);
	return result;
}

/** What the view is compared with, as a parameter's name and value. */
export const compared = () =>
	view.given
		.get("compare")
		?.match(/^(mode|scene):(.+)/s)
		?.slice(1) ?? [];

/** @param {string | null} other `mode:MODE` or `scene:ID` */
export const compareWith = (other) => set({ compare: other, split: null });

export const transparent = () => text("background").toLowerCase() === "transparent";

/** The requests for what is on the stage, less their size. */
export function pictures() {
	const [name, value] = compared();
	const { preview } = view;
	if (!name) return [query(preview)];
	const other =
		name === "scene" ? sameCamera(value, fullSize()) : query({ ...preview, mode: value });
	return [query(preview), other];
}

/**
 * @param {{path: string, bitmap: ImageBitmap, blob: Blob}[]} images
 * @param {number} serverMs
 * @param {boolean} moving
 */
export function show(images, serverMs, moving) {
	const { width, height } = images[0].bitmap;
	images.forEach(({ path, bitmap }, i) => {
		if (canvases[i].width !== width || canvases[i].height !== height)
			Object.assign(canvases[i], { width, height });
		canvases[i].getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
		canvases[i].dataset.source = path;
	});
	canvases[1].hidden = images.length < 2;
	const now = performance.now();
	if (moving) times = [...times.filter((time) => now - time < 1000), now];
	if (moving && times.length > 2)
		rate = `${Math.round((1000 * (times.length - 1)) / (now - times[0]))} fps · `;
	const format = images[0].blob.type.slice(6).toUpperCase();
	if (format === "JPEG" && now - readoutAt < READOUT_MS) return;
	readoutAt = now;
	const kilobytes = Math.ceil(images.reduce((sum, { blob }) => sum + blob.size, 0) / 1000);
	byId("readout").textContent = `${rate}${serverMs.toFixed(1)} ms · ${kilobytes} kB ${format}`;
}

const split = () => clamp(Number(view.given.get("split") ?? 0.5) || 0, 0, 1);

/** @param {number} share */
const setSplit = (share) => set({ split: round(clamp(share, 0.02, 0.98), 10) });

onDrag(divider, (event) => setSplit(event.x / stage.clientWidth));
divider.addEventListener("keydown", (event) => {
	const [step] = arrowOf(event);
	if (step) setSplit(split() + step / 50);
});

onChange(() => {
	stage.classList.toggle("clear", transparent());
	divider.hidden = !compared().length;
	const [name, other = ""] = compared();
	divider.dataset.left = name ? text(name) : "";
	divider.dataset.right = other;
	divider.setAttribute("aria-valuenow", `${Math.round(split() * 100)}`);
	byId("screen").style.setProperty("--split", `${split() * 100}%`);
});
