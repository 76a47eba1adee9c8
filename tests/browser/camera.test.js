import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { valuesOf } from "./daemon.js";
import { camerasJson, scratchFolder, spherePly } from "./fixtures.js";
import {
	addressed,
	assertNear,
	button,
	control,
	drag,
	notice,
	PICTURE,
	settled,
	showsExactly,
	touchScreen,
	until,
	WINDOW,
} from "./page.js";
import { startSuite } from "./suite.js";

const folder = join(scratchFolder(), "ball");
mkdirSync(folder);
writeFileSync(join(folder, "point_cloud.ply"), spherePly());
writeFileSync(join(folder, "cameras.json"), camerasJson(8));
// Cameras that no orbit has: one on its side, one that looks straight down, and one a little rolled.
const [sine, cosine] = [Math.sin(0.3), Math.cos(0.3)];
const AWKWARD = [
	{
		position: [0.5, 0, -5],
		rotation: [
			[0, -1, 0],
			[1, 0, 0],
			[0, 0, 1],
		],
	},
	{
		position: [0.5, -5, 0],
		rotation: [
			[0, 1, 0],
			[0, 0, 1],
			[1, 0, 0],
		],
	},
	{
		position: [0.5, 0, -5],
		rotation: [
			[cosine, -sine, 0],
			[sine, cosine, 0],
			[0, 0, 1],
		],
	},
].map((pose, id) => ({ ...JSON.parse(camerasJson(1))[0], ...pose, id, img_name: `odd${id}` }));
const FISHEYE = {
	camera_model: "OPENCV_FISHEYE",
	w: 400,
	h: 300,
	fl_x: 90,
	fl_y: 90,
	cx: 200,
	cy: 150,
	k1: 0.2,
	frames: [
		{
			file_path: "wide",
			transform_matrix: [
				[1, 0, 0, 2],
				[0, 1, 0, 0],
				[0, 0, 1, 3],
				[0, 0, 0, 1],
			],
		},
	],
};
writeFileSync(join(folder, "fisheye.json"), JSON.stringify(FISHEYE));
writeFileSync(join(folder, "awkward.json"), JSON.stringify(AWKWARD));
const { daemon, open } = await startSuite(folder);

const START = "scene=ball&yaw=0&pitch=0&distance=4&target=0,0,0&fov=0.8";

const sum = (values) => values.reduce((a, b) => a + b);

const coverageOf = (query) => valuesOf(daemon, query, "alpha");

/** Where the server draws the middle of the sphere, in pixels. */
async function sphereCentre(query) {
	const coverage = await coverageOf(query);
	const mean = (of) => sum(coverage.map((alpha, i) => alpha * of(i))) / sum(coverage);
	return [mean((i) => (i % PICTURE.width) + 0.5), mean((i) => Math.floor(i / PICTURE.width) + 0.5)];
}

test("after a drag the picture is the direct request's, and another browser has not moved", async (t) => {
	const [page, other] = [await open(t, START), await open(t, START)];
	const before = await settled(other);
	await drag(page, [200, 100], [90, 40], { steps: 12 });
	const address = await addressed(page);
	assert.ok(address.get("yaw") < -0.3 && address.get("pitch") > 0.1);
	assert.ok(await showsExactly(page, daemon, [...address, ...Object.entries(PICTURE)]));
	assert.ok(!(await showsExactly(page, daemon, before)));
	assert.ok(await showsExactly(other, daemon, before));
	assert.equal(other.asked.length, 1);
});

test("the picture fills what the panel leaves, and follows the window's size and density", async (t) => {
	const page = await open(t, START, { deviceScaleFactor: 1.5 });
	const canvas = page.locator("canvas").first();
	assert.deepEqual(await canvas.boundingBox(), { x: 0, y: 0, ...PICTURE });
	assert.equal((await page.locator("#panel").boundingBox()).x, PICTURE.width);
	await page.locator("#panel > summary").click();
	assert.deepEqual(await canvas.boundingBox(), { x: 0, y: 0, ...WINDOW });
	await page.setViewportSize({ width: 660, height: 200 });
	await until(async () => (await settled(page)).get("width") === "990");
	assert.equal((await settled(page)).get("height"), "300");
});

