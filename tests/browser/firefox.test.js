// The main paths, in the Firefox that Debian ships.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { FIREFOX, launchFirefox } from "./browsers.js";
import { makeTokenFile, startDaemon, TOKEN } from "./daemon.js";
import { scratchFolder, spherePly } from "./fixtures.js";
import {
	addressed,
	assertNear,
	button,
	centreOf,
	choose,
	control,
	drag,
	notice,
	openPage,
	pick,
	playPathUntil,
	settled,
	showsExactly,
	until,
} from "./page.js";

function reasonToSkip() {
	if (!FIREFOX) return "firefox-esr is not installed";
	const version = execFileSync(FIREFOX, ["--version"], { encoding: "utf8" }).match(/\d+/);
	// Playwright sends network.addDataCollector at every launch.
	return Number(version) <= 140 && "Playwright cannot drive Firefox 140 or older";
}

test("in Firefox", { skip: reasonToSkip() }, async (t) => {
	const folder = scratchFolder();
	writeFileSync(join(folder, "scan.ply"), spherePly());
	const browser = await launchFirefox();
	const daemon = await startDaemon("--token-file", makeTokenFile(), "--data", scratchFolder());
	const page = await openPage(t, browser, `${daemon.url}#token=${TOKEN}&scene=ellipsoid`, {
		permissions: [],
	});
	t.after(() => Promise.all([browser.close(), daemon.stop()]));
	/** Waits until the picture has a parameter, and checks its pixels. */
	const shows = async (name) => {
		await until(async () => (await settled(page)).has(name));
		assert.ok(await showsExactly(page, daemon, await settled(page)));
	};

	await t.test("the camera and the light are dragged, and a reload keeps them", async () => {
		await shows("scene");
		await drag(page, [200, 100], [60, 20]);
		await drag(page, await centreOf(page.locator("#ball")), [15, -10]);
		await control(page, "Roughness").press("End");
		await addressed(page);
		await page.reload();
		for (const name of ["yaw", "azimuth", "roughness"]) await shows(name);
	});
	await t.test("a map is picked, and a lamp is placed", async () => {
		await pick(page, "Environment", "studio");
		await control(page, "Add a light").selectOption("point");
		await page.mouse.click(200, 150);
		await page.getByText("Click a surface").waitFor({ state: "hidden" });
		await shows("lights");
	});
	await t.test("a path is played", async () => {
		await button(page, "Path").click();
		await button(page, "Add view").click();
		await drag(page, [100, 40], [60, 0]);
		await button(page, "Add view").click();
		await playPathUntil(page, () => page.asked.some((query) => query.get("frame") > 0));
		await button(page, "Done").click();
	});
	await t.test("a scene is uploaded, cropped and saved", async () => {
		await page.locator("#file").setInputFiles(join(folder, "scan.ply"));
		await page.getByText("400 splats").waitFor();
		await button(page, "Crop").click();
		await drag(page, await centreOf(button(page, "Crop: greatest x")), [-40, 0]);
		await shows("crop");
		await button(page, "Save PNG").click();
		await notice(page, "Saved scan.png").waitFor();
	});
	await t.test("an object is added and dragged", async () => {
		await button(page, "Objects").click();
		await choose(page, "uploads/lab/scan.ply");
		const [x, y] = await centreOf(button(page, "Move object 1"));
		await drag(page, [x, y], [-20, 0]);
		assertNear((await centreOf(button(page, "Move object 1")))[0], x - 20, 2);
		await shows("objects");
	});
});
