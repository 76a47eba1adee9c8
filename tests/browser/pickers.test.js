import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { ask, rendered, upload } from "./daemon.js";
import { flatHdr, scratchFolder, spherePly, writeWhole } from "./fixtures.js";
import {
	button,
	choose,
	control,
	drag,
	notice,
	PICTURE,
	settled,
	showsExactly,
	until,
} from "./page.js";
import { startSuite } from "./suite.js";

const LONG = `${"a_long_name_".repeat(8)}lr_0.007.ply`;
const [runs, data] = [scratchFolder(), scratchFolder()];
const write = (name, count) => writeWhole(join(runs, name), spherePly({ count }));
for (let i = 0; i < 300; i++) write(`sweep_${i % 3}/seed_${i}.ply`, 50);
write(LONG, 50);
for (const step of [100, 200]) write(`garden/point_cloud/iteration_${step}/point_cloud.ply`, step);
const { daemon, open } = await startSuite("--data", data, `runs:${runs}`);

const tiles = (page) => page.locator(".tile:visible");
const isDrawn = (tile) => tile.locator("img").evaluate((image) => image.naturalWidth > 0);

test("300 scenes are in folders and can be searched, and only those in sight are drawn", async (t) => {
	const page = await open(t);
	await control(page, "Scene").click();
	assert.ok((await tiles(page).count()) < 10);
	await page.locator("summary", { hasText: "runs/sweep_1/" }).click();
	assert.ok((await tiles(page).count()) >= 100);
	const first = button(page, "runs/sweep_1/seed_1.ply");
	await first.scrollIntoViewIfNeeded();
	await until(() => isDrawn(first));
	await page.waitForTimeout(1000);
	assert.ok(page.asked.length < 30, `${page.asked.length} pictures`);

	await control(page, "Search").fill("_299 SWEEP");
	assert.equal(await tiles(page).count(), 1);
	await page.keyboard.press("Enter");
	await until(async () => (await settled(page)).get("scene") === "runs/sweep_2/seed_299.ply");
});

test("maps have pictures too", async (t) => {
	const page = await open(t);
	await control(page, "Environment").click();
	await until(() => isDrawn(button(page, "studio")));
	assert.equal(await button(page, "captured").count(), 0);
	await button(page, "studio").click();
	assert.equal((await settled(page)).get("env"), "studio");
});

test("the end of a long name stays visible, in the picker and the panel", async (t) => {
	const page = await open(t);
	const assertEndShows = async (holder) => {
		const [box, name] = [await holder.boundingBox(), await holder.locator("bdi").boundingBox()];
		assert.ok(name.x < box.x && name.x + name.width <= box.x + box.width);
	};
	await control(page, "Scene").click();
	await control(page, "Search").fill(LONG);
	await assertEndShows(button(page, `runs/${LONG}`));
	await choose(page, `runs/${LONG}`);
	await assertEndShows(control(page, "Scene"));
});

test("a run's checkpoints are seen from one viewpoint, also after a reload", async (t) => {
	const page = await open(t, "scene=runs/garden");
	await drag(page, [200, 100], [60, 20]);
	const yaw = (await settled(page)).get("yaw");
	await control(page, "Checkpoint").selectOption("Step 100");
	await page.getByText("100 splats").waitFor();
	await page.reload();
	await control(page, "Checkpoint").selectOption("Newest");
	await page.getByText("200 splats · step 200").waitFor();
	assert.equal((await settled(page)).get("yaw"), yaw);
});

test("one's own upload is removed once that is agreed, and no other scene can be", async (t) => {
	await upload(daemon, "old.ply", spherePly());
	const page = await open(t, "scene=uploads/lab/old.ply");
	await control(page, "Scene").click();
	assert.equal(await page.locator(".remove").count(), 1);
	for (const [answer, status] of [
		["Keep it", 200],
		["Remove", 404],
	]) {
		await button(page, "Remove uploads/lab/old.ply").click();
		await button(page, answer).click();
		if (status === 404) await page.locator(".remove").waitFor({ state: "detached" });
		assert.equal((await ask(daemon, "v1/scenes/uploads/lab/old.ply")).status, status);
	}
	await button(page, "Close").click();
	assert.notEqual((await settled(page)).get("scene"), "uploads/lab/old.ply");
});

