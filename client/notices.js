// Messages over the picture, one for each topic, and questions.
import { statusOf } from "./api.js";
import { byId, element } from "./dom.js";

/** @type {Map<string, HTMLElement>} */
const notices = new Map();

/**
 * No text clears the topic. A "done" notice fades by itself.
 * @param {string} topic
 * @param {"busy" | "done" | "error"} [kind]
 */
export function say(topic, text = "", kind = "busy") {
	const old = notices.get(topic);
	if (old?.isConnected && old.textContent === text && kind !== "done") return old;
	old?.remove();
	notices.delete(topic);
	if (!text) return;
	const notice = element("p", { className: kind, onclick: () => notice.remove() }, text);
	notices.set(topic, notice);
	byId("notices").append(notice);
	if (kind === "done") setTimeout(() => notice.remove(), 3000);
	return notice;
}

/**
 * For what every poll finds anew: once dismissed, it stays away until its words change.
 * @type {typeof say}
 */
export function sayOnce(topic, text = "", kind = "busy") {
	return notices.get(topic)?.textContent === text ? undefined : say(topic, text, kind);
}

/** @param {unknown} error */
export const wordsOf = (error) =>
	statusOf(error) ? /** @type {Error} */ (error).message : "No answer from the server.";

/** @param {string} topic @param {unknown} error */
export const report = (topic, error) => void say(topic, wordsOf(error), "error");

/**
 * Resolves to whether the user agreed.
 * @param {string} id of a dialog
 * @param {string} text
 */
export function ask(id, text) {
	const dialog = /** @type {HTMLDialogElement} */ (byId(id));
	dialog.getElementsByTagName("p")[0].textContent = text;
	dialog.returnValue = "";
	dialog.showModal();
	return new Promise((resolve) => {
		dialog.onclose = () => resolve(dialog.returnValue === "yes");
	});
}
