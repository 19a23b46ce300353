import { conditionsOf, factorsOf, termsOf } from "../../static/florp/admin/forms/conditions.js";
import assert from "node:assert/strict";
import { test } from "node:test";

const levels = { size: ["long", "short"], gap: ["no", "yes"], seen: ["no", "yes"], dose: ["1", "2", "3"] };
const blocks = [{ name: "main", factors: ["size", "gap"], levels }];
const names = (settings) => factorsOf(blocks, settings).map(([name]) => name);

test("the factors are the formula's fixed ones, or those named, or the design's", () => {
  assert.deepEqual(names({}), ["size", "gap"]);
  assert.deepEqual(names({ factors: "dose" }), ["dose"]);
  assert.deepEqual(names({ formula: "seen ~ `gap` * dose + (1 + contrast(size) | item)" }), ["gap"]);
  assert.deepEqual(names({ where: { size: ["long"] } }), ["gap"]);
});

test("levels that two factors share get their factors' names", () => {
  const cells = (factors) => conditionsOf(factorsOf(blocks, { factors })).cells;
  assert.deepEqual(cells([]), ["long/no", "long/yes", "short/no", "short/yes"]);
  assert.equal(cells(["gap", "seen"])[1], "gap=no/seen=yes");
});

test("bounds are offered for terms of two-level factors", () => {
  const factors = factorsOf(blocks, { factors: ["size", "dose", "gap"] });
  assert.deepEqual(termsOf(factors), ["size", "gap", "size:gap"]);
});
