// Builds a labelled control for each parameter from the server's description of it.
import { isPlaced, orbit, setOrbit } from "./camera.js";
import { byId, element, setOptions, title } from "./dom.js";
import { wrap } from "./vectors.js";
import { OWN, onChange, PLACING, parseNumber, parseSwitch, set, step, text, view } from "./view.js";

/**
 * `given` is what the user has set, `value` what is in force, and `most` the end of a slider that
 * depends on the scene. Writing null returns to the default.
 * @typedef {{id: string, caption: string, schema: any, given: () => string | null,
 *   value: () => string, write: (value: string | boolean | null) => void, most?: () => number}} Field
 * @typedef {{inputs: (HTMLInputElement | HTMLSelectElement)[], show: () => void}} Control
 */

const DEGREES = 180 / Math.PI;

/**
 * People also type a vector with spaces, or in brackets.
 * @param {string} words
 */
const withCommas = (words) =>
	/^[[(]?[-+.,\de\s]+[\])]?$/.test(words) && /[\s[(]/.test(words)
		? `${words.match(/[-+.\de]+/g) ?? words}`
		: words;

/** @param {Field} field @returns {Control} */
function slider({ caption, schema, value, write, most }) {
	const angle = schema["x-kind"] === "angle";
	const unit = angle ? DEGREES : 1;
	const circle = angle && schema.minimum < -Math.PI;
	const least = schema.minimum ?? schema.exclusiveMinimum + 0.01;
	const min = circle ? -180 : angle ? Math.ceil(least * unit) : least;
	const range = element("input", { type: "range", min: `${min}` });
	const exact = element("input", { ariaLabel: `${caption} value`, placeholder: "auto" });
	/** @param {string} words */
	const take = (words) => write(words ? words.replace(/°|deg/, "") + (angle ? "deg" : "") : null);
	range.oninput = () => take(range.value);
	exact.onchange = () => take(exact.value.trim());
	const show = () => {
		// The slider covers the useful part of a wide range; any value can be typed.
		const max = most?.() ?? (circle ? 180 : Math.floor(Math.min(schema.maximum, 16) * unit));
		const isWhole = angle || schema.type === "integer";
		const stride = isWhole ? 1 : 10 ** Math.floor(Math.log10((max - min) / 50));
		const amount = parseNumber(value());
		const place = (circle ? wrap(amount) : amount) * unit;
		Object.assign(range, { max: `${max}`, step: `${stride}`, value: `${place}` });
		range.style.setProperty("--fill", `${(100 * (place - min)) / (max - min) || 0}%`);
		const degrees = Math.abs(place) < 1 ? +place.toFixed(1) : Math.round(place);
		const words = angle ? `${degrees}°` : `${+place.toPrecision(3)}`;
		if (exact !== document.activeElement) exact.value = Number.isNaN(place) ? "" : words;
	};
	exact.onblur = show;
	return { inputs: [range, exact], show };
}

/** @param {Field} field @returns {Control} */
function control(field) {
	const { schema, value, write } = field;
	const kind = schema["x-kind"];
	if (schema.enum) {
		const list = element("select", { onchange: () => write(list.value || null) });
		setOptions(list, schema.enum, title);
		return { inputs: [list], show: () => Object.assign(list, { value: value() }) };
	}
	const span = schema.maximum - (schema.minimum ?? schema.exclusiveMinimum);
	if (field.most || (/integer|number|angle/.test(kind) && span <= 100)) return slider(field);
	const type = { boolean: "checkbox", color: "color" }[/** @type {string} */ (kind)] ?? "text";
	const input = element("input", { type, spellcheck: false });
	const tidy = kind === "text" ? String : withCommas;
	const read = () => (type === "checkbox" ? input.checked : tidy(input.value.trim()) || null);
	input[type === "color" ? "oninput" : "onchange"] = () => write(read());
	if (schema["x-words"]) {
		const words = element("datalist", { id: `words-${field.id}` });
		setOptions(words, schema["x-words"]);
		document.body.append(words);
		input.setAttribute("list", words.id);
	}
	const show = () => {
		if (type === "checkbox") input.checked = parseSwitch(value());
		else if (type === "color") input.value = `#${value().slice(-6) || "808080"}`;
		else if (input !== document.activeElement) input.value = field.given() ?? "";
		input.placeholder = value().replace(/(\.\d{3})\d+/g, "$1");
	};
	return { inputs: [input], show };
}

/**
 * It follows the view from then on.
 * @param {Field} field
 */
export function fieldRow(field) {
	const { inputs, show } = control(field);
	const [first] = inputs;
	first.id = field.id;
	const { caption, schema } = field;
	const label = element("label", { htmlFor: first.id, title: schema.description }, caption);
	const undo = element("button", { ariaLabel: `Reset ${caption}`, title: "Reset" }, "×");
	undo.className = "undo";
	undo.onclick = () => {
		field.write(null);
		first.focus();
	};
	let shown = "?";
	onChange(() => {
		// Only what changed is touched, since the page paints without a GPU.
		const now = `${field.given()} ${field.value()} ${field.most?.()}`;
		const refilled = first.tagName === "SELECT" && first.value !== field.value();
		if (now === shown && !refilled) return;
		shown = now;
		undo.hidden = field.given() === null;
		show();
	});
	return element("div", { className: "row" }, label, ...inputs, undo);
}

/** @type {Record<string, string>} */
const CAPTIONS = {
	fov: "Field of view",
	env_rotation: "Rotation",
	env_intensity: "Strength",
	light_color: "Color",
};
const OF_THE_ORBIT = ["yaw", "pitch", "distance"];

/**
 * With a camera chosen, the orbit's controls show where it stands.
 * @param {string} name
 */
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

/**
 * The folded section of a group.
 * @param {string} group
 */
function fold(group) {
	const id = `fold-${group}`;
	if (!byId(id))
		byId("folds").append(element("details", { id }, element("summary", {}, title(group))));
	return byId(id);
}

export function buildControls() {
	for (const [name, schema] of Object.entries(view.schemas)) {
		// The page has controls of its own for some.
		if (OWN.includes(name) || byId(`p-${name}`)) continue;
		const row = fieldRow({
			id: `p-${name}`,
			caption: CAPTIONS[name] ?? title(name),
			schema: name === "camera" ? { ...schema, enum: [] } : schema,
			given: () => view.given.get(name),
			value: () => shownValue(name),
			write: (value) => write(name, value),
		});
		(byId(`slot-${name}`) ?? fold(schema["x-group"])).append(row);
	}
}
