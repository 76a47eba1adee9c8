// Tools that work on the picture, one at a time, and the handles that they show there.
import { arrowOf, byId, element, onDrag, setPressed } from "./dom.js";
import { stage } from "./stage.js";
import { changed, isLit, onChange, text, view } from "./view.js";

const KEY_PIXELS = 8;
const TOOLS = ["crop", "objects", "path", "place"];

/** One of TOOLS, or empty. */
export let tool = "";

/** @param {string} name */
export function useTool(name) {
	tool = name;
	view.preview = {};
	for (const each of TOOLS) {
		setPressed(byId(`use-${each}`), each === tool);
		byId(`tool-${each}`).hidden = each !== tool;
	}
	changed();
}

/**
 * A button over the picture that is moved by the pointer or the arrow keys.
 * @param {string} label
 * @param {(dx: number, dy: number) => void} move
 */
export function handle(label, move) {
	const node = element("button", { className: "handle", ariaLabel: label, title: label });
	let last = { x: 0, y: 0 };
	onDrag(node, (event) => {
		if (event.type === "pointermove") move(event.x - last.x, event.y - last.y);
		last = event;
	});
	node.onkeydown = (event) => {
		const [dx, dy] = arrowOf(event);
		if (dx || dy) move(dx * KEY_PIXELS, dy * KEY_PIXELS);
	};
	node.hidden = true;
	byId("marks").append(node);
	return node;
}

/**
 * @param {HTMLElement} node
 * @param {() => void} select called when the pointer or the focus takes it
 */
export function onGrab(node, select) {
	for (const type of ["pointerdown", "focus"]) node.addEventListener(type, select);
	return node;
}

/**
 * Hides it if it has no place.
 * @param {HTMLElement} node
 * @param {number[]} [place]
 */
export function putHandle(node, place) {
	node.hidden = !place?.every(Number.isFinite);
	if (place) node.style.translate = `${place[0]}px ${place[1]}px`;
}

/** @param {HTMLElement[]} nodes */
export function hideHandles(nodes) {
	for (const node of nodes) node.hidden = true;
}

/**
 * As an SVG path, with a gap where a place is NaN.
 * @param {number[][]} places
 */
export function pathThrough(places) {
	const isSeen = (/** @type {number} */ i) => places[i]?.every(Number.isFinite);
	return places
		.map((at, i) => (isSeen(i) ? (isSeen(i - 1) ? "L" : "M") + at.map((x) => x.toFixed(1)) : ""))
		.join("");
}

/**
 * A preview for while the scene's shape changes: each shape would have its light prepared anew.
 * @returns {import("./view.js").Changes}
 */
export function unprepared() {
	if (text("env") === "captured") return { mode: "captured", env: null, ground: false };
	return isLit() ? { shadows: false, ground: false } : {};
}

for (const name of TOOLS) {
	byId(`use-${name}`).onclick = () => useTool(tool === name ? "" : name);
	byId(`done-${name}`).onclick = () => useTool("");
}
addEventListener("keydown", ({ key }) => key === "Escape" && tool && useTool(""));
onChange(() => tool && !view.scene && useTool(""));
new ResizeObserver(() => view.scene && changed()).observe(stage);
