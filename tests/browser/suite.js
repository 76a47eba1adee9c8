import { after } from "node:test";
import { launchBrowser } from "./browsers.js";
import { makeTokenFile, startDaemon, TOKEN } from "./daemon.js";
import { openPage, settled } from "./page.js";

/** The daemon asks for TOKEN, which belongs to the user `lab`. */
export async function startSuite(...args) {
	const tokenFile = makeTokenFile();
	const daemon = await startDaemon("--token-file", tokenFile, ...args);
	const browser = await launchBrowser();
	after(() => Promise.all([browser.close(), daemon.stop()]));

	/** Follows a link to a view, and waits for its picture. */
	async function open(t, view = "scene=ellipsoid", { url = daemon.url, ...options } = {}) {
		const page = await openPage(t, browser, `${url}#token=${TOKEN}&${view}`, options);
		await settled(page);
		return page;
	}
	return { daemon, browser, tokenFile, open };
}
