// Sends a table from the page, so that the chosen file is still there after a fault.

import { send } from "../dom.js";

const form = document.getElementById("upload");
const button = form.querySelector("button");
const { file } = form.elements;

function showFault(name, message) {
  const field = form.elements[name] ?? file;
  document.getElementById(`${field.id}-fault`).textContent = message;
  field.setAttribute("aria-invalid", "true");
  if (field !== file) form.querySelector("details").open = true;
  field.focus();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  for (const fault of form.querySelectorAll(".fault")) fault.replaceChildren();
  for (const field of form.elements) field.removeAttribute("aria-invalid");
  if (file.files[0]?.size > file.dataset.most) return showFault("file", file.dataset.tooLarge);
  Object.assign(button, { disabled: true, textContent: "Reading…" });
  const reply = await send(location.href, new FormData(form));
  Object.assign(button, { disabled: false, textContent: "Upload" });
  if (reply.ok) return location.assign(reply.url);
  for (const { path, message } of reply.faults ?? [{ path: [], message: reply.detail }])
    showFault(path[0], message);
});
