import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { rendered, TOKEN } from "./daemon.js";
import { camerasJson, scratchFolder, spherePly } from "./fixtures.js";
import {
	assertNear,
	button,
	centreOf,
	choose,
	control,
	drag,
	frameCount,
	notice,
	noticesGone,
	PICTURE,
	saved,
	settled,
	shown,
	showsExactly,
	until,
} from "./page.js";
import { startSuite } from "./suite.js";

const folder = scratchFolder();
const [red, blue] = ["it's red.ply", "blue.ply"].map((name) => join(folder, name));
writeFileSync(red, spherePly({ tint: 1 }));
writeFileSync(blue, spherePly({ tint: -1, count: 60 }));
writeFileSync(join(folder, "blue.cameras.json"), camerasJson(4));
const run = join(folder, "lr_0.007");
mkdirSync(run);
writeFileSync(join(run, "point_cloud.ply"), spherePly({ tint: -1, count: 60 }));
writeFileSync(join(run, "cameras.json"), camerasJson(3));
const { daemon, open } = await startSuite(red, blue, run);

async function copied(page, name) {
	await button(page, name).click();
	await notice(page, "copied").waitFor();
	return page.evaluate(() => navigator.clipboard.readText());
}

const pngSize = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];

test("a copied link restores the view, and holds no token", async (t) => {
	const page = await open(t, "scene=ellipsoid&metallic=0.5");
	await drag(page, [200, 100], [60, 20]);
	const link = await copied(page, "Copy link");
	assert.ok(!link.includes(TOKEN));
	await until(() => page.url() === link);
	const query = await settled(page);
	const other = await open(t, new URL(link).hash.slice(1));
	assert.ok(await showsExactly(other, daemon, query));
	assert.equal(await control(other, "Metallic").inputValue(), "0.5");
});

test("the copied curl command fetches the picture, and holds no token", async (t) => {
	const page = await open(t, "scene=it's red.ply&yaw=1");
	const command = await copied(page, "Copy as curl");
	assert.ok(!command.includes(TOKEN));
	const env = { PATH: process.env.PATH, RELIGHTD_TOKEN: TOKEN };
	execFileSync("sh", ["-c", command], { cwd: folder, env, stdio: "pipe" });
	assert.ok(
		readFileSync(join(folder, "frame.png")).equals(await rendered(daemon, await settled(page))),
	);
});

test("pictures are saved at this size, in 4K, transparent, and as a light sweep", async (t) => {
	const page = await open(t, "scene=ellipsoid&distance=20&azimuth=2", {
		viewport: { width: 200, height: 200 },
	});
	const query = await settled(page);
	const plain = await saved(page, "Save PNG");
	assert.equal(plain.name, "ellipsoid.png");
	assert.ok(plain.png.equals(await rendered(daemon, query)));
	const [width, height] = pngSize((await saved(page, "4K")).png);
	assert.equal(width, 3840);
	assertNear(height, (3840 * query.get("height")) / query.get("width"), 0.5);
	assert.ok(
		(await saved(page, "Transparent")).png.equals(
			await rendered(daemon, `${query}&background=transparent`),
		),
	);
	const { png } = await saved(page, "Sweep");
	assert.equal(frameCount(png), 60);
	const [from, to] = page.asked.at(-1).get("azimuth").split("..").map(Number);
	assert.ok(
		Math.abs(Math.sin((from - 2) / 2)) < 0.001 && Math.abs(to - from - 2 * Math.PI) < 0.001,
	);
});

test("a sweep under a map alone turns the map, and a run keeps its whole name", async (t) => {
	const viewport = { width: 120, height: 160 };
	const page = await open(t, "scene=lr_0.007&env=studio&shadows=false", { viewport });
	assert.equal((await saved(page, "Sweep")).name, "lr_0.007-sweep.png");
	assert.match(page.asked.at(-1).get("env_rotation"), /^0\.\.6\.28/);
	assert.ok(!page.asked.at(-1).has("azimuth"));
});

test("the split view compares two modes, with a divider for pointer and keys", async (t) => {
	const page = await open(t, "scene=ellipsoid");
	await control(page, "Compare").selectOption("mode:normals");
	await settled(page);
	const both = { scene: "ellipsoid", ...PICTURE };
	assert.ok(await showsExactly(page, daemon, both));
	assert.ok(await showsExactly(page, daemon, { ...both, mode: "normals" }, 1));
	const asked = page.asked.length;
	const divider = page.getByRole("slider", { name: "Split" });
	await divider.press("ArrowLeft");
	const [x, y] = await centreOf(divider);
	assert.equal(Math.round(x), Math.round(PICTURE.width * 0.48));
	await drag(page, [x - 5, y], [PICTURE.width / 4 - x + 5, 0]);
	const canvasAt = (x) => page.evaluate((x) => document.elementFromPoint(x, 100).dataset.source, x);
	assert.doesNotMatch(await canvasAt(PICTURE.width / 4 - 30), /normals/);
	assert.match(await canvasAt(PICTURE.width / 4 + 30), /normals/);
	await until(() => page.url().includes("compare=mode:normals&split=0.25"));
	assert.equal(page.asked.length, asked);
});

test("two scenes are compared through one camera", async (t) => {
	const page = await open(t, "scene=it's red.ply");
	await control(page, "Compare").selectOption("Another scene…");
	await choose(page, "blue.ply");
	await settled(page);
	const right = await shown(page, 1);
	assert.equal(right.get("scene"), "blue.ply");
	assert.ok(await showsExactly(page, daemon, right, 1));
	right.set("scene", "it's red.ply");
	assert.ok(await showsExactly(page, daemon, right));
	assert.ok(right.has("distance") && right.has("target"));
});

test("with a camera chosen, a run with other cameras is seen through it too", async (t) => {
	const page = await open(t, "scene=blue.ply&camera=1");
	await control(page, "Compare").selectOption("Another scene…");
	await choose(page, "lr_0.007");
	const left = await settled(page);
	assert.equal(left.get("camera"), "1");
	assert.equal((await shown(page, 1)).get("scene"), "lr_0.007");
	// The two hold the same splats.
	assert.ok(await showsExactly(page, daemon, left, 1));
	const labels = (node) =>
		["::before", "::after"].map((side) => getComputedStyle(node, side).content);
	assert.deepEqual(await page.locator("#divider").evaluate(labels), ['"blue.ply"', '"lr_0.007"']);
	await noticesGone(page);
});
