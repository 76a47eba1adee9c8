import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ask, startDaemon, upload } from "./daemon.js";
import { camerasJson, flatHdr, scratchFolder, spherePly, writeWhole } from "./fixtures.js";
import {
	button,
	choose,
	colorAt,
	control,
	drag,
	notice,
	noticesGone,
	openPage,
	PICTURE,
	pick,
	settled,
	showsExactly,
	until,
} from "./page.js";
import { startSuite } from "./suite.js";

const HTML_NAME = `<img src=x onerror="alert(1)"> & 50% #1+é?.ply`;
const folder = scratchFolder();
const [runs, data] = ["runs", "data"].map((name) => join(folder, name));
for (const path of [runs, data]) mkdirSync(path);
for (const name of ["live.ply", HTML_NAME]) writeFileSync(join(runs, name), spherePly());
const { daemon, browser, open } = await startSuite("--data", data, "--max-upload", "1M", runs);

function drop(page, name, bytes) {
	const dispatch = ([name, bytes]) => {
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
		document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
	};
	return page.evaluate(dispatch, [name, [...bytes]]);
}

const splatsShown = (page, count) => page.getByText(`${count} splats`, { exact: true }).waitFor();

test("a dropped scene is uploaded with progress and shown, and replaced only when agreed", async (t) => {
	const page = await open(t);
	const path = "**/v1/scenes/uploads/lab/my%20scan.ply";
	const held = new Promise((resolve) => page.route(path, resolve, { times: 1 }));
	await drop(page, "my scan.ply", spherePly({ count: 100 }));
	await page.getByRole("progressbar").waitFor();
	await (await held).continue();
	await splatsShown(page, 100);
	const query = { scene: "uploads/lab/my scan.ply", ...PICTURE };
	await settled(page);
	assert.ok(await showsExactly(page, daemon, query));

	const puts = [];
	page.on("request", (request) => request.method() === "PUT" && puts.push(request));
	await drop(page, "my scan.ply", spherePly({ count: 150 }));
	await button(page, "Keep it").click();
	await drop(page, "my scan.ply", spherePly({ count: 200 }));
	await button(page, "Replace").click();
	await splatsShown(page, 200);
	await settled(page);
	assert.ok(await showsExactly(page, daemon, query));
	assert.equal(puts.length, 1);
});

test("a file that was uploaded elsewhere a moment ago is not replaced unasked", async (t) => {
	const page = await open(t);
	const path = "v1/scenes/uploads/lab/race.ply";
	const uploadFirst = async (route) => {
		await upload(daemon, "race.ply", spherePly({ count: 70 }));
		await route.continue();
	};
	await page.route(daemon.url + path, uploadFirst, { times: 1 });
	await drop(page, "race.ply", spherePly({ count: 80 }));
	await button(page, "Keep it").click();
	assert.equal((await (await ask(daemon, path)).json()).splats, 70);
});

test("a map chosen with the button lights the scene", async (t) => {
	const page = await open(t);
	const [chooser] = await Promise.all([
		page.waitForEvent("filechooser"),
		button(page, "Upload").click(),
	]);
	await chooser.setFiles({ name: "Green.HDR", mimeType: "", buffer: flatHdr(20, 200, 20) });
	const env = "uploads/lab/Green.HDR";
	await until(async () => (await control(page, "Environment").innerText()) === env);
	await settled(page);
	assert.ok(await showsExactly(page, daemon, { scene: "ellipsoid", env, ...PICTURE }));
});

test("a file that is no scene is refused in the server's words", async (t) => {
	const page = await open(t);
	const refusal = page.waitForResponse((reply) => reply.request().method() === "PUT");
	await drop(page, "notes.ply", Buffer.from("not a scene"));
	assert.equal(
		await page.locator("#notices .error").textContent(),
		(await (await refusal).json()).detail,
	);
});

test("a file past the server's limit is refused in the server's words", async (t) => {
	const page = await open(t);
	writeFileSync(join(folder, "huge.ply"), Buffer.alloc(30_000_000));
	await page.locator("#file").setInputFiles(join(folder, "huge.ply"));
	assert.match(await page.locator("#notices .error").textContent(), /max-upload/);
});

test("a scene that changes on disk refreshes in place, and a new one joins the open picker", async (t) => {
	const page = await open(t, "scene=runs/live.ply");
	await drag(page, [200, 100], [60, 20]);
	const query = await settled(page);
	writeWhole(join(runs, "live.ply"), spherePly({ count: 300, tint: 1 }));
	await splatsShown(page, 300);
	assert.equal(`${await settled(page)}`, `${query}`);
	assert.ok(await showsExactly(page, daemon, query));
	await control(page, "Scene").click();
	writeFileSync(join(runs, "new.ply"), spherePly());
	await choose(page, "runs/new.ply");
});

