/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Partial<HTMLElementTagNameMap[T]>} properties
 * @param {...(Node | string)} children
 */
export function element(tag, properties, ...children) {
	const node = Object.assign(document.createElement(tag), properties);
	node.append(...children);
	return /** @type {HTMLElementTagNameMap[T]} */ (node);
}

/** Turns `base_color` into "Base color". @param {string} name */
export const title = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** Leaves equal words alone, since the page paints without a GPU. @param {Node} node @param {string} words */
export function setText(node, words) {
	if (node.textContent !== words) node.textContent = words;
}

/** @param {Element} button @param {boolean} pressed */
export const setPressed = (button, pressed) => button.setAttribute("aria-pressed", `${pressed}`);

/** Which way an arrow key points, with y down. @param {KeyboardEvent} event */
export const arrowOf = ({ key }) => [
	+(key === "ArrowRight") - +(key === "ArrowLeft"),
	+(key === "ArrowDown") - +(key === "ArrowUp"),
];

const listed = new Map();

/**
 * Leaves an unchanged list alone, since rewriting it would close it in the user's hand.
 * @param {HTMLElement} list @param {string[]} values @param {(value: string) => string} [label]
 */
export function setOptions(list, values, label = String) {
	const key = JSON.stringify([values, values.map(label)]);
	if (listed.get(list) === key) return;
	listed.set(list, key);
	list.replaceChildren(...values.map((value) => new Option(label(value), value)));
}

/** @param {HTMLElement} node @param {(event: PointerEvent) => void} follow */
export function onDrag(node, follow) {
	node.onpointermove = (event) => node.hasPointerCapture(event.pointerId) && follow(event);
	node.onpointerdown = (event) => {
		node.setPointerCapture(event.pointerId);
		follow(event);
	};
}
