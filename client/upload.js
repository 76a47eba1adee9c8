// Uploading a dropped or chosen file.
import { idPath, put, statusOf } from "./api.js";
import { catalog, look } from "./catalog.js";
import { byId, element } from "./dom.js";
import { ask, report, say } from "./notices.js";
import { compared } from "./stage.js";
import { open, set, text } from "./view.js";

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
	say(topic, `Uploading ${file.name}`)?.append(progress);
	try {
		await put(`v1/${kind}/${idPath(id)}`, file, replace, (share) => {
			progress.value = share;
		});
	} catch (error) {
		// The file has appeared since the list was read.
		if (statusOf(error) === 412) await upload(file, true);
		else report(topic, error);
		return;
	}
	say(topic, `Uploaded ${file.name}.`, "done");
	if (kind === "environments") set({ env: id });
	else if (id !== text("scene") && id !== compared()[1]) open(id);
	look();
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
