// Shows a page of the manual, which the server holds as Markdown. It reads only what the manual uses.
import { element } from "../../dom.js";

/** Code, bold, links and pictures; pictures are not served. @param {string} words @returns {(Node | string)[]} */
const inline = (words) =>
	words.split(/(`[^`]+`|\*\*[^*]+\*\*|!?\[[^\]]+\]\([^)]+\))/).map((part, i) => {
		if (i % 2 === 0) return part;
		if (part[0] === "!") return "";
		if (part[0] === "`") return element("code", {}, part.slice(1, -1));
		if (part[0] === "*") return element("b", {}, ...inline(part.slice(2, -2)));
		const [label, target] = part.slice(1, -1).split("](");
		const href = target.replace(/^(\w+)\.md/, "?$1");
		return /^([?#]|https:)/.test(href) ? element("a", { href }, ...inline(label)) : label;
	});

/** @param {string} line @param {number} index */
function tableRow(line, index) {
	const cells = line.slice(1, -1).split(/(?<!\\)\|/);
	return element(
		"tr",
		{},
		...cells.map((cell) => element(index ? "td" : "th", {}, ...inline(cell))),
	);
}

/** @param {string} text */
function block(text) {
	const [, level, heading] = text.match(/^(#+) (.*)/) ?? [];
	if (heading) {
		const id = heading
			.toLowerCase()
			.replace(/[^\w -]/g, "")
			.replaceAll(" ", "-");
		return element(level === "#" ? "h1" : level === "##" ? "h2" : "h3", { id }, ...inline(heading));
	}
	if (/^(```| {4})/.test(text)) return element("pre", {}, text.replace(/^```.*\n?/gm, ""));
	if (text[0] === "|")
		return element(
			"table",
			{},
			...text
				.split("\n")
				.filter((_, i) => i !== 1)
				.map(tableRow),
		);
	if (!/^(-|\d+\.) /.test(text)) return element("p", {}, ...inline(text));
	const items = text.split(/^(?:-|\d+\.) /m).slice(1);
	return element(
		text[0] === "-" ? "ul" : "ol",
		{},
		...items.map((item) => element("li", {}, ...inline(item))),
	);
}

const reply = await fetch(`../${location.search.match(/^\?(\w+)/)?.[1] ?? "client"}.md`);
const source = reply.ok ? await reply.text() : "The manual has no such page.";
const blocks = source.replace(/<!--.*?-->/gs, "").match(/^```[\s\S]*?^```|^.+(\n.+)*/gm) ?? [];
document.querySelector("main")?.append(...blocks.map(block));
document.getElementById(location.hash.slice(1))?.scrollIntoView();
