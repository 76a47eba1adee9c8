import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ask } from "./daemon.js";
import { scratchFolder, spherePly } from "./fixtures.js";
import {
	addressed,
	assertNear,
	button,
	centreOf,
	control,
	drag,
	notice,
	PICTURE,
	pick,
	settled,
	shown,
	showsExactly,
	touchScreen,
	until,
} from "./page.js";
import { startSuite } from "./suite.js";

const capture = join(scratchFolder(), "capture.ply");
writeFileSync(capture, spherePly());
const { daemon, open } = await startSuite(capture);

test("every parameter that the server describes has a labelled control", async (t) => {
	const page = await open(t);
	const api = await (await ask(daemon, "v1/openapi.json")).json();
	const own = /^(scene|width|height|format|quality|bits|compression|layers|dtype|keys|frames?)$/;
	const names = api.paths["/v1/render"].get.parameters
		.filter((parameter) => parameter.in === "query" && !own.test(parameter.name))
		.map(({ name }) => name);
	assert.ok(names.length > 30);
	assert.deepEqual(
		await page.evaluate(
			(all) => all.filter((name) => document.querySelectorAll(`#p-${name}`).length !== 1),
			names,
		),
		[],
	);
	const unlabelled = (nodes) =>
		nodes.filter(
			(node) =>
				!(node.labels.length || node.ariaLabel || (node.tagName === "BUTTON" && node.textContent)),
		);
	assert.deepEqual(
		await page.locator("input:not([type=file]), select, button").evaluateAll(unlabelled),
		[],
	);
	for (const name of ["Azimuth", "Intensity", "Roughness", "Mode"])
		assert.ok(await control(page, name).isVisible(), name);
	for (const name of ["Crop", "Tonemap", "Pose"])
		assert.ok(!(await control(page, name).isVisible()), name);
	assert.equal(await control(page, "Roughness").getAttribute("min"), "0.12");
});

test("each kind of control sets its parameter, and its cross takes it back", async (t) => {
	const page = await open(t);
	await control(page, "Roughness").press("End");
	await control(page, "Elevation value").fill("12.5");
	await control(page, "Color").fill("#ff8000");
	await control(page, "Shadows").check();
	await control(page, "Mode").selectOption("diffuse");
	await pick(page, "Environment", "studio");
	await page.locator("summary", { hasText: "Shape" }).click();
	await control(page, "Scale").fill("1,0.5,1");
	await page.keyboard.press("Enter");
	const expected = {
		scene: "ellipsoid",
		roughness: "1",
		elevation: "12.5deg",
		light_color: "#ff8000",
		shadows: "true",
		mode: "diffuse",
		env: "studio",
		scale: "1,0.5,1",
	};
	assert.deepEqual(Object.fromEntries(await addressed(page)), expected);
	await button(page, "Reset Roughness").click();
	assert.ok(!(await settled(page)).has("roughness"));
	assert.equal(await control(page, "Roughness").inputValue(), "0.4");
	await button(page, "Reset").click();
	await settled(page);
	assert.ok(await showsExactly(page, daemon, { scene: "ellipsoid", ...PICTURE }));
});

test("the light ball works as seen from the camera, and its ring leads behind", async (t) => {
	const page = await open(t, "scene=ellipsoid&yaw=1&pitch=0");
	const ball = page.locator("#ball");
	const radius = (await ball.boundingBox()).width / 2;
	for (const [dx, dy, azimuth, elevation] of [
		[0.35, 0, 45, 0],
		[0, -0.35, 0, 45],
		[-0.85, 0, -135, 0],
	]) {
		await drag(page, await centreOf(ball), [dx * radius, dy * radius]);
		const query = await settled(page);
		assertNear(Number(query.get("azimuth")), 1 + (azimuth * Math.PI) / 180, 0.05);
		assertNear(Number(query.get("elevation")), (elevation * Math.PI) / 180, 0.05);
		assertNear(Number(await control(page, "Elevation").inputValue()), elevation, 3);
	}
});

test("touching the light relights a capture and says that its materials are estimated", async (t) => {
	const page = await open(t, "mode=captured&shadows=false&intensity=3");
	const note = page.getByText("Materials are estimated");
	const captured = { scene: "capture.ply", mode: "captured", shadows: false, ...PICTURE };
	const ballTop = () => page.locator("#ball").evaluate((ball) => ball.offsetTop);
	const place = await ballTop();
	for (const azimuth of ["-33deg", "-32deg"]) {
		assert.ok(await showsExactly(page, daemon, captured));
		assert.ok(!(await note.isVisible()));
		await control(page, "Azimuth").press("ArrowRight");
		await settled(page);
		assert.ok(await showsExactly(page, daemon, { ...captured, mode: "combined", azimuth }));
		assert.ok(await note.isVisible());
		assert.equal(await ballTop(), place);
		assert.equal(await control(page, "Mode").inputValue(), "combined");
		await button(page, "Show as captured").click();
		await settled(page);
	}
});

test("the scene picker starts a fresh view, and Back returns to the last", async (t) => {
	const page = await open(t, "scene=ellipsoid&metallic=1");
	await pick(page, "Scene", "capture.ply");
	await settled(page);
	assert.ok(await showsExactly(page, daemon, { scene: "capture.ply", ...PICTURE }));
	assert.ok(!(await button(page, "Try a metal").isVisible()));
	await page.goBack();
	await until(async () => (await settled(page)).get("metallic") === "1");
	assert.equal(await control(page, "Scene").innerText(), "ellipsoid");
});

