// Keeps the dashboard up to date. Only what has changed is touched, so that focus, scrolling, a selection
// and a screen reader's place all stay where they are.

import { el } from "../dom.js";

const EVERY_MS = 3000;
const TIMEOUT_MS = 20_000;
const updating = document.getElementById("updating");
const connection = document.getElementById("connection");

const isSame = (old, fresh) => old.nodeName === fresh.nodeName && old.id === fresh.id;

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes)
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    // An element with an id is the same one wherever it has moved to. Others go by their place.
    const kept = child.id
      ? [...old.children].find((each) => isSame(each, child))
      : next && isSame(next, child) && next;
    if (!kept) {
      old.insertBefore(child, next);
      continue;
    }
    while (next !== kept) next = remove(next);
    next = kept.nextSibling;
    patch(kept, child);
  }
  while (next) next = remove(next);
}

function remove(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

function show(html) {
  const focused = document.activeElement;
  const [owner, region] = [focused.closest("[id]"), focused.closest("[tabindex='-1']")];
  for (const fresh of new DOMParser().parseFromString(html, "text/html").querySelectorAll("[data-live]")) {
    patch(document.getElementById(fresh.id), fresh);
  }
  if (focused.isConnected) return;
  // The focused element is gone: its job has moved or ended, or the study's state has changed.
  const again = focused.matches("button") && document.getElementById(owner.id)?.querySelector("button");
  (again || region).focus({ preventScroll: true });
}

function say(trouble) {
  if (connection.textContent !== trouble)
    connection.replaceChildren(trouble && el("p", { class: "note warning" }, trouble));
}

async function refresh() {
  try {
    const reply = await fetch(updating.dataset.url + location.search, {
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (reply.redirected || reply.status === 403 || reply.status === 404) {
      return say(
        "You have been signed out, or are no longer on this study's team. These figures are out of date.",
      );
    }
    if (!reply.ok) throw new Error(reply.statusText);
    show(await reply.text());
    say("");
  } catch {
    say("The server cannot be reached, so these figures may be out of date. Trying again.");
  }
}

for (;;) {
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
  if (updating.checked && !document.hidden) await refresh();
}
