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
	colorAt,
	control,
	drag,
	notice,
	settled,
	shown,
	until,
} from "./page.js";
import { startSuite } from "./suite.js";

const folder = scratchFolder();
writeFileSync(join(folder, "ball.ply"), spherePly());
writeFileSync(join(folder, "large.ply"), spherePly({ count: 300_000 }));
const { daemon, open } = await startSuite(`s:${folder}`);

const BALL = "scene=s/ball.ply&up=y&yaw=0&pitch=0&distance=4&target=0,0,0&fov=0.8";
const LIT_BALL = `${BALL}&azimuth=-1&shadows=false`;
const lightsOf = async (page) => JSON.parse((await settled(page)).get("lights"));
const addLight = (page, type) => control(page, "Add a light").selectOption(type);

test("a second light joins the first, and is selected, dragged, coloured and removed", async (t) => {
	const page = await open(t, "scene=ellipsoid&yaw=0&pitch=0");
	const [left, right] = [await colorAt(page, 0.42, 0.45), await colorAt(page, 0.6, 0.5)];
	await addLight(page, "directional");
	await control(page, "Tint").fill("#0000ff");
	await drag(page, await centreOf(page.locator("#ball")), [28, 0]);
	const [sun] = await lightsOf(page);
	assertNear(sun.azimuth, 1.43, 0.1);
	assert.ok((await colorAt(page, 0.6, 0.5))[2] > right[2] + 10);
	assert.equal((await colorAt(page, 0.42, 0.45))[0], left[0]);

	await button(page, "Main").click();
	await drag(page, await centreOf(page.locator("#ball")), [0, -15]);
	assert.ok((await settled(page)).has("elevation"));
	assert.deepEqual(await lightsOf(page), [sun]);
	await button(page, "Sun 1").click();
	await button(page, "Remove light").click();
	assert.ok(!(await settled(page)).has("lights"));
	await button(page, "Remove light").click();
	assert.equal((await settled(page)).get("intensity"), "0");
});

test("a lamp is placed by clicking a surface, and dragged on the picture", async (t) => {
	const page = await open(t, LIT_BALL);
	await addLight(page, "spot");
	await page.mouse.click(10, 10);
	await notice(page, "Nothing is there").waitFor();
	await page.mouse.click(250, 120);
	await page.getByText("Click a surface").waitFor({ state: "hidden" });
	const [spot] = await lightsOf(page);
	assertNear(Math.hypot(...spot.target), 1, 0.12);
	assert.ok(spot.target.every((value) => value > 0.1) && Math.hypot(...spot.position) > 1.5);

	const mark = button(page, "Move Spot 1");
	const assertAt = async (place) =>
		(await centreOf(mark)).map((value, i) => assertNear(value, place[i], 1));
	await assertAt([250, 120]);
	await drag(page, [250, 120], [-90, 40]);
	await assertAt([160, 160]);
	const [moved] = await lightsOf(page);
	assert.ok(moved.position[0] < 0 && moved.position[1] < 0);
	assert.deepEqual(moved.target, spot.target);
	assert.equal((await settled(page)).get("yaw"), "0");
});

test("every kind of light can be added, and each of its sliders moved", async (t) => {
	const page = await open(t, LIT_BALL);
	const types = await control(page, "Add a light").evaluate((list) =>
		[...list].slice(1).map(({ value }) => value),
	);
	assert.ok(types.length >= 3);
	for (const type of types) {
		await addLight(page, type);
		for (const slider of await page.locator("#of-lamp [type=range]:visible").all())
			await slider.press("End");
	}
	assert.deepEqual(
		(await lightsOf(page)).map(({ type }) => type),
		types,
	);
});

test("under a map alone the ball shows its sun, turns it, and adds no light", async (t) => {
	const page = await open(t, "scene=ellipsoid&env=sky&pitch=0");
	const ball = page.locator("#ball");
	await drag(page, await centreOf(ball), [20, 10]);
	const query = await addressed(page);
	assert.deepEqual([...query.keys()], ["scene", "env", "pitch", "env_rotation"]);
	const rotation = Number(query.get("env_rotation"));
	assertNear(rotation, 1, 0.1);
	const { sun } = await (await ask(daemon, "v1/environments/sky")).json();
	const toViewer = await ball.evaluate(({ style }) => Number(style.getPropertyValue("--z")));
	assertNear(toViewer, Math.cos(sun.elevation) * Math.cos(sun.azimuth + rotation), 0.001);
});