test("play buttons run until pressed again, or until the hand takes over", async (t) => {
	const page = await open(t);
	const runs = (name) => until(() => new Set(page.asked.map((query) => query.get(name))).size > 3);
	await button(page, "Time").click();
	await runs("time");
	await button(page, "Time").click();
	assert.ok((await settled(page)).get("time") > 0);
	await button(page, "Circle").click();
	await runs("azimuth");
	await control(page, "Azimuth").press("Home");
	assert.equal((await settled(page)).get("azimuth"), "-180deg");
	assert.equal(await button(page, "Circle").getAttribute("aria-pressed"), "false");
});

test("each preset changes the picture and says what to look at", async (t) => {
	const page = await open(t);
	for (const [name, parameter, words] of [
		["Move the light", "azimuth", /highlight slides/],
		["Try a metal", "metallic", /diffuse glow/],
		["Break the normals", "wrong_normals", /Normals/],
	]) {
		await button(page, name).click();
		await until(async () => (await shown(page)).has(parameter));
		assert.match(await page.locator("#look").innerText(), words);
	}
});

test("a bad value is answered in the server's words, once, and the page carries on", async (t) => {
	const page = await open(t);
	const { detail } = await (await ask(daemon, "v1/render?intensity=99")).json();
	await control(page, "Intensity value").fill("99");
	await page.keyboard.press("Enter");
	assert.equal(await notice(page, "intensity").textContent(), detail);
	await page.waitForTimeout(1300);
	assert.equal(page.asked.filter((query) => query.has("intensity")).length, 1);
	await button(page, "Reset Intensity").click();
	await settled(page);
	assert.equal(await notice(page).count(), 0);
});

test("a dismissed refusal is told again at the next drag, and spoils nothing", async (t) => {
	const page = await open(t);
	await page.locator("#fold-view > summary").click();
	const type = async (words) => {
		await control(page, "Up").fill(words);
		await page.keyboard.press("Enter");
	};
	await type("0,0,0");
	await notice(page, "up").click();
	await drag(page, [200, 200], [20, 0], { button: "right" });
	await notice(page, "up").waitFor();
	await type("0 0 1");
	await drag(page, [200, 200], [20, 0], { button: "right" });
	const query = await settled(page);
	assert.equal(query.get("up"), "0,0,1");
	assert.doesNotMatch(query.get("target"), /NaN/);
});

test("while the light circles a reload keeps it, and a capture can be shown as it was", async (t) => {
	const page = await open(t, "scene=capture.ply&mode=captured&shadows=false&intensity=3");
	await button(page, "Circle").click();
	await until(() => page.url().includes("azimuth="));
	await page.reload();
	assert.ok((await settled(page)).has("azimuth"));
	await button(page, "Circle").click();
	await button(page, "Show as captured").click();
	assert.equal((await settled(page)).get("mode"), "captured");
	assert.equal(await button(page, "Circle").getAttribute("aria-pressed"), "false");
});

test("names that others add to a link are left out", async (t) => {
	const page = await open(t, "scene=ellipsoid&metallic=1&fbclid=1", {
		url: `${daemon.url}?utm_source=x`,
	});
	assert.equal(`${await addressed(page)}`, "scene=ellipsoid&metallic=1");
});

test("on a phone a slider lets the panel scroll, and nothing is small or in the way", async (t) => {
	const phone = { viewport: { width: 360, height: 640 }, isMobile: true, hasTouch: true };
	const page = await open(t, "scene=capture.ply&azimuth=0&roughness=0.12&shadows=false", phone);
	const banner = await page.getByText("Materials are estimated").boundingBox();
	assert.ok(banner.y > (await page.locator("#stage").boundingBox()).height);
	const reset = await button(page, "Reset Azimuth").boundingBox();
	assert.ok(Math.min(reset.width, reset.height) >= 32);
	assert.ok(!(await page.getByText("right-drag").isVisible()));

	const [x, y] = await centreOf(control(page, "Roughness"));
	const scrolled = () => page.locator("#controls").evaluate((node) => node.scrollTop);
	const before = await scrolled();
	const touch = await touchScreen(page);
	await touch("touchStart", { x, y });
	for (const rise of [20, 40, 60]) await touch("touchMove", { x, y: y - rise });
	await touch("touchEnd");
	await until(async () => (await scrolled()) > before);
	assert.equal((await settled(page)).get("roughness"), "0.12");

	// The thumb itself still moves.
	await until(async () => {
		const top = await scrolled();
		await page.waitForTimeout(150);
		return (await scrolled()) === top;
	});
	await control(page, "Roughness").scrollIntoViewIfNeeded();
	const box = await control(page, "Roughness").boundingBox();
	const thumb = { x: box.x + 11, y: box.y + box.height / 2 };
	await touch("touchStart", thumb);
	for (const way of [20, 40, 60]) await touch("touchMove", { ...thumb, x: thumb.x + way });
	await touch("touchEnd");
	await until(async () => (await settled(page)).get("roughness") > 0.3);
});

test("on a phone the controls sit under the picture and fold away; colours follow the system", async (t) => {
	const viewport = { width: 320, height: 560 };
	const page = await open(t, "scene=ellipsoid", { viewport, isMobile: true, hasTouch: true });
	const [stage, panel] = [page.locator("#stage"), page.locator("#panel")];
	assert.equal((await stage.boundingBox()).height, (await panel.boundingBox()).y);
	assert.equal(
		await page.locator("#controls").evaluate((node) => node.scrollWidth),
		viewport.width,
	);
	await page.locator("#panel > summary").tap();
	await until(async () => (await settled(page)).get("height") > 500);
	const red = () =>
		panel.evaluate((node) => Number(getComputedStyle(node).backgroundColor.match(/\d+/)));
	assert.ok((await red()) > 200);
	await page.emulateMedia({ colorScheme: "dark" });
	assert.ok((await red()) < 60);
});
