import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ask, valuesOf } from "./daemon.js";
import { scratchFolder, spherePly, writeWhole } from "./fixtures.js";
import {
	addressed,
	assertNear,
	button,
	centreOf,
	choose,
	colorAt,
	drag,
	linkedKeys,
	notice,
	PICTURE,
	settled,
	showsExactly,
	until,
} from "./page.js";
import { startSuite } from "./suite.js";

const folder = join(scratchFolder(), "runs");
const write = (name, content) => writeWhole(join(folder, name), content);
for (const name of ["room", "pot", "vase"]) write(`${name}.ply`, spherePly());
for (const name of ["pot", "vase"]) write(`${name}.view.json`, '{"up": "z"}');
const { daemon, open } = await startSuite(folder);

const ROOM = "scene=runs/room.ply&up=y&yaw=0&pitch=0.5&distance=7&target=0,0,0";
const POT = { scene: "runs/pot.ply", position: [1.8, -1, 0], scale: 0.4 };
const staged = (...objects) => `${ROOM}&objects=${JSON.stringify(objects)}`;
const objectsOf = (query) => JSON.parse(query.get("objects"));

/** The box round the pixels that show the first object, on the stage. */
async function boxOfObject(page) {
	const { width } = PICTURE;
	const pixels = [...(await valuesOf(daemon, await settled(page), "object")).entries()];
	const own = pixels.filter(([, value]) => value === 2).map(([i]) => i);
	const [xs, ys] = [own.map((i) => i % width), own.map((i) => Math.floor(i / width))];
	const [left, right, top, bottom] = [xs, ys].flatMap((all) => [
		Math.min(...all),
		Math.max(...all),
	]);
	return { left, right, top, bottom, x: (left + right) / 2, width: right - left };
}

for (const view of ["lens=pinhole", "lens=orthographic", "time=0.3&scale=0.8"])
	test(`with ${view}, an object is added in view on the ground, and follows the pointer`, async (t) => {
		const page = await open(t, `${ROOM}&${view}`);
		await button(page, "Objects").click();
		await choose(page, "runs/pot.ply");
		const mover = button(page, "Move object 1");
		const [x, y] = await centreOf(mover);
		const added = await boxOfObject(page);
		assert.ok(added.left > 0 && added.right < PICTURE.width - 1 && added.top > 0);
		assert.ok(added.width > 40 && added.width < 120, `${added.width}`);
		assertNear(added.x, x, 15);
		const level = objectsOf(await settled(page))[0].position[1];
		assertNear(level, -1, 0.15);

		await drag(page, [x, y], [100 - x, 10], { steps: 8 });
		const moved = await centreOf(mover);
		assertNear(moved[0], 100, 1);
		assertNear(moved[1], y + 10, 1);
		assertNear((await boxOfObject(page)).x, 100, 15);
		assert.equal(objectsOf(await addressed(page))[0].position[1], level);
	});

test("in a cropped scene, the ground is the bottom of what is left", async (t) => {
	const page = await open(t, `${ROOM}&crop=-2,0,-2,2,2,2`);
	await button(page, "Objects").click();
	await choose(page, "runs/pot.ply");
	await button(page, "Move object 1").waitFor();
	assertNear(objectsOf(await settled(page))[0].position[1], 0, 1e-3);
});

test("a second object gets a place of its own", async (t) => {
	const page = await open(t, ROOM);
	await button(page, "Objects").click();
	await choose(page, "runs/pot.ply");
	const [first] = await centreOf(button(page, "Move object 1"));
	await button(page, "Add an object").click();
	await choose(page, "runs/pot.ply");
	const [second] = await centreOf(button(page, "Move object 2"));
	assert.ok(Math.abs(second - first) > 100);
});