test("each of several uploads has its result, and one over the scene on show keeps the view", async (t) => {
	const scene = "uploads/lab/kept.ply";
	await upload(daemon, "kept.ply", spherePly({ count: 50 }));
	const page = await open(t, `scene=${scene}&yaw=1&env=sky`);
	const query = `${await settled(page)}`;
	await page.locator("#file").setInputFiles([
		{ name: "broken.ply", mimeType: "", buffer: Buffer.from("not a scene") },
		{ name: "kept.ply", mimeType: "", buffer: spherePly({ count: 60 }) },
	]);
	await button(page, "Replace").click();
	await notice(page, "Uploaded kept.ply").waitFor();
	assert.ok(await notice(page, "broken.ply").isVisible());
	await splatsShown(page, 60);
	assert.equal(`${await settled(page)}`, query);
});

test("a map that is overwritten lights the picture anew, each time", async (t) => {
	const path = join(runs, "changing.hdr");
	writeFileSync(path, flatHdr(200, 20, 20));
	const page = await open(t, "scene=ellipsoid&env=runs/changing.hdr");
	for (const green of [80, 140, 200]) {
		const query = await settled(page);
		// The server has just seen the old file, and would trust it for another second.
		await page.waitForResponse("**/v1/environments");
		await page.waitForTimeout(800);
		await ask(daemon, `v1/render?${query}`, { method: "HEAD" });
		const shownGreen = async () => (await colorAt(page, 0.5, 0.5))[1];
		const before = await shownGreen();
		writeFileSync(path, flatHdr(20, green, 20));
		await until(async () => (await shownGreen()) > before);
		assert.ok(await showsExactly(page, daemon, await settled(page)));
	}
});

test("the page says so, and carries on, when the map or the compared scene goes", async (t) => {
	writeFileSync(join(runs, "gone.hdr"), flatHdr(200, 20, 20));
	writeFileSync(join(runs, "gone.ply"), spherePly());
	const page = await open(t, "scene=ellipsoid&env=runs/gone.hdr&compare=scene:runs/gone.ply");
	for (const name of ["gone.hdr", "gone.ply"]) {
		rmSync(join(runs, name));
		await notice(page, name).waitFor();
	}
	assert.ok(!(await settled(page)).has("env"));
	assert.ok(await showsExactly(page, daemon, { scene: "ellipsoid", ...PICTURE }));
	assert.ok(!(await page.getByRole("slider", { name: "Split" }).isVisible()));
});

test("a map that goes before it was ever listed is noticed too", async (t) => {
	const page = await open(t);
	const json = await (await ask(daemon, "v1/environments")).json();
	await page.route("**/v1/environments", (route) => route.fulfill({ json }));
	writeFileSync(join(runs, "brief.hdr"), flatHdr(200, 20, 20));
	await page.goto(`${daemon.url}#scene=ellipsoid&env=runs/brief.hdr`);
	await until(async () => (await settled(page)).has("env"));
	await page.waitForResponse("**/v1/scenes/ellipsoid?*");
	rmSync(join(runs, "brief.hdr"));
	await notice(page, "brief.hdr").waitFor();
});

test("a run is awaited, and then the page says which checkpoint it shows and why", async (t) => {
	const run = join(folder, "garden");
	const save = (iteration, bytes) =>
		writeWhole(join(run, `point_cloud/iteration_${iteration}/point_cloud.ply`), bytes);
	writeWhole(join(run, "input.ply"), "ply\n");
	writeFileSync(join(run, "cameras.json"), camerasJson(4));
	const own = await startDaemon("--no-auth", run);
	t.after(own.stop);
	const page = await openPage(t, browser, own.url);
	await notice(page, "Waiting for the first checkpoint of garden").waitFor();
	save(7, spherePly());
	await page.getByText("400 splats · step 7").waitFor();
	await settled(page);
	await noticesGone(page);

	save(9, spherePly().subarray(0, 900));
	await notice(page, /showing .*iteration_7.* because of .*iteration_9.*incomplete/).waitFor();
	save(9, spherePly({ count: 300 }));
	await page.getByText("300 splats · step 9").waitFor();
	await notice(page).waitFor({ state: "detached" });
});

test("a name that holds HTML stays text, in the picker, the link and an error", async (t) => {
	const page = await open(t);
	const scene = `runs/${HTML_NAME}`;
	await pick(page, "Scene", scene);
	await settled(page);
	await page.reload();
	assert.equal((await settled(page)).get("scene"), scene);
	assert.equal(await page.title(), `${scene} · relightd`);
	await page.goto(`${daemon.url}#${new URLSearchParams({ scene: `gone/${HTML_NAME}` })}`);
	await page.locator("#notices .error", { hasText: "<img src=x" }).waitFor();
	assert.equal(await page.locator('img[src="x"]').count(), 0);
	await pick(page, "Scene", "ellipsoid");
	await settled(page);
	await noticesGone(page);
});
