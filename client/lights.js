// The lights of the view: which there are, which is selected, and its controls.
import { fromUpright, toUpright } from "./camera.js";
import { fieldRow } from "./controls.js";
import { byId, element, setChildren, setPressed } from "./dom.js";
import { rounded, subject } from "./subject.js";
import { add, angles, axes, round, vectorOf, wrap } from "./vectors.js";
import {
	anySet,
	changed,
	isCapture,
	list,
	listChange,
	number,
	onChange,
	parseNumber,
	set,
	startsFromOwnLight,
	text,
	view,
} from "./view.js";

/** @typedef {Record<string, any>} Lamp One of the parameter `lights`. */
/** @typedef {"main" | "map" | number} Choice */

/** @type {Record<string, string>} */
const NAMES = { directional: "Sun", point: "Bulb", spot: "Spot", area: "Panel" };
/** Where a map with no known sun is held on the ball. */
const MAP_GRIP = { azimuth: -0.6, elevation: 0.5 };

/** @type {Choice | null} */
let chosen = null;

/** @returns {Lamp[]} */
export const lamps = () => list("lights");

/** @param {Lamp} lamp @param {number} index */
export const nameOf = (lamp, index) => `${NAMES[lamp.type] ?? "Light"} ${index + 1}`;

/**
 * As CSS has it.
 * @param {string} [color]
 */
export const colorOf = (color) => `#${`${color ?? "ffffff"}`.slice(-6)}`;

const mapId = () => (startsFromOwnLight() ? "captured" : text("env"));
const isMainOn = () => !startsFromOwnLight() && number("intensity") !== 0;
export const isMapAlone = () => Boolean(mapId()) && !isMainOn();

/**
 * Until the user chooses, it is what lights the scene.
 * @returns {Choice}
 */
export function selected() {
	if (chosen === "main" || (chosen === "map" && mapId())) return chosen;
	if (typeof chosen === "number" && lamps()[chosen]) return chosen;
	return isMapAlone() ? "map" : "main";
}

/** @param {Choice | null} choice */
export function select(choice) {
	chosen = choice;
	changed();
}

/**
 * Empty while the main light or the map is selected.
 * @returns {Lamp}
 */
export const selectedLamp = () => lamps()[Number(selected())] ?? {};

/**
 * Left alone, the server would switch the main light off for a lamp.
 * @param {Lamp[]} all
 */
function setLamps(all) {
	set({
		...(isMainOn() && !anySet("intensity") && { intensity: number("intensity") }),
		...listChange("lights", all),
	});
}

/** @param {Lamp} lamp */
export function addLamp(lamp) {
	chosen = lamps().length;
	setLamps([...lamps(), lamp]);
}

/**
 * Undefined takes a member away.
 * @param {Lamp} changes
 */
export const changeLamp = (changes) =>
	setLamps(lamps().map((lamp, i) => (i === selected() ? { ...lamp, ...changes } : lamp)));

/**
 * What a lamp shines at.
 * @param {Lamp} lamp
 * @returns {number[]}
 */
const focusOf = (lamp) => lamp.target ?? subject().centre;

/** Where the selected light comes from. */
export function aim() {
	const lamp = selectedLamp();
	if (selected() === "main") return { yaw: number("azimuth"), pitch: number("elevation") };
	if (selected() === "map") {
		const sun = { ...MAP_GRIP, ...(mapId() === "captured" ? view.scene?.light : view.mapSun) };
		return { yaw: wrap(sun.azimuth + number("env_rotation")), pitch: sun.elevation };
	}
	const way = Array.isArray(lamp.position) ? add(lamp.position, focusOf(lamp), -1) : lamp.direction;
	const [yaw, pitch] = way
		? angles(toUpright(vectorOf(way)))
		: [lamp.azimuth, lamp.elevation].map((angle) => parseNumber(`${angle ?? 0}`));
	return { yaw, pitch };
}

/**
 * A lamp keeps its distance.
 * @param {{yaw: number, pitch: number}} to
 */
export function setAim(to) {
	const place = { azimuth: round(wrap(to.yaw)), elevation: round(to.pitch) };
	const lamp = selectedLamp();
	if (selected() === "main") return set(place);
	if (!Array.isArray(lamp.position)) return changeLamp({ ...place, direction: undefined });
	const distance = Math.hypot(...add(lamp.position, focusOf(lamp), -1));
	changeLamp({ position: rounded(add(focusOf(lamp), fromUpright(axes(to)[2]), distance)) });
}

