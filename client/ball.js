// The ball, on which the selected light is seen and dragged.
import { orbit } from "./camera.js";
import { byId, onDrag } from "./dom.js";
import { aim, selected, setAim, turnLight } from "./lights.js";
import { angles, axes, blend, dot } from "./vectors.js";
import { onChange } from "./view.js";

// The ball's face is the half of the sky on the viewer's side; the ring round it leads behind the
// scene. This is the face's share of the radius, as in the style sheet.
const FACE = 0.7;
const QUARTER = Math.PI / 2;

const ball = byId("ball");
let lastX = 0;

onDrag(ball, (event) => {
	const { left, top, width } = ball.getBoundingClientRect();
	const dx = event.type === "pointermove" ? event.x - lastX : 0;
	lastX = event.x;
	// A map only turns, and from where it is: by half a turn across the face.
	if (selected() === "map") return turnLight((dx * Math.PI) / (FACE * width));
	const [x, y] = [(2 * (event.x - left)) / width - 1, 1 - (2 * (event.y - top)) / width];
	const radius = Math.hypot(x, y) || 1e-6;
	const quarters = radius < FACE ? radius / FACE : Math.min(1.95, 1 + (radius - FACE) / (1 - FACE));
	const side = Math.sin(quarters * QUARTER) / radius;
	const [yaw, pitch] = angles(
		blend(axes(orbit()), [x * side, y * side, Math.cos(quarters * QUARTER)]),
	);
	if (!Number.isNaN(yaw)) setAim({ yaw, pitch });
});

onChange(() => {
	const light = axes(aim())[2];
	const [x, y, z] = axes(orbit()).map((axis) => dot(axis, light));
	const side = Math.hypot(x, y) || 1e-6;
	const quarters = Math.atan2(side, z) / QUARTER;
	const radius = quarters < 1 ? quarters * FACE : FACE + (quarters - 1) * (1 - FACE);
	const mark = { x: (x * radius) / side, y: (-y * radius) / side, z };
	for (const [name, value] of Object.entries(mark))
		ball.style.setProperty(`--${name}`, `${value || 0}`);
});
