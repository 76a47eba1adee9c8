// Builds a labelled control for each parameter from the server's description of it.
import { isPlaced, orbit, setOrbit, wrap } from "./camera.js";
import { byId, element, setOptions, title } from "./dom.js";
import { OWN, onChange, PLACING, parseNumber, set, step, text, view } from "./view.js";

const DEGREES = 180 / Math.PI;

/** @param {string} name */
const caption = (name) => ({ env: "Environment", fov: "Field of view" })[name] ?? title(name);

const OF_THE_ORBIT = ["yaw", "pitch", "distance"];

/** With a camera chosen, the orbit's controls show where it stands. @param {string} name */
function shownValue(name) {
	const follows = isPlaced() && (OF_THE_ORBIT.includes(name) || name === "fov");
	return follows ? `${orbit()[/** @type {"yaw"} */ (name)]}` : text(name);
}

/** @param {string} name @param {string | boolean | null} value */
function write(name, value) {
	const amount = parseNumber(`${value}`);
	if (OF_THE_ORBIT.includes(name) && isPlaced() && Number.isFinite(amount))
		setOrbit({ ...orbit(), [name]: amount });
	else if (PLACING.includes(name) && value) step({ [name]: value });
	else set({ [name]: value });
}

/** People also type a vector with spaces, or in brackets. @param {string} words */
const withCommas = (words) =>
	/^[[(]?[-+.,\de\s]+[\])]?$/.test(words) && /[\s[(]/.test(words)
		? `${words.match(/[-+.\de]+/g) ?? words}`
		: words;

/** @typedef {{inputs: (HTMLInputElement | HTMLSelectElement)[], show: () => void}} Control */

/** @param {string} name @param {any} schema @returns {Control} */
function slider(name, schema) {
	const angle = schema["x-kind"] === "angle";
	const unit = angle ? DEGREES : 1;
	const circle = angle && schema.minimum < -Math.PI;
	const min = circle ? -180 : angle ? Math.ceil(schema.minimum * unit) : schema.minimum;
	// The slider covers the useful part of a wide range; any value can be typed.
	const max = circle ? 180 : Math.floor(Math.min(schema.maximum, 16) * unit);
	const stride = angle || schema.type === "integer" ? 1 : max - min > 2 ? 0.1 : 0.01;
	const range = element("input", {
		type: "range",
		min: `${min}`,
		max: `${max}`,
		step: `${stride}`,
	});
	const exact = element("input", { ariaLabel: `${caption(name)} value`, placeholder: "auto" });
	/** @param {string} value */
	const take = (value) =>
		write(name, value ? value.replace(/°|deg/, "") + (angle ? "deg" : "") : null);
	range.oninput = () => take(range.value);
	exact.onchange = () => take(exact.value.trim());
	const show = () => {
		const amount = parseNumber(shownValue(name));
		const value = (circle ? wrap(amount) : amount) * unit;
		range.value = `${value}`;
		range.style.setProperty("--fill", `${(100 * (value - min)) / (max - min) || 0}%`);
		const words = angle ? `${Math.round(value)}°` : `${+value.toFixed(2)}`;
		if (exact !== document.activeElement) exact.value = Number.isNaN(value) ? "" : words;
	};
	exact.onblur = show;
	return { inputs: [range, exact], show };
}

/** @param {string} name @param {any} schema @returns {Control} */
function control(name, schema) {
	const kind = schema["x-kind"];
	if (schema.enum || ["env", "camera"].includes(name)) {
		const list = element("select", { onchange: () => write(name, list.value || null) });
		setOptions(list, schema.enum ?? [], title);
		return { inputs: [list], show: () => Object.assign(list, { value: text(name) }) };
	}
	if (/integer|number|angle/.test(kind) && schema.maximum - schema.minimum <= 100)
		return slider(name, schema);
	const type = { boolean: "checkbox", color: "color" }[/** @type {string} */ (kind)] ?? "text";
	const input = element("input", { type, spellcheck: false });
	const tidy = kind === "text" ? String : withCommas;
	const read = () => (type === "checkbox" ? input.checked : tidy(input.value.trim()) || null);
	input[type === "color" ? "oninput" : "onchange"] = () => write(name, read());
	if (schema["x-words"]) {
		const words = element("datalist", { id: `words-${name}` });
		setOptions(words, schema["x-words"]);
		document.body.append(words);
		input.setAttribute("list", words.id);
	}
	const show = () => {
		if (type === "checkbox") input.checked = /true|1/i.test(text(name));
		else if (type === "color") input.value = `#${text(name).slice(-6) || "808080"}`;
		else if (input !== document.activeElement) input.value = view.given.get(name) ?? "";
		input.placeholder = shownValue(name).replace(/(\.\d{3})\d+/g, "$1");
	};
	return { inputs: [input], show };
}

/** The folded section of a group. @param {string} group */
function fold(group) {
	const id = `fold-${group}`;
	if (!byId(id))
		byId("folds").append(element("details", { id }, element("summary", {}, title(group))));
	return byId(id);
}

export function buildControls() {
	for (const [name, schema] of Object.entries(view.schemas)) {
		if (name === "scene" || OWN.includes(name)) continue;
		const { inputs, show } = control(name, schema);
		const [first] = inputs;
		first.id = `p-${name}`;
		const label = element("label", { htmlFor: first.id, title: schema.description }, caption(name));
		const undo = element("button", { ariaLabel: `Reset ${caption(name)}`, title: "Reset" }, "×");
		undo.onclick = () => {
			set({ [name]: null });
			first.focus();
		};
		const inSight =
			byId(`slot-${name}`) ?? (first.type !== "text" && byId(`group-${schema["x-group"]}`));
		(inSight || fold(schema["x-group"])).append(
			element("div", { className: "row" }, label, ...inputs, undo),
		);
		let shown = "?";
		onChange(() => {
			// Only what changed is touched, since the page paints without a GPU.
			const now = `${view.given.has(name)} ${shownValue(name)}`;
			const refilled = first.tagName === "SELECT" && first.value !== text(name);
			if (now === shown && !refilled) return;
			shown = now;
			undo.hidden = !view.given.has(name);
			show();
		});
	}
}
