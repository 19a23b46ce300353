// What both tasks about arguments share: the sentence's look, and saving a trial that can be revised.

export const css = `
body:has(.roles) { max-width: 52rem }
.roles .sentence { position: sticky; top: 0; z-index: 1; max-height: 38vh; margin: .75rem 0; padding: .7rem .9rem; overflow: auto;
  border: 1px solid var(--line); border-radius: .75rem; background: var(--card); font-size: 1.3rem; line-height: 1.7 }
.roles .predicate { padding: .05em .25em; border-radius: .3rem; background: var(--tint); color: var(--accent); font-weight: 700 }
.roles .argument { padding: .05em .25em; border-bottom: 2px solid var(--edge); border-radius: .3rem .3rem 0 0; background: var(--warm); color: inherit;
  -webkit-box-decoration-break: clone; box-decoration-break: clone }
.roles .prompt { margin: .5rem 0; color: inherit; font-size: 1rem; text-align: start }
.roles kbd { color: var(--quiet); font: .8rem monospace }
.roles [aria-pressed=true] { border-color: var(--accent); background: var(--accent); color: var(--on-accent) }
.roles [aria-pressed=true] :is(kbd, small) { color: inherit }
.roles .actions { margin-top: 1.25rem }
.roles .problem { margin: .5rem 0 0; color: var(--wrong); text-align: center }
.roles .hint { margin-top: .75rem }
.answered .roles .sentence { position: static }
@media (hover: none) { .roles kbd { display: none } }
@media (max-width: 40rem) { .roles .sentence { font-size: 1.1rem } }`;

export const ENGLISH = { lang: "en", dir: "ltr" };

/** A whole response is saved at once where it can be revised, and anything less is kept as a draft. */
export function remember(work, draft, response) {
  if (response && work.save) work.save(response);
  else work.keep(draft);
}

/** Scrolls just enough for the node to be seen below the sentence, which stays at the top. */
export function reveal(node, sentence) {
  node.style.scrollMargin = `${sentence.offsetHeight + 12}px 0 5rem`;
  node.focus({ preventScroll: true });
  node.scrollIntoView({ block: "nearest" });
}
