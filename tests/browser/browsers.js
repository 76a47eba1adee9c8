// Finds and starts Chromium, with no GPU, and Firefox.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

export function findProgram(names, ...moreFolders) {
	const folders = [...process.env.PATH.split(delimiter), ...moreFolders];
	const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
	return paths.find(existsSync);
}

/** With no browser named or on PATH, Playwright looks for the one that it installed. */
export function launchBrowser() {
	const names = ["chromium", "google-chrome", "google-chrome-stable"];
	return chromium.launch({
		executablePath: process.env.CHROMIUM ?? findProgram(names),
		args: ["--disable-gpu", "--disable-3d-apis", "--disable-quic"],
	});
}

/** The stock browser, driven over WebDriver BiDi. Undefined if there is none. */
export const FIREFOX = process.env.FIREFOX ?? findProgram(["firefox-esr"]);
export const launchFirefox = () =>
	firefox.launch({ channel: "moz-firefox", executablePath: FIREFOX });
