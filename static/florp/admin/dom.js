// Making elements, and talking to the server.

/** An element. Strings become text, never HTML; `onclick` and its like become listeners. */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

/** What Django's `json_script` put in the page. */
export const embedded = (id) => JSON.parse(document.getElementById(id).textContent);

/** Reads the current CSRF token. Signing in again, as in another tab, replaces the page's own. */
export function csrfToken() {
  const meta = document.querySelector("meta[name=csrf-token]");
  meta.content = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? meta.content;
  for (const field of document.getElementsByName("csrfmiddlewaretoken")) field.value = meta.content;
  return meta.content;
}

/** GETs, or POSTs an object or FormData. Gives the JSON reply with `ok`; a failure has a `detail` to show. */
export async function send(url, body) {
  const token = csrfToken();
  const post = body && { method: "POST", body: body instanceof FormData ? body : JSON.stringify(body) };
  let response;
  try {
    response = await fetch(url, { headers: { Accept: "application/json", "X-CSRFToken": token }, ...post });
    const reply = { ok: response.ok, ...(await response.json()) };
    return response.status === 503 ? { ...reply, code: "unreachable" } : reply;
  } catch {
    const isSignedOut = response?.redirected || response?.status === 403;
    const trouble =
      response?.status === 500
        ? "Florp met an unexpected error, which is in the server's log."
        : "The server cannot be reached.";
    const detail = isSignedOut ? "You have been signed out. Sign in again in another tab." : trouble;
    return { ok: false, code: "unreachable", detail };
  }
}
