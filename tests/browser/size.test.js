import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

const folder = new URL("../../client/", import.meta.url);

test("the whole client is at most 50 KB as it is sent, each file gzipped", () => {
	const files = readdirSync(folder).map((name) => readFileSync(new URL(name, folder)));
	const total = files.reduce((sum, file) => sum + gzipSync(file, { level: 9 }).length, 0);
	assert.ok(total <= 50_000, `${total} bytes`);
});
