// The tool that adds objects, and drags, turns and sizes them on the ground.
import { idPath, json } from "./api.js";
import { fromUpright, toUpright } from "./camera.js";
import { byId, element, removable, setChildren, setPressed, setText } from "./dom.js";
import { floor, freeSpot } from "./floor.js";
import { report, say } from "./notices.js";
import { addObject, changeObject, described, objects, removeObjects, stanceOf } from "./objects.js";
import { pick } from "./picker.js";
import { sceneName } from "./share.js";
import { stage } from "./stage.js";
import { rounded, subject } from "./subject.js";
import {
	handle,
	hideHandles,
	onGrab,
	pathThrough,
	putHandle,
	tool,
	unprepared,
	useTool,
} from "./tools.js";
import { add, angles, axes, clamp, round, wrap } from "./vectors.js";
import { changed, onChange, view } from "./view.js";

/** A new object's radius, as a share of the stage's shorter side. */
const NEW_SIZE = 0.2;
/** In pixels: the handles keep this far apart however small the object is. */
const LEAST_REACH = 44;
const RING_PIECES = 48;

let chosen = 0;
let isDragging = false;
/** Where the pointer holds the ring, which it need not keep to. @type {number[] | null} */
let grip = null;

/** @param {number} index */
function select(index) {
	chosen = index;
	changed();
}

/** @param {string} id */
const radiusOf = (id) => subject(described.get(id) ?? null).radius;

/** @param {number} scale */
function validScale(scale) {
	const { minimum, maximum } = view.schemas.objects.items.properties.scale;
	return +clamp(scale, minimum, maximum).toPrecision(4);
}

/**
 * It shows the viewer the side that its own first view does.
 * @param {string} id
 */
async function addScene(id) {
	const main = view.scene?.id;
	say("objects", `Loading ${id}…`);
	described.set(id, await json(`scenes/${idPath(id)}`));
	const position = await freeSpot();
	say("objects");
	if (view.scene?.id !== main) return;
	const { eye, pixelAt } = floor();
	const pixels = NEW_SIZE * Math.min(stage.clientWidth, stage.clientHeight);
	chosen = objects().length;
	addObject({
		scene: id,
		position: rounded(position),
		yaw: round(angles(toUpright(add(eye, position, -1)))[0]),
		scale: validScale((pixels * Math.hypot(...pixelAt(position))) / radiusOf(id)),
	});
	useTool("objects");
}

const chooseScene = () =>
	pick("scenes", "", (id) => addScene(id).catch((error) => report("objects", error)), "an object");

/** Where the selected object's handles are. */
function layout() {
	const object = objects()[chosen];
	const { place, pixelAt } = floor();
	const { position, yaw, scale } = stanceOf(object);
	const pixel = Math.hypot(...pixelAt(position));
	const reach = Math.max(LEAST_REACH, (0.7 * scale * radiusOf(object.scene)) / pixel);
	const onRing = (turn = 0) =>
		add(position, fromUpright(axes({ yaw: yaw + turn, pitch: 0 })[0]), reach * pixel);
	return { position, scale, onRing, place, height: 2 * reach };
}

/** @param {number} dx @param {number} dy */
function move(dx, dy) {
	const position = floor().slide(layout().position, dx, dy);
	if (position.every(Number.isFinite)) changeObject(chosen, { position: rounded(position) });
}

/** @param {number} dx @param {number} dy */
function turn(dx, dy) {
	const { position, onRing } = layout();
	const held = floor().slide(grip ?? onRing(), dx, dy);
	const [side] = angles(toUpright(add(held, position, -1)));
	if (Number.isNaN(side)) return;
	if (isDragging) grip = held;
	changeObject(chosen, { yaw: round(wrap(side - Math.PI / 2)) });
}

/** @param {number} _ @param {number} dy */
function resize(_, dy) {
	const { scale, height } = layout();
	changeObject(chosen, { scale: validScale(scale * Math.max(1 - dy / height, 0.1)) });
}

/** @param {boolean} isHeld */
function hold(isHeld) {
	[isDragging, grip] = [isHeld, null];
	changed();
}

/** @param {string} label @param {(dx: number, dy: number) => void} follow */
function objectHandle(label, follow, sign = "") {
	const node = handle(label, follow);
	node.textContent = sign;
	node.addEventListener("pointerdown", () => hold(true));
	for (const type of ["pointerup", "pointercancel"]) node.addEventListener(type, () => hold(false));
	return node;
}

/** @type {HTMLElement[]} */
const movers = [];
const turner = objectHandle("Turn object", turn, "↻");
const sizer = objectHandle("Size object", resize, "↕\uFE0E");

/** @param {number} index */
const mover = (index) =>
	onGrab(objectHandle(`Move object ${index + 1}`, move), () => select(index));

/** @param {string} id @param {number} index */
function chip(id, index) {
	const name = element("button", { title: id, onclick: () => select(index) }, sceneName(id));
	return removable(name, `object ${index + 1}`, () => removeObjects((_, i) => i === index));
}

/** @param {import("./objects.js").Placed[]} all */
function showChips(all) {
	const ids = all.map(({ scene }) => `${scene}`);
	setChildren(byId("objects"), ids, chip);
	for (const [i, pair] of [...byId("objects").children].entries())
		setPressed(pair.children[0], i === chosen);
	byId("add-object").hidden = all.length >= view.schemas.objects?.maxItems;
	setText(byId("objects-hint"), all.length === 1 ? "Drag to move, turn or size it." : "");
}

/** @param {import("./objects.js").Placed[]} all */
function showHandles(all) {
	while (movers.length < all.length) movers.push(mover(movers.length));
	for (const [i, node] of movers.entries())
		putHandle(node, all[i] && floor().place(stanceOf(all[i]).position));
	const hasRing = movers[chosen]?.hidden === false;
	byId("ring").toggleAttribute("hidden", !hasRing);
	if (!hasRing) return hideHandles([turner, sizer]);
	const { position, onRing, place, height } = layout();
	const [x, y] = place(position);
	// A tall object's handle stays in reach.
	const top = [x, Math.max(y - height, LEAST_REACH / 2)];
	const ring = Array.from({ length: RING_PIECES + 1 }, (_, i) =>
		place(onRing((2 * Math.PI * i) / RING_PIECES)),
	);
	byId("ring").setAttribute("d", pathThrough(ring) + pathThrough([ring[0], [x, y], top]));
	putHandle(turner, ring[0]);
	putHandle(sizer, top);
}

byId("add-object").onclick = chooseScene;
byId("use-objects").addEventListener("click", () => {
	if (tool === "objects" && !objects().length) chooseScene();
});

onChange(() => {
	const isInUse = tool === "objects" && view.scene;
	const all = isInUse ? objects() : [];
	if (!all.length) isDragging = false;
	if (isInUse) {
		chosen = clamp(chosen, 0, all.length - 1);
		view.preview = isDragging ? unprepared() : {};
		showChips(all);
	}
	showHandles(all);
}, "first");
