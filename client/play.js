// What plays: the circling light, time and the presets.
import { flip } from "./camera.js";
import { byId, isPressed, setPressed } from "./dom.js";
import { aim, turnLight } from "./lights.js";
import { round } from "./vectors.js";
import { number, onChange, open, set, text, view } from "./view.js";

const TURN_MS = 8000;

/** @type {Record<string, {place: () => number, advance: (turns: number) => void}>} */
const MOTIONS = {
	light: { place: () => aim().yaw, advance: (turns) => turnLight(turns * 2 * Math.PI) },
	time: {
		place: () => number("time"),
		advance: (turns) => set({ time: round((number("time") + turns) % 1 || 0) }),
	},
};

/** @type {Record<string, {set: import("./view.js").Changes, play?: string, look: string}>} */
const PRESETS = {
	light: {
		set: {},
		play: "light",
		look: "The highlight slides over the surface and the shaded side follows. Drag the ball to take over.",
	},
	metal: {
		set: { metallic: 1, roughness: 0.35, intensity: 6 },
		look: "The diffuse glow is gone, and the highlight takes the surface's colour. Try the roughness.",
	},
	normals: {
		set: { time: 0.2, wrong_normals: true },
		play: "time",
		look: "Normals now stretch with the shape, so the highlight strays from where it belongs.",
	},
};

/** @type {Set<string>} */
const playing = new Set();

/**
 * Stops when the user takes the parameter in hand.
 * @param {string} name
 */
async function play(name) {
	if (playing.has(name)) return;
	playing.add(name);
	const button = byId(`play-${name}`);
	setPressed(button, true);
	const { place, advance } = MOTIONS[name];
	let [last, written] = [performance.now(), place()];
	let isLit = false;
	while (isPressed(button) && Object.is(place(), written)) {
		// Moving the light would relight what the user has just asked to see as captured.
		if (name === "light" && isLit && text("mode") === "captured") break;
		isLit = true;
		const now = performance.now();
		advance(Math.min(now - last, 200) / TURN_MS);
		[last, written] = [now, place()];
		await new Promise(requestAnimationFrame);
	}
	stop(name);
	playing.delete(name);
}

/** @param {string} name */
const stop = (name) => setPressed(byId(`play-${name}`), false);

for (const name in MOTIONS)
	byId(`play-${name}`).onclick = () => (playing.has(name) ? stop : play)(name);

for (const [id, preset] of Object.entries(PRESETS))
	byId(`preset-${id}`).onclick = async () => {
		open("ellipsoid", preset.set);
		byId("look").textContent = preset.look;
		await new Promise(requestAnimationFrame);
		if (preset.play) play(preset.play);
	};

byId("flip").onclick = flip;
byId("reset").onclick = () => {
	open(text("scene"));
	byId("look").textContent = "";
};
onChange(() => {
	byId("presets").hidden = view.scene?.id !== "ellipsoid";
});
