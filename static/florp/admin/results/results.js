// Behaviour that the results pages share. Their elements get replaced, so listeners are on the document.

const SAID_FOR_MS = 4000;

function say(node, words) {
  node.dataset.label ??= node.textContent;
  node.textContent = words;
  setTimeout(() => (node.textContent = node.dataset.label), SAID_FOR_MS);
}

async function copy(button) {
  const paragraph = document.getElementById(button.dataset.copyText);
  getSelection().selectAllChildren(paragraph);
  // Plain HTTP, as on a lab's network, has no navigator.clipboard.
  const isCopied = await navigator.clipboard?.writeText(paragraph.textContent).then(
    () => true,
    () => false,
  );
  say(button, isCopied || document.execCommand("copy") ? "Copied" : "Copy it with your keyboard");
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.copyText) copy(target);
  if (target.dataset.slow) say(target, target.dataset.slow);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

const fresh = document.querySelector("[data-fetch]");
if (fresh) {
  history.replaceState(null, "", location.pathname);
  fresh.download = "";
  fresh.click();
}
