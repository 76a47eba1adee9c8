import assert from "node:assert/strict";
import { test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import { startDaemon } from "./daemon.js";

test("the API's description is valid OpenAPI 3.1, and its references resolve", async () => {
	const daemon = await startDaemon();
	const document = await (await fetch(`${daemon.url}v1/openapi.json`)).json();
	await daemon.stop();

	const validator = new Validator();
	const { valid, errors } = await validator.validate(document);
	assert.ok(valid, JSON.stringify(errors));
	assert.equal(validator.version, "3.1");
	assert.doesNotThrow(() => validator.resolveRefs());
});