test("in a tall window, the first drag starts from the picture on show", async (t) => {
	const size = { width: 200, height: 500 };
	const page = await open(t, "scene=ball", { viewport: size });
	await drag(page, [100, 50], [1, 0], { steps: 1 });
	const moved = await settled(page);
	const [before, after] = await Promise.all(
		[
			new URLSearchParams({
				scene: "ball",
				width: moved.get("width"),
				height: moved.get("height"),
			}),
			moved,
		].map(coverageOf),
	);
	assertNear(sum(after) / sum(before), 1, 0.01);
});

test("a newcomer is invited to drag, until they have", async (t) => {
	const page = await open(t, START);
	const invitation = page.locator("#invitation");
	assert.ok(await invitation.isVisible());
	await drag(page, [200, 100], [10, 0]);
	assert.ok(!(await invitation.isVisible()));
});

test("the wheel zooms", async (t) => {
	const page = await open(t, START);
	await page.mouse.move(200, 150);
	await page.mouse.wheel(0, -120);
	await until(async () => (await settled(page)).get("distance") < 3.6);
});

test("a right-drag carries the scene with the pointer, whichever way is up", async (t) => {
	for (const up of ["y", "-y", "z", "1,-2,0.5"]) {
		const page = await open(
			t,
			`scene=ball&yaw=1&pitch=0.4&distance=12&target=0,0,0&fov=0.8&up=${up}`,
		);
		await drag(page, [200, 100], [-50, 30], { button: "right" });
		const [x, y] = await sphereCentre(await settled(page));
		assertNear(x, PICTURE.width / 2 - 50, 1.5);
		assertNear(y, PICTURE.height / 2 + 30, 1.5);
	}
});

test("two fingers pinch to zoom", async (t) => {
	const page = await open(t, START, { hasTouch: true });
	const send = await touchScreen(page);
	const touch = (type, ...xs) => send(type, ...xs.map((x, id) => ({ x, y: 150, id })));
	await touch("touchStart", 160, 240);
	await touch("touchMove", 140, 260);
	await touch("touchMove", 120, 280);
	await touch("touchEnd");
	await until(async () => Math.abs((await settled(page)).get("distance") - 2) < 0.01);
});

test("a double click pivots on the surface under the pointer", async (t) => {
	const page = await open(t, START);
	await page.mouse.dblclick(30, 30);
	await notice(page, "Nothing is there").waitFor();
	await page.mouse.dblclick(PICTURE.width / 2 - 50, PICTURE.height / 2 - 30);
	// The camera is on -Z with -Y up, so left and up on the screen are -X and -Y.
	const focal = PICTURE.height / 2 / Math.tan(0.4);
	const targetOf = (query) => query.get("target").split(",").map(Number);
	// The target glides there, and the picture may settle on the way.
	const query = await until(async () => {
		const now = await settled(page);
		const [x, , z] = targetOf(now);
		return Math.abs((focal * x) / (z + 4) + 50) <= 0.5 && now;
	});
	const [x, y, z] = targetOf(query);
	assertNear(Math.hypot(x, y, z), 1, 0.06);
	assertNear((focal * y) / (z + 4), -30, 0.5);
	assertNear(Number(query.get("distance")), Math.hypot(x, y, z + 4), 0.01);
});

test("keys orbit, pan and zoom, but not from inside a control", async (t) => {
	const page = await open(t, START);
	for (const key of ["Tab", "ArrowLeft", "ArrowDown", "-", "Shift+ArrowRight"])
		await page.keyboard.press(key);
	const query = await settled(page);
	assert.ok(query.get("yaw") > 0 && query.get("pitch") > 0 && query.get("distance") > 4);
	assert.notEqual(query.get("target"), "0,0,0");
	await button(page, "Flip").press("ArrowLeft");
	assert.equal((await settled(page)).get("yaw"), query.get("yaw"));
});

