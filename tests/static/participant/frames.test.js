import assert from "node:assert/strict";
import { test } from "node:test";

import { afterFrames, nextFrame } from "../../../static/florp/participant/frames.js";

let now = 0;

/** How long a display of `ms` stays where a frame comes every `gap` ms. */
async function shown(ms, gap) {
  globalThis.requestAnimationFrame = (paint) => paint((now += gap));
  let onset;
  for (let frame = 0; frame < 25; frame++) onset = await nextFrame();
  return (await afterFrames(onset, ms, () => false)) - onset;
}

const DURATIONS = [1, 30, 50, 100, 110, 200, 250, 1000];

for (const hertz of [60, 75, 120, 144]) {
  test(`at ${hertz} Hz a display stays for the nearest number of frames`, async () => {
    const gap = 1000 / hertz;
    for (const ms of DURATIONS) {
      const stayed = await shown(ms, gap);
      assert.ok(Math.abs(stayed - Math.max(ms, gap)) <= gap / 2 + 1e-6, `${stayed} for ${ms}`);
    }
  });
}

for (const dropped of [1, 2, 4]) {
  test(`dropping ${dropped} of every ${dropped + 1} frames does not cut a display short`, async () => {
    const gap = ((dropped + 1) * 1000) / 60;
    for (const ms of DURATIONS) {
      const stayed = await shown(ms, gap);
      assert.ok(stayed > ms - 9 && stayed < ms + gap, `${stayed} for ${ms}`);
    }
  });
}
