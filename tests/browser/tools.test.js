import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder, spherePly } from "./fixtures.js";
import {
	addressed,
	assertNear,
	button,
	centreOf,
	colorAt,
	control,
	drag,
	frameCount,
	linkedKeys,
	playPathUntil,
	saved,
	settled,
	until,
} from "./page.js";
import { startSuite } from "./suite.js";

const ball = join(scratchFolder(), "ball.ply");
writeFileSync(ball, spherePly({ count: 8000 }));
const { open } = await startSuite(ball);

const BALL = "scene=ball.ply&up=y&yaw=0&pitch=0&distance=6&target=0,0,0&fov=0.6";

for (const view of ["lens=pinhole", "lens=orthographic", "lens=fisheye", "time=0.5&scale=0.8"])
	test(`with ${view}, the crop box cuts where its side is dragged to`, async (t) => {
		const page = await open(t, `${BALL}&${view}`);
		await button(page, "Crop").click();
		assert.ok((await page.locator("#edges").boundingBox()).width > 120);
		assert.ok(!(await settled(page)).has("crop"));
		const side = button(page, view.includes("time") ? "Crop: least x" : "Crop: greatest x");
		const [x, y] = await centreOf(side);
		await drag(page, [x, y], [225 - x, 0], { steps: 8 });
		assertNear((await centreOf(side))[0], 225, 2);
		await settled(page);
		const isDrawn = async (at) => (await colorAt(page, at / 400, 0.5)).some((value) => value > 20);
		assert.deepEqual([await isDrawn(215), await isDrawn(242)], [true, false]);
		await button(page, "Remove crop").click();
		await settled(page);
		assert.ok(await isDrawn(242));
	});

test("shadows wait while the box is open, and a side cannot pass its opposite", async (t) => {
	const page = await open(t, "scene=ellipsoid&yaw=0&pitch=0");
	await button(page, "Crop").click();
	await drag(page, await centreOf(button(page, "Crop: least x")), [300, 0]);
	const query = await settled(page);
	const crop = query.get("crop").split(",").map(Number);
	assert.ok(crop[0] > 0.5 && crop[0] < crop[3]);
	assert.equal(query.get("shadows"), "false");
	await page.keyboard.press("Escape");
	assert.deepEqual([...(await addressed(page)).keys()], ["scene", "yaw", "pitch", "crop"]);
	assert.ok(!(await page.locator("#edges").isVisible()));
});

test("a light that is added stays through a crop", async (t) => {
	const page = await open(t, `${BALL}&azimuth=-1&shadows=false`);
	await control(page, "Add a light").selectOption("point");
	const lights = (await settled(page)).get("lights");
	await button(page, "Crop").click();
	await drag(page, await centreOf(button(page, "Crop: greatest x")), [-40, 0]);
	await button(page, "Done").click();
	const address = await addressed(page);
	assert.deepEqual([address.get("lights"), address.has("crop")], [lights, true]);
	assert.ok(await button(page, "Move Bulb 1").isVisible());
});

test("views become keys that a link holds, and their path is played and saved", async (t) => {
	const page = await open(t, "scene=ellipsoid&yaw=0", { viewport: { width: 656, height: 240 } });
	await button(page, "Path").click();
	await button(page, "Add view").click();
	assert.ok(await button(page, "Play").isDisabled());
	for (const dx of [-50, -50]) {
		await drag(page, [200, 40], [dx, 0]);
		await button(page, "Add view").click();
	}
	await button(page, "Remove view 2").click();
	await until(() => linkedKeys(page)?.[1]?.yaw === 0.6);
	await page.reload();
	await settled(page);
	await button(page, "Path").click();
	await button(page, "View 1").click();
	assert.equal((await settled(page)).get("yaw"), "0");

	const played = [];
	page.on("response", (reply) => reply.url().includes("frame=") && played.push(reply));
	await playPathUntil(page, () => played.length > 3);
	assert.ok(played.every((reply) => reply.ok()));
	const keys = JSON.parse(new URL(played[0].url()).searchParams.get("keys"));
	assert.deepEqual(
		keys.map(({ yaw }) => yaw),
		[0, 0.6],
	);
	assert.ok(!(await settled(page)).has("keys"));

	const { name, png } = await saved(page, "Save path");
	assert.deepEqual([name, frameCount(png)], ["ellipsoid-path.png", 46]);
});
