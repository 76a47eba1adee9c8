// A network link on loopback, with a round trip and a bandwidth that its connections share.
import { once } from "node:events";
import { connect, createServer } from "node:net";

const PACKET_BYTES = 4096;

/** One direction of the link. Returns a function that delays a delivery as the wire would. */
function wire({ megabits = Infinity, roundTripMs = 0 }) {
	const queue = [];
	let freeAt = 0;
	function deliver() {
		while (queue.length && queue[0].at <= performance.now()) queue.shift().arrive();
		if (queue.length) setTimeout(deliver, queue[0].at - performance.now());
	}
	return (bytes, arrive) => {
		freeAt = Math.max(freeAt, performance.now()) + (bytes * 8) / (megabits * 1000);
		if (queue.push({ at: freeAt + roundTripMs / 2, arrive }) === 1) setImmediate(deliver);
	};
}

function carry(from, to, send) {
	from.on("data", (data) => {
		for (let start = 0; start < data.length; start += PACKET_BYTES) {
			const packet = data.subarray(start, start + PACKET_BYTES);
			send(packet.length, () => to.write(packet));
		}
	});
	from.on("close", () => send(0, () => to.end()));
	from.on("error", () => {});
}

/** `target` is as for net.connect, and may be changed later. */
export async function startLink(target, shape = {}) {
	const [up, down] = [wire(shape), wire(shape)];
	const sockets = new Set();
	const server = createServer({ noDelay: true }, (near) => {
		const far = connect({ ...link.target, noDelay: true });
		sockets.add(near).add(far);
		carry(near, far, up);
		carry(far, near, down);
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	const link = {
		target,
		url: `http://127.0.0.1:${server.address().port}/`,
		stop() {
			server.close();
			for (const socket of sockets) socket.destroy();
		},
	};
	return link;
}