test("a camera is picked by name, and a drag carries on from where it stands", async (t) => {
	const page = await open(t, START);
	await control(page, "Camera").selectOption({ label: "view2" });
	const picked = await settled(page);
	assert.deepEqual([picked.get("camera"), picked.has("yaw")], ["2", false]);
	await drag(page, [200, 100], [1, 0], { steps: 1 });
	const moved = await settled(page);
	assert.ok(!moved.has("camera"));
	assertNear(Number(moved.get("yaw")), -Math.PI / 2, 0.01);
	assertNear(Number(moved.get("distance")), 5, 0.05);
	assertNear(Number(moved.get("fov")), 2 * Math.atan(150 / 380), 0.001);
});

test("a drag from a rolled or plumb camera, of a second file, keeps the picture", async (t) => {
	const page = await open(t, "scene=ball&camera_file=awkward.json");
	for (const { img_name } of AWKWARD) {
		await control(page, "Camera").selectOption({ label: img_name });
		const [x, y] = await sphereCentre(await settled(page));
		assert.ok(Math.hypot(x - PICTURE.width / 2, y - PICTURE.height / 2) > 30);
		await drag(page, [200, 100], [1, 0], { steps: 1 });
		const moved = await settled(page);
		assert.ok(!moved.has("camera"));
		const [movedX, movedY] = await sphereCentre(moved);
		assertNear(movedX, x, 1);
		assertNear(movedY, y, 1);
	}
});

test("a drag from a fisheye camera keeps its lens", async (t) => {
	const page = await open(t, "scene=ball&camera_file=fisheye.json&camera=0");
	const [x] = await sphereCentre(await settled(page));
	await drag(page, [200, 100], [1, 0], { steps: 1 });
	const moved = await settled(page);
	assert.deepEqual([moved.has("camera"), moved.get("lens")], [false, "fisheye"]);
	assertNear((await sphereCentre(moved))[0], x, 1);
});

test("the orbit's controls show a chosen camera, and step on from it", async (t) => {
	const page = await open(t, START);
	await page.locator("#fold-view > summary").click();
	await control(page, "Camera").selectOption({ label: "view2" });
	assert.equal(await control(page, "Yaw value").inputValue(), "-90°");
	assert.equal(await control(page, "Field of view value").inputValue(), "43°");
	await control(page, "Pitch").press("ArrowRight");
	const query = await settled(page);
	assertNear(Number(query.get("yaw")), -Math.PI / 2, 0.001);
	assertNear(Number(query.get("pitch")), Math.PI / 180, 0.001);
	assertNear(Number(query.get("distance")), 5, 0.05);
});

test("Back from a chosen camera returns to the orbit that it replaced", async (t) => {
	const page = await open(t, START);
	await drag(page, [200, 100], [40, 0]);
	const earlier = `${await settled(page)}`;
	await control(page, "Camera").selectOption({ label: "view2" });
	await drag(page, [200, 100], [10, 0]);
	await addressed(page);
	await page.goBack();
	await until(async () => `${await settled(page)}` === earlier);
});

test("one click turns the scene over, seen from the same place", async (t) => {
	const page = await open(t, "scene=ball&yaw=0.5&pitch=0.3&distance=9&target=1,0.5,0&fov=0.8");
	const [x, y] = await sphereCentre(await settled(page));
	await button(page, "Flip").click();
	const [flippedX, flippedY] = await sphereCentre(await settled(page));
	assert.ok(Math.abs(x - PICTURE.width / 2) > 20);
	assertNear(flippedX, PICTURE.width - x, 0.5);
	assertNear(flippedY, PICTURE.height - y, 0.5);
});
