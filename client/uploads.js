// Uploading files, and removing them.
import { idPath, put, request, statusOf } from "./api.js";
import { catalog, look } from "./catalog.js";
import { byId, element } from "./dom.js";
import { ask, report, say } from "./notices.js";
import { objectScenes } from "./objects.js";
import { compared, compareWith } from "./stage.js";
import { open, set, text } from "./view.js";

const scenesOnShow = () => [text("scene"), compared()[1], ...objectScenes()];

/** @param {File} file @param {boolean} exists */
async function upload(file, exists = false) {
	const topic = `upload ${file.name}`;
	if (!catalog.uploads)
		return say(topic, "This server takes no uploads. Start it with --data DIR.", "error");
	const kind = /\.(hdr|exr)$/i.test(file.name) ? "environments" : "scenes";
	const id = `${catalog.uploads}/${file.name}`;
	const replace = exists || catalog[kind].includes(id);
	say(topic);
	if (replace && !(await ask("replace", `You have already uploaded ${file.name}.`))) return;
	const progress = element("progress", { value: 0, ariaLabel: "Upload" });
	const transfer = new AbortController();
	const cancel = element("button", { onclick: () => transfer.abort() }, "Cancel");
	const notice = say(topic, `Uploading ${file.name}`);
	// Unlike others it cannot be dismissed, or its button would go with it.
	if (notice) Object.assign(notice, { onclick: null }).append(progress, cancel);
	try {
		await put(`v1/${kind}/${idPath(id)}`, file, replace, {
			onProgress: (value) => Object.assign(progress, { value }),
			signal: transfer.signal,
		});
	} catch (error) {
		if (transfer.signal.aborted) return say(topic, `Cancelled ${file.name}.`, "done");
		// The file has appeared since the list was read.
		if (statusOf(error) === 412) await upload(file, true);
		else report(topic, error);
		return;
	}
	say(topic, `Uploaded ${file.name}.`, "done");
	if (kind === "environments") set({ env: id });
	else if (!id.endsWith(".view.json") && !scenesOnShow().includes(id)) open(id);
	look();
}

/** @param {string} id */
export const isOwn = (id) => Boolean(catalog.uploads) && id.startsWith(`${catalog.uploads}/`);

/**
 * Asks first. Resolves to whether it has gone.
 * @param {"scenes" | "environments"} kind
 * @param {string} id
 */
export async function removeUpload(kind, id) {
	if (!(await ask("remove", `${id} will be deleted from the server.`))) return false;
	try {
		await request(`v1/${kind}/${idPath(id)}`, undefined, "DELETE");
	} catch (error) {
		report(id, error);
		return false;
	}
	say(id, `Removed ${id}.`, "done");
	catalog[kind] = catalog[kind].filter((other) => other !== id);
	if (id === text("env")) set({ env: null });
	if (id === compared()[1]) compareWith(null);
	if (id === text("scene")) open(catalog.scenes[0]);
	return true;
}

let queue = Promise.resolve();

/** @param {FileList | null | undefined} files */
function enqueue(files) {
	for (const file of files ?? []) queue = queue.then(async () => void (await upload(file)));
}

const chooser = /** @type {HTMLInputElement} */ (byId("file"));
byId("upload").onclick = () => chooser.click();
chooser.onchange = () => {
	enqueue(chooser.files);
	chooser.value = "";
};

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
	addEventListener(type, (event) => {
		if (!event.dataTransfer?.types.includes("Files")) return;
		event.preventDefault();
		byId("drop").hidden = type !== "dragover";
		if (type === "drop") enqueue(event.dataTransfer.files);
	});
