// How long the participant's page waits, on a fake clock. The browser tests shorten these pauses.

import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";

const STARTED = { status: "started", token: "t", steps: [] };
const later = () => new Promise(setImmediate);
const replyWith = (status, body) => async () => ({ status, ok: status < 400, json: async () => body });
const unreachable = () => Promise.reject(new TypeError("Failed to fetch"));
const silent = (signal) => new Promise((_, reject) => signal.addEventListener("abort", reject));

Object.assign(globalThis, { history: { state: null }, location: { search: "" } });
const { Refusal, Session } = await import("../../../static/florp/participant/session.js");

let session, server, sentAt, window;

beforeEach(() => {
  mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });
  mock.method(Math, "random", () => 0.5);
  [sentAt, window] = [[], new EventTarget()];
  Object.assign(globalThis, {
    document: new EventTarget(),
    addEventListener: window.addEventListener.bind(window),
    fetch(address, { signal }) {
      sentAt.push(Date.now());
      return server(signal);
    },
  });
  session = new Session("small", "/api/v1/");
});

afterEach(() => {
  mock.timers.reset();
  mock.restoreAll();
});

async function pass(milliseconds) {
  await later();
  for (let left = milliseconds; left > 0; left -= 125) {
    mock.timers.tick(125);
    await later();
  }
}

const gaps = () => sentAt.slice(1).map((time, index) => time - sentAt[index]);

test("the pause between tries doubles from half a second to five", async () => {
  server = unreachable;
  const reply = session.request("state");
  await pass(17_500);
  assert.deepEqual(gaps(), [500, 1000, 2000, 4000, 5000, 5000]);
  assert.ok(session.isOffline);

  server = replyWith(200, STARTED);
  await pass(5000);
  assert.deepEqual(await reply, STARTED);
  assert.ok(!session.isOffline);
});

for (const [chance, pause] of [
  [0, 375],
  [1, 625],
]) {
  test(`pages that failed together try again apart: after ${pause} ms`, async () => {
    Math.random.mock.mockImplementation(() => chance);
    server = unreachable;
    session.request("state");
    await pass(pause);
    assert.deepEqual(gaps(), [pause]);
  });
}

test("coming back online ends the pause", async () => {
  server = unreachable;
  session.request("state");
  await pass(125);
  window.dispatchEvent(new Event("online"));
  await later();
  assert.deepEqual(gaps(), [125]);
});

test("a silent server is given twice as long each time, up to a minute", async () => {
  server = silent;
  session.request("state");
  await pass(202_500);
  assert.deepEqual(gaps(), [10_000 + 500, 20_000 + 1000, 40_000 + 2000, 60_000 + 4000, 60_000 + 5000]);
});

for (const [status, body] of [
  [429, { code: "too_many" }],
  [503, { code: "unavailable" }],
  [404, { error: "A proxy's page" }],
  [200, { welcome: "A hotel's page" }],
]) {
  test(`${status} with ${JSON.stringify(body)} is tried again`, async () => {
    server = replyWith(status, body);
    session.request("state");
    await pass(500);
    assert.equal(sentAt.length, 2);
  });
}

test("Florp's own refusal is not tried again", async () => {
  server = replyWith(409, { code: "full", detail: "This study is full." });
  await assert.rejects(session.request("state"), Refusal);
  await pass(10_000);
  assert.equal(sentAt.length, 1);
  assert.ok(!session.isOffline);
});

test("the heartbeat comes every ten seconds, and rests while the page is hidden", async () => {
  server = replyWith(200, STARTED);
  session.begin(STARTED);
  await pass(30_000);
  assert.deepEqual(sentAt, [10_000, 20_000, 30_000]);

  document.hidden = true;
  await pass(25_000);
  document.hidden = false;
  document.dispatchEvent(new Event("visibilitychange"));
  assert.deepEqual(sentAt.slice(3), [55_000]);
});
