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

/**
 * Turns `base_color` into "Base color".
 * @param {string} name
 */
export const title = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/**
 * Leaves equal words alone, since the page paints without a GPU.
 * @param {Node} node
 * @param {string} words
 */
export function setText(node, words) {
	if (node.textContent !== words) node.textContent = words;
}

/** @param {Element} button @param {boolean} pressed */
export const setPressed = (button, pressed) => button.setAttribute("aria-pressed", `${pressed}`);

/** @param {Element} button */
export const isPressed = (button) => button.matches("[aria-pressed=true]");

/**
 * Which way an arrow key points, with y down.
 * @param {KeyboardEvent} event
 */
export const arrowOf = ({ key }) => [
	+(key === "ArrowRight") - +(key === "ArrowLeft"),
	+(key === "ArrowDown") - +(key === "ArrowUp"),
];

/** @type {Map<Element, string>} */
const filledWith = new Map();

/**
 * Leaves a node alone while what it shows is the same, since new children would lose the focus, or
 * close a list in the user's hand.
 * @template T
 * @param {Element} node
 * @param {T[]} items
 * @param {(item: T, index: number) => Node} childOf
 */
export function setChildren(node, items, childOf) {
	const key = JSON.stringify(items);
	if (filledWith.get(node) === key) return;
	filledWith.set(node, key);
	node.replaceChildren(...items.map(childOf));
}

/**
 * @param {HTMLElement} list
 * @param {string[]} values
 * @param {(value: string) => string} [label]
 */
export function setOptions(list, values, label = String) {
	const pairs = values.map((value) => [label(value), value]);
	setChildren(list, pairs, ([words, value]) => new Option(words, value));
}

/**
 * A button with a cross beside it.
 * @param {HTMLElement} button
 * @param {string} what
 * @param {() => void} remove
 */
export function removable(button, what, remove) {
	const cross = element("button", { ariaLabel: `Remove ${what}`, onclick: remove }, "×");
	return element("span", { className: "pair" }, button, cross);
}

/** @param {HTMLElement} node @param {(event: PointerEvent) => void} follow */
export function onDrag(node, follow) {
	node.onpointermove = (event) => node.hasPointerCapture(event.pointerId) && follow(event);
	node.onpointerdown = (event) => {
		node.setPointerCapture(event.pointerId);
		follow(event);
	};
}
