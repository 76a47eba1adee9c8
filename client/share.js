// Copying links and saving pictures.
import { renderPath, request, token } from "./api.js";
import { byId, element } from "./dom.js";
import { isMapAlone } from "./lights.js";
import { report, say } from "./notices.js";
import { showingProgress } from "./progress.js";
import { fullSize, sideLimit, sized } from "./stage.js";
import { round, wrap } from "./vectors.js";
import { link, number, ownLight, query, text } from "./view.js";

const LARGE_SIDE = 3840;
const SWEEP_FRAMES = 60;
const FILM_SIDE = 720;

/** @param {string} what @param {string} words */
async function copy(what, words) {
	try {
		await navigator.clipboard.writeText(words);
		say("copy", `${what} copied.`, "done");
	} catch {
		// Pages that come over plain HTTP from another machine have no clipboard.
		prompt(what, words);
	}
}

/** A checkpoint is named after its run. A dot in a folder's name starts no extension. */
export function sceneName(id = text("scene")) {
	const path = id
		.replace(/(\.compressed)?\.(ply|splat|spz|sog|glb|gltf)$/i, "")
		.replace(/\/(point_cloud\/iteration|ply\/point_cloud)_(\d+)(\/point_cloud)?$/, "-$2");
	return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * The shape on screen, with this longer side.
 * @param {number} side
 */
const withLongerSide = (side) =>
	fullSize().map((each) => Math.max(1, Math.round((each * side) / Math.max(...fullSize()))));

/**
 * @param {string} suffix
 * @param {number[]} size
 * @param {import("./view.js").Changes} [changes]
 */
async function save(suffix, size, changes) {
	const download = `${sceneName()}${suffix}.png`;
	say(download, `Rendering ${download}…`);
	try {
		const reply = await showingProgress(request(renderPath(sized(query(changes), size))));
		const href = URL.createObjectURL(await reply.blob());
		element("a", { href, download }).click();
		setTimeout(() => URL.revokeObjectURL(href), 60_000);
		say(download, `Saved ${download}.`, "done");
	} catch (error) {
		report(download, error);
	}
}

/**
 * An animated PNG.
 * @param {string} suffix
 * @param {import("./view.js").Changes} changes
 */
export const saveFilm = (suffix, changes) =>
	save(suffix, withLongerSide(Math.min(FILM_SIDE, Math.max(...fullSize()))), changes);

byId("copy-link").onclick = () => copy("Link", link());
byId("copy-curl").onclick = () => {
	const url = new URL(renderPath(sized(query(), fullSize())), location.href).href;
	const header = token() ? ' -H "Authorization: Bearer $RELIGHTD_TOKEN"' : "";
	copy("Command", `curl -f${header} -o frame.png '${url.replaceAll("'", "%27")}'`);
};
byId("save").onclick = () => save("", fullSize());
byId("save-4k").onclick = () =>
	save("-4k", withLongerSide(Math.floor(Math.min(LARGE_SIDE, sideLimit()))));
byId("save-clear").onclick = () => save("-transparent", fullSize(), { background: "transparent" });
byId("save-sweep").onclick = () => {
	// Under a map alone, naming the main light's place would switch it on.
	const name = isMapAlone() ? "env_rotation" : "azimuth";
	const start = round(wrap(number(name)));
	saveFilm("-sweep", {
		...ownLight(),
		[name]: `${start}..${round(start + 2 * Math.PI)}`,
		frames: SWEEP_FRAMES,
		mode: text("mode").replace("captured", "combined"),
	});
};
