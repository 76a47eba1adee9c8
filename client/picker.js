// The dialog that picks a scene or a map, with search, folders and small pictures.
import { renderPath, request } from "./api.js";
import { catalog } from "./catalog.js";
import { byId, element, setText } from "./dom.js";
import { wordsOf } from "./notices.js";
import { isOwn, removeUpload } from "./uploads.js";
import { isCapture, onChange, text } from "./view.js";

/** @typedef {"scenes" | "environments"} Kind */

/** With more to list, folders start closed. */
const FEW = 24;
const SIZE = { width: "160", height: "100" };
/** Frames that need no preparation. */
const PICTURES = {
	scenes: (/** @type {string} */ scene) => ({
		scene,
		mode: scene === "ellipsoid" ? "combined" : "captured",
		ground: "false",
	}),
	environments: (/** @type {string} */ env) => ({
		scene: "ellipsoid",
		env,
		background: "env",
		fov: "70deg",
		distance: "3.5",
		metallic: "1",
		base_color: "ffffff",
	}),
};

const dialog = /** @type {HTMLDialogElement} */ (byId("picker"));
const search = /** @type {HTMLInputElement} */ (byId("search"));
const tiles = byId("tiles");

/** @type {{kind: Kind, current: string, choose: (id: string) => void}} */
let asked;
/**
 * They are drawn anew each time the dialog opens, since files change.
 * @type {Map<string, HTMLImageElement>}
 */
const pictures = new Map();
/** In sight and not yet drawn. @type {Set<HTMLImageElement>} */
const wanted = new Set();
/** @type {AbortController | null} */
let drawing = null;
let shownIds = "";

/** @param {string} id */
const isOwnLight = (id) => asked.kind === "environments" && id === "captured";

/** One at a time, and only those in sight: each may make the server read a large file. */
async function drawWanted() {
	const [image] = wanted;
	if (drawing || !image || !dialog.open) return;
	drawing = new AbortController();
	const id = `${image.dataset.id}`;
	const picture = isOwnLight(id) ? PICTURES.scenes(text("scene")) : PICTURES[asked.kind](id);
	const query = new URLSearchParams({ ...picture, ...SIZE });
	try {
		const reply = await request(renderPath(query), drawing.signal);
		image.src = URL.createObjectURL(await reply.blob());
		image.onload = () => URL.revokeObjectURL(image.src);
	} catch (error) {
		image.title = wordsOf(error);
	}
	sight.unobserve(image);
	wanted.delete(image);
	drawing = null;
	drawWanted();
}

const sight = new IntersectionObserver((entries) => {
	for (const { target, isIntersecting } of entries)
		wanted[isIntersecting ? "add" : "delete"](/** @type {HTMLImageElement} */ (target));
	drawWanted();
});

/**
 * Text whose start is cut when it is too long, since runs differ at the end.
 * @param {string} words
 */
const tail = (words) => element("span", { className: "tail" }, element("bdi", {}, words));

/** @param {string} id */
function pictureOf(id) {
	const image = pictures.get(id) ?? element("img", { alt: "" });
	image.dataset.id = id;
	if (!pictures.has(id)) sight.observe(image);
	pictures.set(id, image);
	return image;
}

/** @param {string} id */
function tile(id) {
	const name = tail(id.slice(id.lastIndexOf("/") + 1));
	const button = element("button", { ariaLabel: id, title: id }, pictureOf(id), name);
	button.setAttribute("aria-current", `${id === asked.current}`);
	button.onclick = () => {
		dialog.close();
		asked.choose(id);
	};
	const remove = element("button", { className: "remove", ariaLabel: `Remove ${id}` }, "Remove");
	remove.onclick = async () => (await removeUpload(asked.kind, id)) && fill();
	return element("div", { className: "tile" }, button, isOwn(id) ? remove : "");
}

/** @param {string} id */
const folderOf = (id) => id.slice(0, id.lastIndexOf("/") + 1);

const allIds = () => [...(asked.kind === "scenes" ? catalog.starting : []), ...catalog[asked.kind]];

/** @param {string[]} opened the folders that stay open */
function fill(opened = []) {
	const words = search.value.toLowerCase().split(/\s+/);
	shownIds = JSON.stringify(allIds());
	const found = allIds()
		.filter((id) => !isOwnLight(id) || isCapture())
		.filter((id) => words.every((word) => id.toLowerCase().includes(word)));
	const folders = [...new Set(found.map(folderOf))].map((folder) => {
		const ids = found.filter((id) => folderOf(id) === folder);
		const grid = element("div", { className: "grid" }, ...ids.map(tile));
		if (!folder) return grid;
		const open = found.length <= FEW || Boolean(search.value) || ids.includes(asked.current);
		const summary = element("summary", {}, tail(folder), element("small", {}, `${ids.length}`));
		return element(
			"details",
			{ open: open || opened.includes(folder), title: folder },
			summary,
			grid,
		);
	});
	tiles.replaceChildren(...(found.length ? folders : [element("p", {}, "Nothing has that name.")]));
}

/** Files come and go while the picker is open. */
function refill() {
	if (!dialog.open || JSON.stringify(allIds()) === shownIds) return;
	fill([...tiles.querySelectorAll("details")].filter(({ open }) => open).map(({ title }) => title));
}

/**
 * @param {Kind} kind
 * @param {string} current
 * @param {(id: string) => void} choose
 */
export function pick(
	kind,
	current,
	choose,
	what = kind === "scenes" ? "a scene" : "an environment",
) {
	asked = { kind, current, choose };
	setText(byId("picker-title"), `Choose ${what}`);
	search.value = "";
	sight.disconnect();
	pictures.clear();
	wanted.clear();
	fill();
	dialog.showModal();
	tiles.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

search.oninput = () => fill();
search.addEventListener("keydown", (event) => {
	if (event.key !== "Enter") return;
	event.preventDefault();
	tiles.querySelector("button")?.click();
});
byId("close-picker").onclick = () => dialog.close();
dialog.onclose = () => drawing?.abort();

onChange(refill);