test("an uploaded map is removed while in use, and the picture goes on without it", async (t) => {
	const env = "uploads/lab/old.hdr";
	await ask(daemon, `v1/environments/${env}`, { method: "PUT", body: flatHdr(200, 20, 20) });
	const page = await open(t, `scene=ellipsoid&env=${env}`);
	await control(page, "Environment").click();
	await button(page, `Remove ${env}`).click();
	await button(page, "Remove").click();
	await notice(page, `Removed ${env}`).waitFor();
	await button(page, "Close").click();
	assert.ok(!(await settled(page)).has("env"));
	assert.equal((await ask(daemon, `v1/environments/${env}`)).status, 404);
});

test("an upload can be cancelled, and the next goes on", async (t) => {
	const page = await open(t);
	await page.route("**/slow.ply", () => {});
	await page
		.locator("#file")
		.setInputFiles(
			["slow.ply", "next.ply"].map((name) => ({ name, mimeType: "", buffer: spherePly() })),
		);
	await notice(page, "slow.ply").getByRole("button", { name: "Cancel" }).click();
	await notice(page, "Cancelled slow.ply").waitFor();
	await notice(page, "Uploaded next.ply").waitFor();
	assert.equal((await ask(daemon, "v1/scenes/uploads/lab/slow.ply")).status, 404);
});

test("a view is saved as its upload's default, added to, and forgotten", async (t) => {
	const scene = "uploads/lab/my.scan.ply";
	await upload(daemon, "my.scan.ply", spherePly());
	const lights = '[{"type":"point","position":[0,2,2]}]';
	const view = `yaw=30deg&up=z&target=0,0,0.5&shadows=false&intensity=2&light_color=123456&scale=0.9&lights=${lights}`;
	for (const given of [view, "exposure=1"]) {
		const page = await open(t, `scene=${scene}&${given}`);
		const before = await rendered(daemon, await settled(page));
		await button(page, "Save view as default").click();
		await notice(page, "now opens like this").waitFor();
		await button(page, "Reset").click();
		await button(page, "Forget default").waitFor();
		await settled(page);
		assert.ok(before.equals(await rendered(daemon, { scene, ...PICTURE })));
		assert.ok(await showsExactly(page, daemon, { scene, ...PICTURE }));
	}
	const page = await open(t, `scene=${scene}`);
	await button(page, "Forget default").click();
	await button(page, "Forget default").waitFor({ state: "hidden" });
	assert.equal((await (await ask(daemon, `v1/scenes/${scene}`)).json()).view, null);
});

test("the panel says who is signed in, and signs them out", async (t) => {
	const page = await open(t);
	assert.match(await page.locator("#account").innerText(), /Signed in as\s+lab/);
	await button(page, "Sign out").click();
	await page.getByRole("dialog", { name: "This server needs a token" }).waitFor();
	assert.equal(await page.evaluate(() => localStorage.length), 0);
});

test("the usual controls are in sight in a laptop's window, and the manual is a click away", async (t) => {
	const page = await open(t, "scene=runs/garden&env=studio&mode=captured&shadows=false", {
		viewport: { width: 700, height: 720 },
	});
	const floor = (await page.locator("#share").boundingBox()).y;
	for (const name of [
		"Scene",
		"Checkpoint",
		"Add a light",
		"Environment",
		"Ground",
		"Metallic",
		"Mode",
		"Compare",
	]) {
		const { y, height } = await control(page, name).boundingBox();
		assert.ok(y > 0 && y + height <= floor, name);
	}
	const [manual] = await Promise.all([
		page.waitForEvent("popup"),
		page.getByRole("link", { name: "Manual" }).click(),
	]);
	await manual.getByRole("heading", { name: "The browser client" }).waitFor();
	await manual.locator("main").getByRole("link", { name: "parameter", exact: true }).click();
	await manual.getByRole("cell", { name: "env_rotation", exact: true }).waitFor();
});
