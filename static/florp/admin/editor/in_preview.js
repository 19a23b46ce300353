// Runs before the participant's page, when that is a preview beside the editor.

// Until someone clicks in the preview, it must not take the focus from the editor.
const { focus } = HTMLElement.prototype;
HTMLElement.prototype.focus = function (...options) {
  if (document.hasFocus()) focus.apply(this, options);
};

// These requests go to the admin, which requires the editor's CSRF token.
const { fetch } = window;
const token = parent.document.querySelector("meta[name=csrf-token]")?.content;
window.fetch = (url, options) =>
  fetch(url, { ...options, headers: { ...options?.headers, "X-CSRFToken": token } });

// The welcome screen says nothing about the design, so Start is pressed at once.
const pressing = setInterval(() => {
  if (document.body.classList.contains("opening")) document.querySelector("main .primary")?.click();
  else if (!document.querySelector(".waiting")) clearInterval(pressing);
}, 50);
