// Moving the camera by mouse, touch and keyboard.
import { eyeOf, lookAt, orbit, setOrbit, toWorld } from "./camera.js";
import { arrowOf, byId, onDrag } from "./dom.js";
import { report, say } from "./notices.js";
import { surfaceAt } from "./projection.js";
import { stage } from "./stage.js";
import { add, clamp } from "./vectors.js";
import { number } from "./view.js";

const TURN_PER_PIXEL = 0.006;
const KEY_PIXELS = 15;
const PIVOT_MS = 250;
/** Gestures take a wider lens for a pinhole with this field of view. */
const FOV_LIMIT = 2.5;

/** @type {Map<number, PointerEvent>} */
const pointers = new Map();

/**
 * In CSS pixels.
 * @param {number} fov
 */
const focalLength = (fov) => stage.clientHeight / 2 / Math.tan(Math.min(fov, FOV_LIMIT) / 2);

/** @param {number} dx @param {number} dy */
function turn(dx, dy) {
	const from = orbit();
	// The scene follows the pointer, however the camera is rolled.
	const [sine, cosine] = [Math.sin(from.roll), Math.cos(from.roll)];
	setOrbit({
		...from,
		yaw: from.yaw - (dx * cosine + dy * sine) * TURN_PER_PIXEL,
		pitch: from.pitch + (dy * cosine - dx * sine) * TURN_PER_PIXEL,
	});
}

/** @param {number} dx @param {number} dy */
function slide(dx, dy, zoom = 1) {
	const from = orbit();
	const target = add(
		from.target,
		toWorld(from, [-dx, dy, 0]),
		from.distance / focalLength(from.fov),
	);
	const near = number("near");
	setOrbit({ ...from, target, distance: clamp(from.distance / zoom, near, near * 1e6) });
}

/** @param {PointerEvent} a @param {PointerEvent} b */
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) || 1;

/** @param {PointerEvent} event */
function drag(event) {
	const last = (event.type === "pointermove" && pointers.get(event.pointerId)) || event;
	pointers.set(event.pointerId, event);
	const [dx, dy] = [event.x - last.x, event.y - last.y];
	const other = [...pointers.values()].find((pointer) => pointer !== event);
	if (!dx && !dy) return;
	byId("invitation").hidden = true;
	if (other) slide(dx / 2, dy / 2, apart(event, other) / apart(last, other));
	else (event.buttons > 1 || event.shiftKey ? slide : turn)(dx, dy);
}

/**
 * Turns to the surface under the pointer.
 * @param {MouseEvent} event
 */
async function pivot(event) {
	const from = orbit();
	const point = await surfaceAt(event);
	if (!point) return say("pivot", "Nothing is there to pivot on.", "done");
	const eye = eyeOf(from);
	const way = add(point, from.target, -1);
	const start = performance.now();
	for (let share = 0; share < 1; ) {
		await new Promise(requestAnimationFrame);
		share = Math.min(1, (performance.now() - start) / PIVOT_MS);
		setOrbit(lookAt(eye, add(from.target, way, share * (2 - share)), from));
	}
}

/** @param {KeyboardEvent} event */
function press(event) {
	const { key } = event;
	const [dx, dy] = arrowOf(event);
	const zoom = +(key === "+" || key === "=") - +(key === "-");
	const elsewhere = event.target !== stage && event.target !== document.body;
	if (elsewhere || event.ctrlKey || event.metaKey || event.altKey || !(dx || dy || zoom)) return;
	event.preventDefault();
	if (zoom) slide(0, 0, 1.1 ** zoom);
	else (event.shiftKey ? slide : turn)(dx * KEY_PIXELS, dy * KEY_PIXELS);
}

onDrag(stage, drag);
stage.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
stage.addEventListener("contextmenu", (event) => event.preventDefault());
stage.addEventListener("dblclick", (event) =>
	pivot(event).catch((error) => report("pivot", error)),
);
stage.addEventListener("wheel", (event) => {
	event.preventDefault();
	// A touchpad's pinch arrives as a slow wheel with Ctrl held.
	slide(0, 0, Math.exp(-clamp(event.deltaY * (event.ctrlKey ? 0.01 : 0.0015), -0.3, 0.3)));
});
addEventListener("keydown", press);
