// Polls for frames. The newest view wins, requests overlap to hide the round trip, and at rest
// the picture is the full-size PNG.
import { Problem, renderPath, request, statusOf } from "./api.js";
import { byId } from "./dom.js";
import { report, say } from "./notices.js";
import { Pace, SHARP, TICK_MS } from "./pace.js";
import { onPreparing, preparation, showingProgress } from "./progress.js";
import { fullSize, pictures, show, sized, stage, transparent } from "./stage.js";
import { onChange, ownLight, query, set, text, view } from "./view.js";

const REST_MS = 120;
// A hand that is still down is likely to move on, and a large frame would be in its way.
const HELD_REST_MS = 500;

/** @typedef {{key: string, sharp: boolean, moving: boolean, order: number,
 *   abort: AbortController, refusal?: unknown}} Shot */

const pace = new Pace();
/** @type {Set<Shot>} */
const flying = new Set();
/** @type {Shot | null} */
let lastSent = null;
/** Names the picture that is wanted; empty while there is none to ask for. */
let wanted = "";
let changedAt = 0;
/** When the link is free for the next frame in motion. */
let nextAt = 0;
let sentCount = 0;
let shownOrder = 0;
let timer = 0;
export let shownAt = 0;
/**
 * Of the request that prepares this scene, once it has been made.
 * @type {AbortController | null}
 */
let preparing = null;

/** @param {Response} reply @param {string[]} stages */
function serverMs(reply, ...stages) {
	const entries = (reply.headers.get("Server-Timing") ?? "").matchAll(/(\w+);dur=([\d.]+)/g);
	return [...entries].reduce((sum, [, name, ms]) => sum + (stages.includes(name) ? +ms : 0), 0);
}

/** @param {URLSearchParams} picture @param {AbortSignal} signal */
async function load(picture, signal) {
	const path = renderPath(picture);
	const start = performance.now();
	const reply = await request(path, signal);
	const responseStart = performance.now();
	const blob = new Blob([await reply.arrayBuffer()], {
		type: `${reply.headers.get("Content-Type")}`,
	});
	const responseEnd = performance.now();
	const bitmap = await createImageBitmap(blob);
	const decode = performance.now() - responseEnd;
	// A busy page hears of the headers late, and would take the link for faster than it is.
	const entries = /** @type {PerformanceResourceTiming[]} */ (
		performance.getEntriesByName(reply.url)
	);
	const arrival = entries.find(({ startTime }) => startTime >= start) ?? {
		responseStart,
		responseEnd,
	};
	return { path, reply, blob, bitmap, decode, arrival };
}

/** @param {Shot} shot @param {import("./pace.js").Plan} plan */
async function take(shot, plan) {
	const { format, scale, quality } = plan;
	const [width, height] = fullSize().map((side) => Math.max(1, Math.round(side * scale)));
	const requests = pictures().map((picture) => sized(picture, [width, height]));
	for (const picture of format === "jpeg" ? requests : []) {
		picture.set("format", format);
		picture.set("quality", `${quality}`);
	}
	const start = performance.now();
	const images = await Promise.all(requests.map((picture) => load(picture, shot.abort.signal)));
	const last = images.reduce((a, b) => (a.arrival.responseStart > b.arrival.responseStart ? a : b));
	const { responseStart, responseEnd } = last.arrival;
	const total = serverMs(last.reply, "total");
	pace.record(plan, width * height * images.length, {
		render: images.reduce((sum, { reply }) => sum + serverMs(reply, "splat", "shade", "encode"), 0),
		splat: serverMs(last.reply, "splat"),
		roundTrip: Math.max(0, responseStart - start - total),
		// Decoding runs beside the next transfer, and on more than one core.
		carry: Math.max(responseEnd - responseStart, last.decode / 3),
	});
	if (shot.order < shownOrder || shot.abort.signal.aborted) {
		for (const { bitmap } of images) bitmap.close();
		return;
	}
	[shownOrder, shownAt] = [shot.order, performance.now()];
	show(images, total, shot.moving);
	say("frame", last.reply.headers.get("Relightd-Notice") ?? "");
	if (!shot.sharp || shot !== lastSent || shot.key !== wanted) return;
	stage.setAttribute("aria-busy", "false");
	if (pace.isServerQuick()) prepare();
}

