// Drags the light or the camera over a throttled link, and prints the frame rate and the lag behind the hand.
import { parseArgs } from "node:util";
import { choicesFor } from "../../client/pace.js";
import { launchBrowser } from "./browsers.js";
import { startDaemon } from "./daemon.js";
import { startLink } from "./link.js";
import { addressed, centreOf, settled } from "./page.js";
import { startReplay } from "./replay.js";

const USAGE = `npm run bench -- [--megabits 20] [--round-trip 40] [--window 1280x720] [--seconds 8]
                 [--view scene=materials] [--drag light|camera] [--frame-ms N] [--trace] [PATH...]
--frame-ms answers in N ms with frames that the daemon drew before, as a graphics card would.
--trace prints where each frame's lag went.`;
const HAND_HZ = 60;
const PREPARATION_LIMIT_MS = 600_000;

const names = ["megabits", "round-trip", "window", "seconds", "view", "drag", "frame-ms"];
const { values, positionals } = parseArgs({
	allowPositionals: true,
	options: {
		help: { type: "boolean" },
		trace: { type: "boolean" },
		...Object.fromEntries(names.map((name) => [name, { type: "string" }])),
	},
});
if (values.help) {
	console.log(USAGE);
	process.exit();
}
const shape = {
	megabits: Number(values.megabits ?? 20),
	roundTripMs: Number(values["round-trip"] ?? 40),
};
const [width, height] = (values.window ?? "1280x720").split("x").map(Number);
const seconds = Number(values.seconds ?? 8);
const handle = { light: "#ball", camera: "#stage" }[values.drag ?? "light"];
if (!handle) throw new Error("--drag takes light or camera");

/** Runs in the page, and gives a function that lists the frames. A frame's lag is from its pointer event to the paint that shows it. */
async function record() {
	const MOVED = ["azimuth", "elevation", "env_rotation", "yaw", "pitch"];
	const placeIn = (query) => `${MOVED.map((name) => query.get(name))}`;
	const { view } = await import("./view.js");
	const canvas = document.querySelector("canvas");
	const hand = new Map();
	const frames = [];
	const requests = new Map();
	new PerformanceObserver((list) => {
		for (const entry of list.getEntries()) requests.set(entry.name, entry);
	}).observe({ type: "resource" });
	for (const type of ["pointerdown", "pointermove"])
		addEventListener(type, (event) => hand.set(placeIn(view.given), event.timeStamp));
	let painted = canvas.dataset.source;
	(function paint() {
		requestAnimationFrame(paint);
		if (canvas.dataset.source === painted) return;
		painted = canvas.dataset.source;
		const url = new URL(painted, location);
		frames.push({ url, at: performance.now(), moved: hand.get(placeIn(url.searchParams)) });
	})();
	return () =>
		frames.map(({ url, at, moved }) => {
			const { width, height, format = "png", quality = "" } = Object.fromEntries(url.searchParams);
			const { encodedBodySize, startTime, responseStart, responseEnd } =
				requests.get(url.href) ?? {};
			return {
				at,
				lag: at - moved,
				kind: `${width}x${height} ${format}${quality}`,
				kilobytes: encodedBodySize / 1000,
				toAsk: startTime - moved,
				toHeaders: responseStart - startTime,
				toReceive: responseEnd - responseStart,
				toPaint: at - responseEnd,
			};
		});
}

/** Circles on the ball or the picture at a mouse's rate, never waiting for the page. */
async function circle(page, ms) {
	const [x, y] = await centreOf(page.locator(handle));
	await page.mouse.move(x + 20, y);
	await page.mouse.down();
	const start = performance.now();
	const moves = [];
	const timer = setInterval(() => {
		const angle = (performance.now() - start) / 400;
		moves.push(page.mouse.move(x + 20 * Math.cos(angle), y + 20 * Math.sin(angle)));
	}, 1000 / HAND_HZ);
	await page.waitForTimeout(ms);
	clearInterval(timer);
	await Promise.all(moves);
}

/** The page asks for this as the hand nears the light. It is paid once, so it is told apart. */
async function prepare(page) {
	const isPreparing = () =>
		page.evaluate(async () => (await import("./progress.js")).preparation.isUnderWay);
	const start = performance.now();
	await page.locator("#ball").hover();
	while ((await isPreparing()) && performance.now() - start < PREPARATION_LIMIT_MS)
		await page.waitForTimeout(50);
	console.log(`prepare ${((performance.now() - start) / 1000).toFixed(1)} s before the drag`);
}

/** Has every size and quality of the picture drawn, and then opens the page afresh. */
async function rehearse(page, replay) {
	await circle(page, 100);
	await page.mouse.up();
	const query = await settled(page);
	const size = ["width", "height"].map((name) => Number(query.get(name)));
	for (const { scale, quality } of choicesFor(size[0] * size[1], true)) {
		const [width, height] = size.map((side) => Math.round(side * scale));
		const frame = { ...Object.fromEntries(query), width, height, format: "jpeg", quality };
		await replay.frame(`/v1/render?${new URLSearchParams(frame)}`);
	}
	await addressed(page);
	await page.reload();
	await settled(page);
}

function trace(frames) {
	const rounded = ([name, value]) => [name, name === "kind" ? value : Math.round(value)];
	console.table(frames.map((frame) => Object.fromEntries(Object.entries(frame).map(rounded))));
}

function print(frames, readout) {
	if (frames.length < 2) throw new Error("too few frames arrived: give more --seconds");
	const lags = frames.map(({ lag }) => lag).sort((a, b) => a - b);
	const lagAt = (share) => lags[Math.floor(share * (lags.length - 1))].toFixed(0);
	const rate = (1000 * (frames.length - 1)) / (frames.at(-1).at - frames[0].at);
	const kinds = [...new Set(frames.map(({ kind }) => kind))];
	const count = (kind) => frames.filter((frame) => frame.kind === kind).length;
	console.log(
		`link    ${shape.megabits} Mbit/s, ${shape.roundTripMs} ms round trip, window ${width}x${height}`,
	);
	console.log(`rate    ${rate.toFixed(1)} frames a second`);
	console.log(`lag     median ${lagAt(0.5)} ms, p95 ${lagAt(0.95)} ms, worst ${lagAt(1)} ms`);
	console.log(`frames  ${kinds.map((kind) => `${count(kind)} of ${kind}`).join(", ")}`);
	console.log(`readout ${readout}`);
}

const daemon = await startDaemon("--no-auth", ...positionals);
const replay = values["frame-ms"] && (await startReplay(daemon, Number(values["frame-ms"])));
const link = await startLink((replay || daemon).address, shape);
const browser = await launchBrowser();
try {
	const page = await browser.newPage({ viewport: { width, height } });
	await page.goto(`${link.url}#${values.view ?? ""}`);
	await settled(page);
	await prepare(page);
	if (replay) await rehearse(page, replay);
	const recording = await page.evaluateHandle(record);
	await circle(page, seconds * 1000);
	const readout = await page.locator("#readout").innerText();
	const frames = await recording.evaluate((list) => list());
	if (values.trace) trace(frames);
	print(frames, readout);
} finally {
	await browser.close();
	link.stop();
	if (replay) replay.stop();
	await daemon.stop();
}
