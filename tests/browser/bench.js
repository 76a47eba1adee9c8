// Drags the light over a throttled link, and prints the frame rate and the lag behind the hand.
import { parseArgs } from "node:util";
import { choicesFor } from "../../client/pace.js";
import { startDaemon } from "./daemon.js";
import { startLink } from "./link.js";
import { centreOf, launchBrowser, settled } from "./page.js";
import { startReplay } from "./replay.js";

const USAGE = `npm run bench -- [--megabits 20] [--round-trip 40] [--window 1280x720] [--seconds 8]
                 [--view scene=materials] [--frame-ms N] [PATH...]
--frame-ms answers in N ms with frames that the daemon drew before, as a graphics card would.`;
const HAND_HZ = 60;
const WARM_UP_MS = 1000;
const PREPARATION_LIMIT_MS = 600_000;

const names = ["megabits", "round-trip", "window", "seconds", "view", "frame-ms"];
const { values, positionals } = parseArgs({
	allowPositionals: true,
	options: {
		help: { type: "boolean" },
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

/** Runs in the page. A frame's lag is from its pointer event to the paint that shows it. */
async function record() {
	const LIGHT = ["azimuth", "elevation", "env_rotation"];
	const { view } = await import("./view.js");
	const canvas = document.querySelector("canvas");
	const hand = new Map();
	const frames = [];
	addEventListener("pointermove", (event) =>
		hand.set(`${LIGHT.map((name) => view.given.get(name))}`, event.timeStamp),
	);
	let painted = canvas.dataset.source;
	(function paint() {
		requestAnimationFrame(paint);
		if (canvas.dataset.source === painted) return;
		painted = canvas.dataset.source;
		const query = new URLSearchParams(painted.split("?")[1]);
		const at = performance.now();
		const lag = at - hand.get(`${LIGHT.map((name) => query.get(name))}`);
		frames.push({
			at,
			lag,
			kind: `${query.get("width")}x${query.get("height")} ${query.get("format") ?? "png"}${query.get("quality") ?? ""}`,
		});
	})();
	return frames;
}

/** Circles on the ball at a mouse's rate, never waiting for the page. */
async function circle(page, ms) {
	const [x, y] = await centreOf(page.locator("#ball"));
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

/** Has every size and quality of the relit picture drawn, so that none is waited for later. */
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
	await circle(page, WARM_UP_MS + seconds * 1000);
	const readout = await page.locator("#readout").innerText();
	const frames = await recording.jsonValue();
	console.log(
		`first   frame ${frames[0]?.lag.toFixed(0)} ms behind; the second after it is left out`,
	);
	print(
		frames.filter(({ at }) => at > frames[0].at + WARM_UP_MS),
		readout,
	);
} finally {
	await browser.close();
	link.stop();
	if (replay) replay.stop();
	await daemon.stop();
}
