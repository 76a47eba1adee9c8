import assert from "node:assert/strict";
import { test } from "node:test";
import { Pace, TICK_MS } from "../../client/pace.js";

const FULL_HD = 1920 * 1080;
const BYTES_PER_PIXEL = { png: 1.2, 85: 0.18, 70: 0.12, 50: 0.09, 30: 0.065 };

/** The plans of a drag over a modelled link and server. */
function drag(
	{ megabits, roundTrip = 1, renderMs = 1, pictures = 1, opaque = true },
	pace = new Pace(),
) {
	return Array.from({ length: 20 }, () => {
		const plan = pace.plan(FULL_HD, pictures, opaque);
		const pixels = FULL_HD * pictures * plan.scale ** 2;
		const carry =
			(pixels * BYTES_PER_PIXEL[plan.format === "png" ? "png" : plan.quality] * 8) /
			(megabits * 1000);
		const render = (renderMs * pixels) / FULL_HD;
		pace.record(plan, pixels, { carry, render, roundTrip });
		return { ...plan, carry, render };
	});
}

test("a link that carries PNG gets it at full size", () => {
	for (const plan of drag({ megabits: 10_000 }))
		assert.deepEqual([plan.format, plan.scale], ["png", 1]);
});

test("a thinner link gets JPEG, then a smaller one, and gives up quality to stay at 960x540", () => {
	const [office, home] = [300, 20].map((megabits) => drag({ megabits }).at(-1));
	assert.deepEqual([office.format, office.scale, office.quality], ["jpeg", 1, 85]);
	assert.deepEqual([home.format, home.scale, home.quality], ["jpeg", 0.5, 30]);
});

test("frames are never sent faster than the link or the server takes them", () => {
	for (const megabits of [1, 5, 20, 100, 1000])
		for (const renderMs of [1, 30, 300, 3000])
			for (const pictures of [1, 2]) {
				const plans = drag({ megabits, renderMs, pictures }).slice(-10);
				const { interval, carry, render, scale } = plans[0];
				assert.ok(interval >= Math.max(carry, render));
				assert.ok(plans.every((plan) => plan.scale === scale));
			}
});

test("a frame has crossed the link by the hand's next move, and over 30 leave a second", () => {
	for (let megabits = 5; megabits < 2000; megabits *= 1.1)
		for (const { carry, interval, scale, quality } of drag({ megabits }).slice(-10)) {
			const isLastFair = scale === 0.5 && quality === 30;
			assert.ok(carry < (isLastFair ? 20 : TICK_MS) && interval < 1000 / 30, `${megabits} Mbit/s`);
		}
});

test("the quality does not follow a link that wavers, nor a few stray measurements", () => {
	for (let megabits = 10; megabits < 100; megabits *= 1.1) {
		const pace = new Pace();
		const { scale, quality } = drag({ megabits }, pace).at(-1);
		const plan = pace.plan(FULL_HD, 1, true);
		for (let i = 0; i < 3; i++) pace.record(plan, FULL_HD, { carry: 0, render: 1, roundTrip: 1 });
		const later = [1.1, 1, 1.1].flatMap((more) => drag({ megabits: more * megabits }, pace));
		const kinds = [{ scale, quality }, ...later].map((each) => `${each.scale} ${each.quality}`);
		assert.ok(kinds.filter((kind, i) => i && kind !== kinds[i - 1]).length <= 1, `${kinds}`);
	}
});

test("enough requests overlap to hide the round trip, and never all six connections", () => {
	const { interval, overlap } = drag({ megabits: 20, roundTrip: 40 }).at(-1);
	assert.ok(interval < 1000 / 30 && overlap * interval >= 40 + interval);
	assert.equal(drag({ megabits: 20, roundTrip: 900 }).at(-1).overlap, 5);
	assert.equal(drag({ megabits: 20, roundTrip: 900, pictures: 2 }).at(-1).overlap, 2);
});

test("the size grows back when the link does", () => {
	const pace = new Pace();
	assert.ok(drag({ megabits: 4 }, pace).at(-1).scale < 0.3);
	assert.equal(drag({ megabits: 500 }, pace).at(-1).scale, 1);
});

test("a transparent picture shrinks but stays PNG", () => {
	const { format, scale } = drag({ megabits: 20, opaque: false }).at(-1);
	assert.ok(format === "png" && scale < 0.3);
});

test("a slow server is left time for others, until the smallest size needs all of it", () => {
	const [slow, slowest] = [100, 3000].map((renderMs) => drag({ megabits: 1000, renderMs }).at(-1));
	assert.ok(slow.render < slow.interval / 2 && slow.interval < 1000 / 30);
	assert.ok(slowest.render > slowest.interval * 0.9);
});

test("a light drag keeps its size where drawing the splats again would stall it", () => {
	const sizeAfter = (splat) => {
		const pace = new Pace();
		drag({ megabits: 1000, renderMs: 3000 }, pace);
		pace.record(pace.plan(FULL_HD, 1, true), FULL_HD, { carry: 1, render: 1, splat, roundTrip: 1 });
		return drag({ megabits: 1000 }, pace).at(-1).scale;
	};
	assert.deepEqual([sizeAfter(5), sizeAfter(500)], [1, 0.2]);
});
