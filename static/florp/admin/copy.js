// A button with data-copy="ID" copies that field's text.

import { el } from "./dom.js";

const SAID_FOR_MS = 4000;

for (const button of document.querySelectorAll("[data-copy]")) {
  const news = el("span", { role: "status", class: "quiet" });
  button.parentElement.append(news);
  button.addEventListener("click", async () => {
    const field = document.getElementById(button.dataset.copy);
    // Plain HTTP, as on a lab's network, has no navigator.clipboard.
    let isCopied = await navigator.clipboard?.writeText(field.value).then(
      () => true,
      () => false,
    );
    if (!isCopied) {
      field.select();
      isCopied = document.execCommand("copy");
    }
    news.textContent = isCopied ? "Copied" : "Selected: copy it with your keyboard";
    setTimeout(() => news.replaceChildren(), SAID_FOR_MS);
  });
}
