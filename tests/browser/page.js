// What tests do on the page, and ask of it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { rendered } from "./daemon.js";

// Generous, because sanitizer builds draw on the CPU. Nothing waits this long unless it fails.
const PATIENCE_MS = 60_000;
// Wide enough for the desktop layout, and small because the CPU draws the frames.
export const WINDOW = { width: 736, height: 300 };
// What the open panel leaves of the window.
export const PICTURE = { width: 400, height: 300 };

/**
 * Opens the page as a new visitor. `page.asked` collects the queries of its frame requests.
 * The test fails on a script error, a breach of the page's policy, or a request outside `url`.
 */
export async function openPage(t, browser, url, options = {}) {
	const permissions = ["clipboard-read", "clipboard-write"];
	const context = await browser.newContext({ viewport: WINDOW, permissions, ...options });
	context.setDefaultTimeout(PATIENCE_MS);
	const page = await context.newPage();
	const faults = [];
	const base = new URL(".", url).href;
	page.asked = [];
	page.on("pageerror", (error) => faults.push(error.stack));
	page.on(
		"console",
		(line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()),
	);
	page.on("request", (request) => {
		const target = request.url();
		if (!target.startsWith(base) && !target.startsWith("blob:")) faults.push(target);
		if (target.includes("v1/render?")) page.asked.push(new URL(target).searchParams);
	});
	t.after(async () => {
		await context.close();
		assert.deepEqual(faults, []);
	});
	await page.goto(url);
	return page;
}

export async function until(check) {
	const deadline = performance.now() + PATIENCE_MS;
	for (;;) {
		const result = await check();
		if (result) return result;
		assert.ok(performance.now() < deadline, `never true: ${check}`);
		await sleep(25);
	}
}

/** The query of the picture on show. */
export async function shown(page, index = 0) {
	const source = await page.locator("canvas").nth(index).getAttribute("data-source");
	return new URLSearchParams(source?.split("?")[1]);
}

/** Waits for the picture at rest, and returns its query. */
export async function settled(page) {
	await until(() => page.locator('#stage[aria-busy="false"]').count());
	return shown(page);
}

/** The parameters in the address bar, once it has caught up with the picture. */
export async function addressed(page) {
	const picture = await settled(page);
	// The page may choose these itself.
	for (const name of ["width", "height", "background"]) picture.delete(name);
	return until(async () => {
		const address = new URLSearchParams(await page.evaluate(() => location.hash.slice(1)));
		return [...picture].every(([name, value]) => address.get(name) === value) && address;
	});
}

/** Whether a canvas has the very pixels of a direct request. */
export async function showsExactly(page, daemon, query, index = 0) {
	const file = await rendered(daemon, query);
	const compare = async (canvas, base64) => {
		const pixels = (image) => {
			const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
			context.drawImage(image, 0, 0);
			return context.getImageData(0, 0, image.width, image.height).data;
		};
		const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
		const [actual, expected] = [canvas, await createImageBitmap(new Blob([bytes]))].map(pixels);
		return actual.length === expected.length && actual.every((value, i) => value === expected[i]);
	};
	return page.locator("canvas").nth(index).evaluate(compare, file.toString("base64"));
}

export async function drag(page, [x, y], [dx, dy], { steps = 4, button = "left" } = {}) {
	await page.mouse.move(x, y);
	await page.mouse.down({ button });
	await page.mouse.move(x + dx, y + dy, { steps });
	await page.mouse.up({ button });
}

/** Returns a function that sends one touch event. */
export async function touchScreen(page) {
	const session = await page.context().newCDPSession(page);
	return (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
}

export async function centreOf(locator) {
	await locator.scrollIntoViewIfNeeded();
	const { x, y, width, height } = await locator.boundingBox();
	return [x + width / 2, y + height / 2];
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const control = (page, name) => page.getByLabel(name, { exact: true });
export const notice = (page, text) => page.locator("#notices p:visible", { hasText: text });

/** A slow reply has its progress shown for a moment, so this waits. */
export const noticesGone = (page) => until(async () => !(await notice(page).count()));

/** How many frames of a path are asked for depends on the machine, so it plays until `check` holds. */
export const playPathUntil = (page, check) =>
	until(async () => {
		await button(page, "Play").click();
		await page.locator("#play-path[aria-pressed=false]").waitFor();
		return check();
	});

/** Presses a button, and returns the file that it saves. */
export async function saved(page, name) {
	const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
	return { name: download.suggestedFilename(), png: readFileSync(await download.path()) };
}

/** Of an animated PNG. */
export const frameCount = (png) => png.readUInt32BE(png.indexOf("acTL") + 4);

/** The path's keys, as the address bar has them now. */
export const linkedKeys = (page) =>
	JSON.parse(new URLSearchParams(new URL(page.url()).hash.slice(1)).get("keys"));

/** Chooses in the picker that is open. */
export async function choose(page, id) {
	await control(page, "Search").fill(id);
	await page.getByRole("dialog").getByRole("button", { name: id, exact: true }).click();
}

/** `name` is Scene or Environment. */
export async function pick(page, name, id) {
	await control(page, name).click();
	await choose(page, id);
}

/** The red, green and blue of the picture on show, at shares of its width and height. */
export const colorAt = (page, x, y) =>
	page
		.locator("canvas")
		.first()
		.evaluate(
			(canvas, [x, y]) => {
				const context = new OffscreenCanvas(1, 1).getContext("2d");
				context.drawImage(canvas, -Math.floor(x * canvas.width), -Math.floor(y * canvas.height));
				return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
			},
			[x, y],
		);

export function assertNear(actual, expected, tolerance) {
	assert.ok(
		Math.abs(actual - expected) <= tolerance,
		`${actual} is not ${expected} ± ${tolerance}`,
	);
}
