// One daemon and one browser for a file of tests.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { scratchFolder, startDaemon } from "./daemon.js";
import { launchBrowser, openPage, settled, TOKEN } from "./page.js";

/** The daemon asks for TOKEN, which belongs to the user `lab`. */
export async function startSuite(...args) {
	const tokenFile = join(scratchFolder(), "tokens");
	writeFileSync(tokenFile, `lab ${TOKEN}\n`, { mode: 0o600 });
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
