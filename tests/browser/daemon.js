// The real daemon, and requests made of it beside the page.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { scratchFolder } from "./fixtures.js";

export const TOKEN = "0123456789abcdef0123456789abcdef";

/** For `--token-file`. It gives TOKEN to the user `lab`. */
export function makeTokenFile() {
	const path = join(scratchFolder(), "tokens");
	writeFileSync(path, `lab ${TOKEN}\n`, { mode: 0o600 });
	return path;
}

export async function startDaemon(...args) {
	const program = resolve(process.env.RELIGHTD ?? "build/relightd");
	const child = spawn(program, ["serve", "--listen", "127.0.0.1:0", ...args]);
	process.once("exit", () => child.kill());
	let log = "";
	child.stderr.on("data", (text) => {
		log = (log + text).slice(-20_000);
	});
	const closed = once(child, "close");
	const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed]);
	const url = `${line}`.match(/^listening on (\S+)/)?.[1];
	assert.ok(url, `the daemon did not start:\n${log}`);
	return {
		url,
		address: { host: "127.0.0.1", port: Number(new URL(url).port) },
		// A sanitizer's findings show in the exit status.
		async stop() {
			child.kill();
			assert.equal((await closed)[0], 0, log);
		},
	};
}

export const ask = (daemon, path, options = {}) =>
	fetch(daemon.url + path, { ...options, headers: { Authorization: `Bearer ${TOKEN}` } });

export const upload = (daemon, name, body) =>
	ask(daemon, `v1/scenes/uploads/lab/${name}`, { method: "PUT", body });

/** The file of a frame. `query` is as for URLSearchParams. */
export async function rendered(daemon, query) {
	const reply = await ask(daemon, `v1/render?${new URLSearchParams(query)}`);
	const file = Buffer.from(await reply.arrayBuffer());
	assert.ok(reply.ok, `${file.subarray(0, 500)}`);
	return file;
}

/** Of a mode that has one number to a pixel. */
export async function valuesOf(daemon, query, mode) {
	const given = { ...Object.fromEntries(query), mode, format: "npy" };
	const file = await rendered(daemon, given);
	return new Float32Array(Uint8Array.from(file.subarray(-4 * given.width * given.height)).buffer);
}
