// Says what the server is doing while a request is slow.
import { idPath, json } from "./api.js";
import { element } from "./dom.js";
import { say } from "./notices.js";
import { objectScenes } from "./objects.js";
import { text } from "./view.js";

const POLL_MS = 300;
/** @type {Record<string, string>} */
const TASKS = {
	load: "Loading",
	normals: "Finding the surfaces of",
	light: "Preparing the light of",
};

export const preparation = { isUnderWay: false };

/** When each request that is still out was made. @type {Set<{since: number}>} */
const waiting = new Set();
const bar = element("progress", { ariaLabel: "Progress" });
let listener = () => {};
let isWatching = false;
let shownWords = "";
let shownScene = "";

/** @param {() => void} callback called whenever the scene is found to be in preparation */
export function onPreparing(callback) {
	listener = callback;
}

/** @param {string} words */
function show(words) {
	if (words !== shownWords) say("progress", words)?.append(bar);
	shownWords = words;
}

const isSlow = () => [...waiting].some(({ since }) => performance.now() - since >= POLL_MS);

/** Of the scene, or else of one of its objects. */
async function findTask() {
	for (const scene of [text("scene"), ...objectScenes()]) {
		// The catalogue's watch reports a lost link.
		const found = await json(`progress/${idPath(scene)}`).catch(() => ({}));
		if (found.task) return { scene, ...found };
	}
	return {};
}

async function watch() {
	isWatching = true;
	while (waiting.size) {
		await new Promise((resolve) => setTimeout(resolve, POLL_MS));
		if (!isSlow() || document.hidden) continue;
		const { scene, task, share } = await findTask();
		if (!task || !isSlow()) continue;
		// The server also says "load" while it checks whether the file has changed.
		if (task === "load" && preparation.isUnderWay && scene === shownScene) continue;
		shownScene = scene;
		const words = `${TASKS[task] ?? "Preparing"} ${scene}…`;
		// Another request's work on the scene may be reported first.
		bar.value = words === shownWords ? Math.max(bar.value, share) : share;
		show(words);
		preparation.isUnderWay = task !== "load";
		if (preparation.isUnderWay) listener();
	}
	isWatching = false;
}

/**
 * @template T
 * @param {Promise<T>} reply to a request for the scene on show
 * @param {boolean} prepares whether it is known to start a preparation
 */
export async function showingProgress(reply, prepares = false) {
	const request = { since: prepares ? -Infinity : performance.now() };
	preparation.isUnderWay ||= prepares;
	waiting.add(request);
	if (!isWatching) watch();
	try {
		return await reply;
	} finally {
		waiting.delete(request);
		if (!isSlow()) {
			preparation.isUnderWay = false;
			show("");
		}
	}
}
