// Copying links and saving pictures.
import { renderPath, request, token } from "./api.js";
import { round, wrap } from "./camera.js";
import { byId, element } from "./dom.js";
import { report, say } from "./notices.js";
import { fullSize, sized } from "./stage.js";
import { link, number, query, text } from "./view.js";

const SWEEP_FRAMES = 60;
const SWEEP_SIDE = 720;

/** @param {string} what @param {string} words */
async function copy(what, words) {
	try {
		await navigator.clipboard.writeText(words);
		say("task", `${what} copied.`, "done");
	} catch {
		// Pages that come over plain HTTP from another machine have no clipboard.
		prompt(what, words);
	}
}

/** @param {string} suffix @param {number[]} size @param {import("./view.js").Changes} [changes] */
async function save(suffix, size, changes) {
	const download = `${text("scene").replace(/.*\/|\.\w+$/g, "")}${suffix}.png`;
	say("task", `Rendering ${download}…`);
	try {
		const reply = await request(renderPath(sized(query(changes), size)));
		const href = URL.createObjectURL(await reply.blob());
		element("a", { href, download }).click();
		setTimeout(() => URL.revokeObjectURL(href), 60_000);
		say("task", `Saved ${download}.`, "done");
	} catch (error) {
		report("task", error);
	}
}

byId("copy-link").onclick = () => copy("Link", link());
byId("copy-curl").onclick = () => {
	const url = new URL(renderPath(sized(query(), fullSize())), location.href).href;
	const header = token() ? ' -H "Authorization: Bearer $RELIGHTD_TOKEN"' : "";
	copy("Command", `curl -f${header} -o frame.png '${url.replaceAll("'", "%27")}'`);
};
byId("save").onclick = () => save("", fullSize());
byId("save-4k").onclick = () => save("-4k", [3840, 2160]);
byId("save-clear").onclick = () => save("-transparent", fullSize(), { background: "transparent" });
byId("save-sweep").onclick = () => {
	const scale = Math.min(1, SWEEP_SIDE / Math.max(...fullSize()));
	// A whole turn from where the light stands must end below 2 pi.
	const start = round(wrap(number("azimuth") + Math.PI) - Math.PI + 0.0001);
	save(
		"-sweep",
		fullSize().map((side) => Math.ceil(side * scale)),
		{
			azimuth: `${start}..${round(start + 6.283)}`,
			frames: SWEEP_FRAMES,
			mode: text("mode").replace("captured", "combined"),
		},
	);
};
