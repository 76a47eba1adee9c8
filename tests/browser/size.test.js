import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { test } from "node:test";

const folder = new URL("../../client/", import.meta.url);

test("the whole client is at most 60 KB", () => {
	const sizes = readdirSync(folder).map((name) => statSync(new URL(name, folder)).size);
	const total = sizes.reduce((sum, size) => sum + size);
	assert.ok(total <= 60_000, `${total} bytes`);
});
