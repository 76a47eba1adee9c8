import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { findProgram } from "./browsers.js";
import { startDaemon, TOKEN } from "./daemon.js";
import { scratchFolder } from "./fixtures.js";
import { startLink } from "./link.js";
import { button, control, drag, notice, openPage, settled, showsExactly, until } from "./page.js";
import { startSuite } from "./suite.js";

const folder = scratchFolder();
const { daemon, browser, tokenFile, open } = await startSuite();

/** Serves the daemon at /lab/relight/ on a Unix socket, and returns the socket's path. */
async function startNginx(t) {
	const socket = join(folder, "nginx.sock");
	const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
		(use) => `${use}_temp_path ${folder};`,
	);
	const site = `server { listen unix:${socket}; location /lab/relight/ { proxy_pass ${daemon.url}; } }`;
	writeFileSync(
		join(folder, "nginx.conf"),
		`daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${temporary.join("")} ${site} }`,
	);
	const nginx = spawn(findProgram(["nginx"], "/usr/sbin") ?? "nginx", [
		"-p",
		folder,
		"-c",
		"nginx.conf",
		"-e",
		"stderr",
	]);
	t.after(() => nginx.kill() && once(nginx, "close"));
	await until(() => existsSync(socket));
	return socket;
}

test("the token is taken from the link, leaves the address bar, and outlives a reload", async (t) => {
	const page = await open(t);
	assert.ok(!page.url().includes(TOKEN));
	await page.reload();
	await settled(page);
	assert.ok(page.asked.every((query) => !query.has("token")));
});

test("a missing or wrong token is asked for, and the link's view survives", async (t) => {
	const page = await openPage(t, browser, `${daemon.url}#scene=ellipsoid&metallic=1`);
	for (const attempt of ["wrong ✓", ` ${TOKEN} `]) {
		await page.getByRole("dialog", { name: "This server needs a token" }).waitFor();
		await until(async () => (await control(page, "Token").inputValue()) === "");
		await control(page, "Token").fill(attempt);
		await page.keyboard.press("Enter");
	}
	assert.equal((await settled(page)).get("metallic"), "1");
});

test("the link with the token can be pasted over the question", async (t) => {
	const page = await openPage(t, browser, daemon.url);
	await page.getByRole("dialog").waitFor();
	await page.goto(`${daemon.url}#token=${TOKEN}`);
	await settled(page);
	assert.equal(await page.getByRole("dialog").count(), 0);
});

test("an old link in a second tab signs nobody out", async (t) => {
	const page = await open(t);
	const second = await page.context().newPage();
	await second.goto(`${daemon.url}#token=expired&scene=ellipsoid`);
	await settled(second);
	await page.reload();
	await settled(page);
});

test("a token with a plus sign works as a link", async (t) => {
	const token = `a+b/${TOKEN}=`;
	writeFileSync(join(folder, "base64"), token);
	const other = await startDaemon("--token-file", join(folder, "base64"));
	t.after(other.stop);
	await settled(await openPage(t, browser, `${other.url}#token=${token}`));
});

test("the page runs under a strict policy, with no WebGL", async (t) => {
	const policy = (await fetch(daemon.url)).headers.get("Content-Security-Policy");
	assert.match(policy, /default-src '(none|self)'/);
	assert.doesNotMatch(policy, /unsafe|\*/);
	const page = await open(t);
	assert.equal(
		await page.evaluate(() => document.createElement("canvas").getContext("webgl")),
		null,
	);
});

test("behind nginx at a sub-path, the page draws and its links stay there", async (t) => {
	const link = await startLink({ path: await startNginx(t) });
	t.after(link.stop);
	const base = `${link.url}lab/relight/`;
	const page = await open(t, "", { url: base });
	await drag(page, [200, 100], [60, 20]);
	assert.ok(await showsExactly(page, daemon, await settled(page)));
	for (const [name, start] of [
		["Copy link", `${base}#scene=`],
		["Copy as curl", `'${base}v1/render?`],
	]) {
		await button(page, name).click();
		await until(async () =>
			(await page.evaluate(() => navigator.clipboard.readText())).includes(start),
		);
	}
});

test("after a restart the page reconnects, and shows what was changed meanwhile", async (t) => {
	const first = await startDaemon("--token-file", tokenFile);
	const link = await startLink(first.address);
	t.after(() => Promise.all([link.stop(), first.stop()]));
	const page = await open(t, "", { url: link.url });
	link.target = { path: join(folder, "nobody.sock") };
	await first.stop();
	await notice(page, "Reconnecting").waitFor();
	await control(page, "Metallic").press("End");
	link.target = daemon.address;
	const query = await settled(page);
	assert.equal(query.get("metallic"), "1");
	assert.ok(await showsExactly(page, daemon, query));
	await notice(page).waitFor({ state: "detached" });
});

test("frames that hang in a dropped tunnel do not hold up the picture once it is back", async (t) => {
	const page = await open(t);
	let dropped = true;
	await page.route("**/v1/**", (route) => {
		if (!dropped) return route.continue();
		if (!route.request().url().includes("render")) return route.abort();
	});
	await control(page, "Metallic").press("End");
	await notice(page, "Reconnecting").waitFor();
	dropped = false;
	assert.equal((await settled(page)).get("metallic"), "1");
});