const yawOf = ({ yaw, matrix }) => yaw ?? Math.atan2(-matrix[8], matrix[0]);
const placings = {
	position: { ...POT, position: [0, -1, 2.5] },
	matrix: { scene: POT.scene, matrix: [0.4, 0, 0, 0, 0, 0, 0.4, -0.6, 0, -0.4, 0, 2.5] },
};
for (const [by, object] of Object.entries(placings))
	test(`an object placed by ${by} grows with its handle, turns with its ring and follows its dot`, async (t) => {
		const page = await open(t, staged(object));
		await button(page, "Objects").click();
		const before = await boxOfObject(page);
		const [foot, top] = [
			await centreOf(button(page, "Move object 1")),
			await centreOf(button(page, "Size object")),
		];
		await drag(page, top, [0, (top[1] - foot[1]) / 4]);
		const { width, x, top: least, bottom } = await boxOfObject(page);
		assertNear(width / before.width, 1.25, 0.1);

		// The sphere is red towards +x, where the handle starts.
		const redness = async () =>
			(await colorAt(page, x / PICTURE.width, (least + bottom) / 2 / PICTURE.height))[0];
		const plain = await redness();
		const knob = await centreOf(button(page, "Turn object"));
		await drag(page, knob, [foot[0] - knob[0], 20]);
		assertNear(yawOf(objectsOf(await settled(page))[0]), -Math.PI / 2, 0.05);
		assert.ok((await redness()) > plain + 30);

		const stays = await centreOf(button(page, "Move object 1"));
		for (const i of [0, 1]) assertNear(stays[i], foot[i], 1);
		await drag(page, foot, [-30, 0]);
		assertNear((await boxOfObject(page)).x, x - 30, 4);
	});

test("shadows wait only while an object is held", async (t) => {
	const page = await open(t, `${staged(POT)}&azimuth=1`);
	await button(page, "Objects").click();
	const [x, y] = await centreOf(button(page, "Move object 1"));
	await page.mouse.move(x, y);
	await page.mouse.down();
	await page.mouse.move(x + 10, y);
	assert.equal((await settled(page)).get("shadows"), "false");
	await page.mouse.up();
	assert.ok(!(await settled(page)).has("shadows"));
});

test("an object's own material shows as a lit mode", async (t) => {
	const page = await open(t, staged({ ...POT, metallic: 1 }));
	assert.ok(await button(page, "Show as captured").isVisible());
});

test("keys keep where objects stood, and gain and lose them together", async (t) => {
	const page = await open(t, staged({ scene: POT.scene, scale: 0.4 }));
	const addView = async () => {
		for (const name of ["Path", "Add view", "Objects"]) await button(page, name).click();
	};
	const keysWith = (scenes) =>
		until(() => {
			const keys = linkedKeys(page);
			const isSo = (key) => `${key.objects.map(({ scene }) => scene)}` === scenes;
			return keys?.length === 2 && keys.every(isSo) && keys;
		});
	await addView();
	await button(page, "Move object 1").press("ArrowRight");
	await addView();
	await button(page, "Add an object").click();
	await choose(page, "runs/vase.ply");
	const keys = await keysWith("runs/pot.ply,runs/vase.ply");
	assert.ok(keys[1].objects[0].position[0] > keys[0].objects[0].position[0]);
	const path = new URLSearchParams({ keys: JSON.stringify(keys), frames: 3, frame: 1, width: 8 });
	assert.equal((await ask(daemon, `v1/render?scene=runs/room.ply&${path}`)).status, 200);

	await page.reload();
	await settled(page);
	for (const name of ["Path", "View 1", "Objects"]) await button(page, name).click();
	assert.deepEqual(objectsOf(await settled(page)), keys[0].objects);
	await button(page, "Remove object 1").click();
	await keysWith("runs/vase.ply");
	await button(page, "Remove object 1").click();
	assert.ok(!(await settled(page)).has("objects"));
});

test("an object follows its file, and leaves the view when that goes", async (t) => {
	write("urn.ply", spherePly());
	const page = await open(
		t,
		staged({ ...POT, scene: "runs/urn.ply" }, { ...POT, position: [-2, -1, 0] }),
	);
	const { x, top, bottom } = await boxOfObject(page);
	const red = async () =>
		(await colorAt(page, x / PICTURE.width, (top + bottom) / 2 / PICTURE.height))[0];
	const before = await red();
	write("urn.ply", spherePly({ tint: 1 }));
	await until(async () => (await red()) > before + 30);

	rmSync(join(folder, "urn.ply"));
	await button(page, "Objects").click();
	await button(page, "Remove object 2").waitFor({ state: "detached" });
	await notice(page, 'there is no scene "runs/urn.ply"').first().waitFor();
	const query = await settled(page);
	assert.deepEqual(
		objectsOf(query).map(({ scene }) => scene),
		[POT.scene],
	);
	assert.ok(await showsExactly(page, daemon, query));
});