test("while a scene is prepared its picture stays, progress shows, and frames do not pile up", async (t) => {
	const page = await open(t, "scene=s/large.ply&intensity=3&shadows=false&mode=captured");
	const captured = `${await shown(page)}`;
	// The replies are real, but the frames' are held until the progress has been looked at.
	const held = [];
	let isHeld = true;
	await page.route("**/v1/render?*", (route) =>
		isHeld ? held.push([route, route.fetch({ timeout: 0 })]) : route.continue(),
	);
	const progress = page.waitForResponse(
		async (reply) => reply.url().includes("v1/progress/s/large.ply") && (await reply.json()).task,
	);
	await control(page, "Roughness").press("End");
	assert.equal((await (await progress).json()).task, "normals");
	await notice(page, "s/large.ply").getByRole("progressbar").waitFor();
	const before = page.asked.length;
	for (let i = 0; i < 4; i++) await control(page, "Roughness").press("ArrowLeft");
	assert.equal(`${await shown(page)}`, captured);
	assert.equal(page.asked.length, before);
	isHeld = false;
	for (const [route, reply] of held) await route.fulfill({ response: await reply });
	assert.equal((await settled(page)).get("roughness"), "0.96");
	await notice(page).waitFor({ state: "detached" });
	const idle = await (await ask(daemon, "v1/progress/s/large.ply")).json();
	assert.deepEqual(idle, { task: null, share: 0 });
});

test("a capture is prepared once the hand nears the light, and its view does not change", async (t) => {
	const page = await open(t, `${BALL}&shadows=false&mode=captured`);
	const query = `${await shown(page)}`;
	await page.locator("#ball").hover();
	await until(() =>
		page.asked.some((each) => each.get("width") === "1" && each.get("mode") === "combined"),
	);
	assert.equal(`${await settled(page)}`, query);
});

test("touching the light on a capture starts from its own, and the picture does not jump", async (t) => {
	const page = await open(t, BALL);
	// The first is of the background.
	const colors = async () =>
		(await Promise.all([0.02, 0.35, 0.5, 0.65].map((x) => colorAt(page, x, 0.45)))).flat();
	const captured = await colors();
	assert.equal(await button(page, "Captured").getAttribute("aria-pressed"), "true");
	await drag(page, await centreOf(page.locator("#ball")), [1, 0]);
	await until(async () => (await settled(page)).has("env_rotation"));
	const query = await settled(page);
	assert.deepEqual([query.get("env"), query.has("intensity")], ["captured", false]);
	assertNear(Number(query.get("env_rotation")), 0, 0.1);
	for (const [i, value] of (await colors()).entries()) assertNear(value, captured[i], 16);

	assert.equal((await ask(daemon, "v1/environments/captured")).status, 200);

	// A captured light would be fitted anew for each box.
	await button(page, "Crop").click();
	assert.ok(!(await settled(page)).has("env"));
	await button(page, "Done").click();

	await addLight(page, "directional");
	assert.ok(!(await settled(page)).has("intensity"));
	assert.equal((await settled(page)).get("env"), "captured");
	await button(page, "Reset Environment").click();
	assert.ok(!(await settled(page)).has("tonemap"));
});

test("a ground shadow can be seen on the default background", async (t) => {
	const page = await open(
		t,
		`${BALL.replace("pitch=0", "pitch=0.5")}&azimuth=-1.57&elevation=0.6&shadows=false`,
	);
	await control(page, "Ground").check();
	await settled(page);
	const [lit, shaded] = [await colorAt(page, 0.15, 0.75), await colorAt(page, 0.8, 0.74)];
	assert.ok(lit[1] - shaded[1] > 50, `${lit} and ${shaded}`);
	await control(page, "Ground").uncheck();
	assert.ok(!(await settled(page)).has("background"));
});
