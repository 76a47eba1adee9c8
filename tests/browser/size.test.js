import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { startDaemon } from "./daemon.js";

test("the whole client is at most 50 KB as it is sent, each file gzipped", async (t) => {
	const daemon = await startDaemon("--no-auth");
	t.after(daemon.stop);
	let total = 0;
	for (const name of readdirSync(new URL("../../client/", import.meta.url))) {
		const { headers } = await fetch(daemon.url + name);
		assert.equal(headers.get("Content-Encoding"), "gzip", name);
		total += Number(headers.get("Content-Length"));
	}
	t.diagnostic(`${total} bytes`);
	assert.ok(total > 0 && total <= 50_000, `${total} bytes`);
});
