// Adding lamps, and placing and moving them on the picture.
import { fromUpright, orbit } from "./camera.js";
import { byId } from "./dom.js";
import {
	addLamp,
	changeLamp,
	colorOf,
	lamps,
	nameOf,
	select,
	selected,
	selectedLamp,
} from "./lights.js";
import { report, say } from "./notices.js";
import { projection, surfaceAt } from "./projection.js";
import { stage } from "./stage.js";
import { rounded, subject } from "./subject.js";
import { handle, onGrab, putHandle, tool, useTool } from "./tools.js";
import { add, axes, blend, round, wrap } from "./vectors.js";
import { onChange, view } from "./view.js";

/** What a new lamp gives to the point that it shines at. */
const IRRADIANCE = 2;
/** A placed lamp's distance from its surface, and a new panel's side, in the subject's radii. */
const STAND_OFF = 0.5;
const PANEL_SIDE = 0.4;
/** A press that moves further than this is a drag. */
const CLICK_PIXELS = 4;

const adder = /** @type {HTMLSelectElement} */ (byId("add-light"));
/** @type {HTMLElement[]} */
const handles = [];
let pressed = { x: 0, y: 0 };

/**
 * @param {string} type
 * @param {number[]} point
 * @param {number[]} way a unit vector to the lamp
 * @param {number} distance
 */
const shiningAt = (type, point, way, distance) => ({
	position: rounded(add(point, way, distance)),
	...(type !== "point" && { target: rounded(point), direction: undefined }),
	intensity: +(IRRADIANCE * distance ** 2).toPrecision(3),
});

/**
 * Each new one stands on another side of the viewer.
 * @param {string} type
 */
function addLight(type) {
	const { centre, radius } = subject();
	const from = { yaw: wrap(orbit().yaw + 0.9 + 2.4 * lamps().length), pitch: 0.5 };
	if (type === "directional")
		return addLamp({
			type,
			azimuth: round(from.yaw),
			elevation: from.pitch,
			intensity: IRRADIANCE,
		});
	addLamp({
		type,
		...shiningAt(type, centre, fromUpright(axes(from)[2]), radius),
		...(type === "area" && { size: round(PANEL_SIDE * radius, radius) }),
	});
	useTool("place");
}

/**
 * The lamp stands on the way to the eye, the one way that is known to be clear.
 * @param {MouseEvent} event
 */
async function placeAt(event) {
	const point = await surfaceAt(event);
	if (!point) return void say("place", "Nothing is there. Click on the scene itself.", "done");
	if (tool !== "place") return;
	const toEye = add(projection().eye, point, -1);
	const depth = Math.hypot(...toEye);
	const distance = Math.min(STAND_OFF * subject().radius, depth / 2);
	const way = toEye.map((value) => value / depth);
	changeLamp(shiningAt(selectedLamp().type, point, way, distance));
	useTool("");
}

/**
 * Across the view, so that it stays under the pointer.
 * @param {number} dx
 * @param {number} dy
 */
function moveSelected(dx, dy) {
	const { place, ways } = projection();
	const { position } = selectedLamp();
	const nudge = subject().radius / 100;
	const pixels = [0, 1].map((i) => place(add(position, ways[i], nudge))[i] - place(position)[i]);
	const moved = add(position, blend(ways, [dx / pixels[0], dy / pixels[1], 0]), nudge);
	if (moved.every(Number.isFinite)) changeLamp({ position: rounded(moved) });
}

/** @param {number} index */
function lampHandle(index) {
	const node = handle("", moveSelected);
	node.classList.add("lamp");
	return onGrab(node, () => select(index));
}

adder.onchange = () => {
	if (adder.value && view.scene) addLight(adder.value);
	adder.value = "";
};
stage.addEventListener("pointerdown", (event) => {
	pressed = event;
});
stage.addEventListener("click", (event) => {
	if (tool === "place" && Math.hypot(event.x - pressed.x, event.y - pressed.y) <= CLICK_PIXELS)
		placeAt(event).catch((error) => report("place", error));
});

onChange(() => {
	if (tool === "place" && !selectedLamp().position) return useTool("");
	stage.classList.toggle("placing", tool === "place");
	const shown = view.scene && (!tool || tool === "place") ? lamps() : [];
	while (handles.length < shown.length) handles.push(lampHandle(handles.length));
	for (const [index, node] of handles.entries()) {
		const lamp = shown[index];
		putHandle(node, Array.isArray(lamp?.position) ? projection().place(lamp.position) : undefined);
		if (!lamp) continue;
		node.title = `Move ${nameOf(lamp, index)}`;
		node.ariaLabel = node.title;
		node.classList.toggle("selected", index === selected());
		node.style.setProperty("--color", colorOf(lamp.color));
	}
});