/** @param {Shot} shot @param {unknown} error */
function fail(shot, error) {
	if (shot.abort.signal.aborted || shot !== lastSent) return;
	const status = statusOf(error);
	if (
		status === 404 &&
		/** @type {Problem} */ (error).parameter === "env" &&
		view.given.has("env")
	) {
		report("env", error);
		return set({ env: null });
	}
	// The catalogue's watch reports a lost link or token.
	if (status && status !== 401) report("frame", error);
	if ([0, 429, 503].includes(status)) {
		nextAt = performance.now() + 1000 * ((error instanceof Problem && error.retryAfter) || 1);
		lastSent = null;
	} else {
		// Asking again would get the same answer.
		shot.sharp = true;
		shot.refusal = error;
	}
}

/**
 * Has a capture prepared for relighting before the hand reaches the light, by asking for one lit
 * pixel. A server that draws on its CPU is asked only once the hand is on its way, since that would
 * slow the frames of someone who came only to look.
 */
function prepare() {
	if (!view.scene || text("mode") !== "captured" || preparing) return;
	preparing = new AbortController();
	const pixel = query({ ...ownLight(), mode: "combined", width: 1, height: 1 });
	// If it fails, the first relit frame will say why.
	showingProgress(request(renderPath(pixel), preparing.signal), true).catch(() => {});
}

/**
 * Sends the next request once it is due.
 * @param {boolean} isFresh whether the view has just changed
 */
function pump(isFresh = false) {
	clearTimeout(timer);
	const moving = lastSent?.key !== wanted;
	if (document.hidden || !wanted || (!moving && lastSent?.sharp)) return;
	const [width, height] = fullSize();
	const plan = moving ? pace.plan(width * height, pictures().length, !transparent()) : SHARP;
	// Frames that queue behind a preparation would be out of date by its end.
	const waits = preparation.isUnderWay && text("mode") !== "captured";
	if (flying.size >= (waits ? 1 : plan.overlap)) return;
	const now = performance.now();
	const rest = document.body.matches(":active") ? HELD_REST_MS : REST_MS;
	// In motion a request leaves with a move of the hand, up to a tick early. Between two moves its
	// view would be old already, so then it waits until the hand seems to have stopped.
	const due = isFresh ? nextAt - TICK_MS : Math.max(nextAt, changedAt + 2 * TICK_MS);
	const wait = (moving ? due : changedAt + rest) - now;
	if (wait > 0) {
		timer = setTimeout(pump, Math.min(wait, REST_MS));
		return;
	}
	const sharp = plan.format === "png" && plan.scale === 1;
	const shot = { key: wanted, sharp, moving, order: ++sentCount, abort: new AbortController() };
	[lastSent, nextAt] = [shot, moving ? Math.max(nextAt, now) + plan.interval : now];
	flying.add(shot);
	showingProgress(take(shot, plan))
		.catch((error) => fail(shot, error))
		.finally(() => flying.delete(shot) && pump());
}

/** @param {Shot} shot */
function drop(shot) {
	shot.abort.abort();
	flying.delete(shot);
	if (shot === lastSent) lastSent = null;
}

function update() {
	const key = view.scene ? `${fullSize()} ${pictures().join(" ")}` : "";
	if (!key) {
		preparing?.abort();
		preparing = null;
	}
	const isFresh = key !== wanted;
	if (isFresh) {
		[wanted, changedAt] = [key, performance.now()];
		stage.setAttribute("aria-busy", "true");
		for (const shot of flying) if (!shot.moving || !key) drop(shot);
		if (lastSent?.key === key) lastSent = null;
	}
	pump(isFresh);
}

/** A refusal is told again when the user tries to move on, even if nothing could change. */
function remind() {
	if (lastSent?.refusal && lastSent.key === wanted) report("frame", lastSent.refusal);
}

/** Draws the same view again: a file has changed, or the link has come back. */
export function refresh() {
	// With the last request kept as a blurred one, the next is the full-size PNG.
	const last = lastSent && { ...lastSent, sharp: false, refusal: null };
	for (const shot of flying) drop(shot);
	lastSent = last;
	stage.setAttribute("aria-busy", "true");
	update();
}

// The oldest frame stays, since the server stops preparing once nobody waits.
onPreparing(() => {
	if (text("mode") !== "captured") for (const shot of [...flying].slice(1)) drop(shot);
});
onChange(update);
for (const type of ["pointerenter", "focusin"]) byId("relight").addEventListener(type, prepare);
stage.addEventListener("pointerdown", remind);
new ResizeObserver(update).observe(stage);
document.addEventListener("visibilitychange", () => pump());
performance.onresourcetimingbufferfull = () => performance.clearResourceTimings();
