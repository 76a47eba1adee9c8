// Signing in and out.
import { forgetToken, offerToken, token, wasRefused } from "./api.js";
import { byId, setText } from "./dom.js";
import { ask } from "./notices.js";

const tokenInput = /** @type {HTMLInputElement} */ (byId("token"));

export async function askForToken() {
	const hint = wasRefused ? "The last one was refused." : "It is in the link that relightd prints.";
	await ask("sign-in", hint);
	if (tokenInput.value) offerToken(tokenInput.value);
	tokenInput.value = "";
}

/** @param {string} user */
export function showUser(user) {
	byId("account").hidden = !token() || !user;
	setText(byId("user"), user);
}

// A link pasted into this tab may bring the token.
addEventListener("hashchange", () => tokenInput.closest("dialog")?.close());
byId("sign-out").onclick = () => {
	forgetToken();
	location.reload();
};
