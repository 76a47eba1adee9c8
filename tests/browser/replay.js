// Stands in for a graphics card: real frames of the daemon, drawn once and then answered quickly.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

/** Frames of one size and format, with as many parameters, are taken to be alike. All else goes to the daemon. */
export async function startReplay(daemon, frameMs) {
	const frames = new Map();
	let freeAt = 0;

	async function pass(path) {
		const reply = await fetch(new URL(path, daemon.url));
		const headers = { "Content-Type": reply.headers.get("Content-Type") };
		return { status: reply.status, headers, body: Buffer.from(await reply.arrayBuffer()) };
	}

	async function frame(path) {
		const query = new URLSearchParams(path.split("?")[1]);
		const kind = `${["width", "height", "format", "quality"].map((name) => query.get(name))} ${query.size}`;
		const start = performance.now();
		if (!frames.has(kind)) frames.set(kind, pass(path));
		const reply = await frames.get(kind);
		freeAt = Math.max(freeAt, performance.now()) + frameMs;
		await sleep(freeAt - performance.now());
		const timing = `shade;dur=${frameMs}, total;dur=${performance.now() - start}`;
		return { ...reply, headers: { ...reply.headers, "Server-Timing": timing } };
	}

	const server = createServer({ noDelay: true }, async ({ url }, out) => {
		const { status, headers, body } = await (url.startsWith("/v1/render") ? frame : pass)(url);
		out.writeHead(status, headers).end(body);
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	return {
		address: { host: "127.0.0.1", port: server.address().port },
		frame,
		stop: () => server.close(),
	};
}
