// Saving a view as its upload's default.
import { idPath, put, request } from "./api.js";
import { catalog, look } from "./catalog.js";
import { byId } from "./dom.js";
import { report, say } from "./notices.js";
import { isOwn } from "./uploads.js";
import { numbersOf } from "./vectors.js";
import { anyGiven, onChange, parseSwitch, query, rivalsOf, text, view } from "./view.js";

/**
 * A value of a query as a JSON body has it.
 * @param {string} name
 * @param {string} value
 */
function typed(name, value) {
	const { type } = view.schemas[name];
	if (value.startsWith("[")) return JSON.parse(value);
	if (type === "boolean") return parseSwitch(value);
	const numbers = numbersOf(value);
	if (type === "string" || numbers.some(Number.isNaN)) return value;
	return type.includes("array") ? numbers : numbers[0];
}

/** What is given, and what still holds of the default before it. */
function wholeView() {
	const held = (view.scene?.view?.parameters ?? []).filter((name) => !anyGiven(...rivalsOf(name)));
	const pairs = query({
		...Object.fromEntries(held.map((name) => [name, text(name)])),
		scene: null,
	});
	return Object.fromEntries([...pairs].map(([name, value]) => [name, typed(name, value)]));
}

/** @param {(path: string) => Promise<unknown>} change @param {string} words */
async function changeDefault(change, words) {
	const id = `${text("scene").replace(/\.[^.]*$/, "")}.view.json`;
	const name = view.scene?.view?.name;
	try {
		await change(`v1/scenes/${idPath(name ? `${catalog.uploads}/${name}` : id)}`);
		say("default", words, "done");
		look();
	} catch (error) {
		report("default", error);
	}
}

byId("save-default").onclick = () =>
	changeDefault(
		(path) => put(path, new Blob([JSON.stringify(wholeView())]), true),
		"The scene now opens like this.",
	);
byId("forget-default").onclick = () =>
	changeDefault((path) => request(path, undefined, "DELETE"), "The default view is forgotten.");

onChange(() => {
	byId("default").hidden = !view.scene || !isOwn(text("scene"));
	byId("forget-default").hidden = !view.scene?.view;
});
