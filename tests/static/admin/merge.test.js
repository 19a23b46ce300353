// Two people's changes to one trial.

import assert from "node:assert/strict";
import { test } from "node:test";

import { mergeDrafts } from "../../../static/florp/admin/editor/merge.js";

const [cross, pause, ask] = [{ fixation: "500" }, { pause: "50" }, { task: "likert" }];
const shown = (text, duration = "200") => ({ show: { text }, duration });
const [prime, mask] = [shown("{prime}"), shown("####")];

function join(...blocks) {
  const drafts = blocks.map((block) => ({
    definition: {
      blocks: [{ name: "main", ...structuredClone(Array.isArray(block) ? { trial: block } : block) }],
    },
    pages: {},
    files: {},
  }));
  const clashes = [];
  const { definition } = mergeDrafts(
    ...drafts,
    (clash) => (clashes.push(clash.path.join(" ")), clash.theirs),
  );
  return { ...definition.blocks[0], clashes };
}

function joins(base, one, other, trial) {
  for (const sides of [
    [one, other],
    [other, one],
  ])
    assert.deepEqual(join(base, ...sides), { name: "main", trial, clashes: [] });
}

test("an edit stays with its screen when another is added, removed or moved", () => {
  const [base, brief] = [[prime, mask, ask], shown("{prime}", "33")];
  joins(base, [brief, mask, ask], [cross, mask, prime, mask, ask], [cross, mask, brief, mask, ask]);
  joins(base, [brief, mask, ask], [mask, prime, ask], [mask, brief, ask]);
  joins(base, [prime, shown("%%%%"), ask], [mask, ask], [shown("%%%%"), ask]);
});

test("screens that are alike are told apart by their places", () => {
  const [short, long] = [{ pause: "10" }, { pause: "900" }];
  joins([pause, ask, pause], [short, ask, pause], [pause, ask, long], [short, ask, long]);
  joins([pause, pause, ask], [short, pause, ask], [pause, long, ask], [short, long, ask]);
});

test("two new screens are both kept, and never blended", () => {
  const { trial, clashes } = join([ask], [prime, ask], [mask, ask]);
  assert.deepEqual([new Set(trial), clashes], [new Set([prime, mask, ask]), []]);
});

test("changes to one setting, or to a removed screen, clash", () => {
  assert.deepEqual(join([cross, pause], [cross, { pause: "1" }], [cross, { pause: "2" }]).clashes, [
    "blocks main trial screen 2 pause",
  ]);
  assert.deepEqual(join([cross, pause], [cross], [cross, { pause: "2" }]).clashes, [
    "blocks main trial screen 2",
  ]);
});

test("a task that one person edits while the other turns it into screens is a clash", () => {
  const edited = { ...ask, timeout: "900" };
  assert.deepEqual(join(ask, [ask], edited), { name: "main", ...edited, clashes: ["blocks main"] });
  joins(ask, ask, [cross, ask], [cross, ask]);
});
