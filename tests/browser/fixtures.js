// Files for the daemon to serve.
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export function scratchFolder() {
	const folder = mkdtempSync(join(tmpdir(), "relightd-browser-"));
	process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
	return folder;
}

/** Makes its folders, and never lets the daemon see half of it. */
export function writeWhole(path, content) {
	const part = join(dirname(path), ".part");
	mkdirSync(dirname(path), { recursive: true });
	writeFileSync(part, content);
	renameSync(part, path);
}

/** A trainer's PLY of a unit sphere whose colour varies with position. */
export function spherePly({ count = 400, tint = 0 } = {}) {
	const names =
		"x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3";
	const properties = names.split(" ").map((name) => `property float ${name}\n`);
	const header = `ply\nformat binary_little_endian 1.0\nelement vertex ${count}\n${properties.join("")}end_header\n`;
	const size = Math.log(2 / Math.sqrt(count));
	const rows = Array.from({ length: count }, (_, i) => {
		const y = 1 - (2 * (i + 0.5)) / count;
		const [x, z] = [Math.cos, Math.sin].map((wave) => Math.sqrt(1 - y * y) * wave(2.3999632 * i));
		return [x, y, z, x + tint, y, z - tint, 4, size, size, size, 1, 0, 0, 0];
	});
	return Buffer.concat([Buffer.from(header), Buffer.from(new Float32Array(rows.flat()).buffer)]);
}

/** Inria cameras on a circle round the sphere, looking at its centre. */
export function camerasJson(count) {
	const cameras = Array.from({ length: count }, (_, id) => {
		const [s, c] = [Math.sin, Math.cos].map((wave) => wave((2 * Math.PI * id) / count));
		const rotation = [
			[c, 0, s],
			[0, 1, 0],
			[-s, 0, c],
		];
		const lens = { width: 400, height: 300, fx: 380, fy: 380 };
		return { id, img_name: `view${id}`, position: [-5 * s, 0, -5 * c], rotation, ...lens };
	});
	return JSON.stringify(cameras);
}

/** A Radiance map of one colour, too narrow for run-length coding. */
export function flatHdr(red, green, blue) {
	const pixels = Buffer.alloc(4 * 2 * 4, Buffer.from([red, green, blue, 129]));
	return Buffer.concat([Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"), pixels]);
}
