// Copying a secret that is shown once, and asking before what cannot be undone.

const secret = document.querySelector(".secret");
if (secret) {
  const field = secret.querySelector("input");
  const button = secret.querySelector("button");
  // Otherwise a reload would send the form again, and make a second one.
  history.replaceState(null, "", secret.dataset.page);
  field.addEventListener("focus", () => field.select());
  field.select();
  button.addEventListener("click", async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      button.textContent = "Copied";
    } catch {
      // Without HTTPS there is no navigator.clipboard.
      button.textContent = document.execCommand("copy") ? "Copied" : "Copy it by hand";
    }
  });
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