/**
 * Round the up axis, which is the one way that a map can move.
 * @param {number} angle
 */
export function turnLight(angle) {
	const { yaw, pitch } = aim();
	if (selected() === "map") set({ env_rotation: round(wrap(number("env_rotation") + angle)) });
	else if (selected() === "main") set({ azimuth: round(wrap(yaw + angle)) });
	else setAim({ yaw: yaw + angle, pitch });
}

function removeSelected() {
	const choice = selected();
	chosen = null;
	if (choice === "main") set({ intensity: 0 });
	else if (choice === "map") set({ env: null });
	else setLamps(lamps().filter((_, i) => i !== choice));
}

/**
 * @param {string} name of a lamp's member
 * @param {string} caption
 * @param {() => number} [most] the end of its slider
 */
function lampRow(name, caption, most) {
	const described = view.schemas.lights.items.properties[name];
	const schema = most ? { ...described, minimum: 0, "x-kind": "number" } : described;
	/** A panel's size has two numbers, which change together. */
	const given = () => (name in selectedLamp() ? `${[selectedLamp()[name]].flat()[0]}` : null);
	/** @param {string | boolean | null} value */
	const write = (value) => {
		const isNumber = typeof value === "string" && most && Number.isFinite(+value);
		changeLamp({ [name]: isNumber ? +value : (value ?? undefined) });
	};
	const value = () => given() ?? `${schema.default ?? 0}`;
	const row = fieldRow({ id: `lamp-${name}`, caption, schema, given, value, write, most });
	row.dataset.member = name;
	return row;
}

export function buildLampControls() {
	const { properties } = view.schemas.lights.items;
	// A lamp's intensity is what arrives at distance 1, so its scale is the scene's.
	const reach = () => (selectedLamp().position ? subject().radius : 1);
	byId("of-lamp").append(
		lampRow("intensity", "Power", () => +(12 * reach() ** 2).toPrecision(2)),
		lampRow("size", "Size", () => +reach().toPrecision(2)),
		lampRow("outer_angle", "Cone"),
		lampRow("color", "Tint"),
	);
	for (const type of properties.type.enum)
		byId("add-light").append(new Option(`${NAMES[type]} (${type})`, type));
}

/** @returns {{choice: Choice, name: string, color: string}[]} */
function chips() {
	const map = { choice: /** @type {Choice} */ ("map"), color: "#8fb8e8" };
	return [
		{ choice: "main", name: "Main", color: isMainOn() ? colorOf(text("light_color")) : "#0000" },
		...(mapId() ? [{ ...map, name: mapId() === "captured" ? "Captured" : "Map" }] : []),
		...lamps().map((lamp, choice) => ({
			choice,
			name: nameOf(lamp, choice),
			color: colorOf(lamp.color),
		})),
	];
}

function showChips() {
	const all = chips();
	setChildren(byId("chips"), all, ({ choice, name, color }) => {
		const chip = element("button", { onclick: () => select(choice) }, name);
		chip.style.setProperty("--color", color);
		return chip;
	});
	for (const [i, { choice }] of all.entries())
		setPressed(byId("chips").children[i], choice === selected());
}

byId("remove-light").onclick = removeSelected;
byId("as-captured").onclick = () => set({ mode: "captured" });

onChange(() => {
	if (!view.scene) chosen = null;
	showChips();
	byId("captured").hidden = !isCapture() || text("mode") !== "captured";
	byId("estimated").hidden = !isCapture() || text("mode") === "captured";
	const kind = typeof selected() === "number" ? "lamp" : selected();
	for (const each of ["main", "map", "lamp"]) byId(`of-${each}`).hidden = each !== kind;
	byId("of-lamp").dataset.type = selectedLamp().type ?? "";
	byId("use-place").hidden = !selectedLamp().position;
	const isOff = kind === "main" ? !isMainOn() : kind === "map" && !view.given.has("env");
	byId("remove-light").hidden = isOff;
	byId("add-light").hidden = lamps().length >= view.schemas.lights?.maxItems;
});
