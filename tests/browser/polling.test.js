import assert from "node:assert/strict";
import { test } from "node:test";
import { startLink } from "./link.js";
import {
	button,
	control,
	notice,
	noticesGone,
	settled,
	shown,
	showsExactly,
	until,
} from "./page.js";
import { startSuite } from "./suite.js";

const { daemon, open } = await startSuite();

/** Keeps frame requests from the server until the test lets them through. */
async function holdFrames(page) {
	const held = [];
	await page.route("**/v1/render?*", (route) => held.push(route));
	return held;
}

test("a link that carries PNG gets PNG while the light moves", async (t) => {
	const page = await open(t, "", { viewport: { width: 240, height: 240 } });
	// A busy machine can make one frame look costly; each frame at rest corrects that.
	await until(async () => {
		const before = page.asked.length;
		await control(page, "Azimuth").press("ArrowRight");
		await settled(page);
		return page.asked.length === before + 1;
	});
	assert.ok(!page.asked.at(-1).has("format"));
	assert.match(await page.locator("#readout").innerText(), /[\d.]+ ms · \d+ kB PNG$/);
});

test("a thin link gets smaller JPEGs while moving, and ends on the full-size PNG", async (t) => {
	const link = await startLink(daemon.address, { megabits: 1, roundTripMs: 20 });
	t.after(link.stop);
	const page = await open(t, "", { url: link.url, viewport: { width: 1056, height: 300 } });
	const size = { width: 720, height: 300 };
	await button(page, "Circle").click();
	await until(async () => {
		const query = await shown(page);
		return query.get("format") === "jpeg" && query.get("width") < size.width;
	});
	await page.locator("#readout", { hasText: /^\d+ fps .* JPEG$/ }).waitFor();
	await button(page, "Circle").click();
	const azimuth = (await settled(page)).get("azimuth");
	assert.ok(await showsExactly(page, daemon, { azimuth, ...size }));
});

test("requests overlap, no backlog builds, and the newest view wins", async (t) => {
	const page = await open(t);
	const held = await holdFrames(page);
	for (let i = 0; i < 12 || held.length < 2; i++)
		await control(page, "Azimuth").press("ArrowRight");
	await control(page, "Azimuth").press("End");
	await page.waitForTimeout(300);
	const waiting = [...held];
	assert.ok(waiting.length <= 5);
	for (const route of waiting) await route.continue();
	await until(() => held.length > waiting.length);
	assert.match(held[waiting.length].request().url(), /azimuth=180deg/);
});

test("a request leaves with the hand's move, and not on a timer", async (t) => {
	const page = await open(t);
	const askedAtOnce = await page.evaluate(() => {
		const [paths, plainFetch] = [[], fetch];
		window.fetch = (path, options) => paths.push(path) && plainFetch(path, options);
		document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true }));
		return [...paths];
	});
	assert.match(`${askedAtOnce}`, /^v1\/render.*yaw=/);
});

test("progress never runs backwards, nor starts again when the file is checked", async (t) => {
	const page = await open(t);
	await holdFrames(page);
	const early = { task: "light", share: 0.2 };
	const replies = [{ task: "light", share: 0.6 }, { task: "load", share: 0 }, early, early];
	await page.route("**/v1/progress/*", (route) =>
		route.fulfill({ json: replies.shift() ?? early }),
	);
	await control(page, "Metallic").press("End");
	await until(() => !replies.length);
	assert.equal(await page.getByRole("progressbar").getAttribute("value"), "0.6");
});

test("an older frame that arrives late does not replace a newer one", async (t) => {
	const page = await open(t);
	const held = await holdFrames(page);
	for (const [i, key] of ["Home", "End"].entries()) {
		await control(page, "Roughness").press(key);
		await until(() => held.length > i);
	}
	await held[1].continue();
	await until(async () => (await shown(page)).get("roughness") === "1");
	await held[0].continue();
	await (await held[0].request().response()).finished();
	await page.waitForTimeout(300);
	assert.equal((await shown(page)).get("roughness"), "1");
});

test("no frames are asked for when idle, and nothing at all when hidden", async (t) => {
	const page = await open(t);
	const poll = "**/v1/scenes/ellipsoid?*";
	await page.waitForResponse(poll);
	// The last request of a round is held, so that no other round starts before the page is hidden.
	const held = await new Promise((resolve) => page.route(poll, resolve, { times: 1 }));
	assert.equal(page.asked.length, 1);
	// A headless page is never really hidden.
	const hide = (value) => {
		Object.defineProperty(document, "hidden", { value, configurable: true });
		document.dispatchEvent(new Event("visibilitychange"));
	};
	await page.evaluate(hide, true);
	await held.continue();
	await button(page, "Circle").click();
	const requests = [];
	page.on("request", (request) => requests.push(request.url()));
	await page.waitForTimeout(1300);
	assert.deepEqual([page.asked.length, requests], [1, []]);
	await page.evaluate(hide, false);
	await until(() => page.asked.length > 1);
});

test("a frame that a busy server refuses is asked for again", async (t) => {
	const page = await open(t);
	let busy = true;
	const refusal = {
		status: 429,
		headers: { "Retry-After": "1" },
		json: { detail: "The queue is full." },
	};
	await page.route("**/v1/render?*", (route) => (busy ? route.fulfill(refusal) : route.continue()));
	await control(page, "Metallic").press("End");
	await notice(page, "The queue is full.").waitFor();
	busy = false;
	assert.equal((await settled(page)).get("metallic"), "1");
	await noticesGone(page);
});
