// A sentence in its document, with a box in which each target gets a role and a function.

import { Editor } from "./snacs/editor.js";
import { View } from "./snacs/view.js";

export { css } from "./snacs/style.js";

function keysOf(editor) {
  const forwards = editor.step.direction === "rtl" ? -1 : 1;
  const always = {
    Enter: () => editor.run(),
    Escape: () => editor.escape(),
    ArrowUp: () => editor.highlight(-1),
    ArrowDown: () => editor.highlight(1),
  };
  const inAnEmptyBox = {
    ArrowLeft: () => editor.move(-forwards),
    ArrowRight: () => editor.move(forwards),
    Backspace: () => editor.escape(),
  };
  return editor.text ? always : { ...always, ...inAnEmptyBox };
}

// Not ui.ask(), which drops what is typed before the first frame. A practised annotator types ahead.
export default (step, ui, work) =>
  new Promise((resolve) => {
    const shownAt = performance.now();
    const editor = new Editor(step, work, (response) =>
      resolve({ response, rt_ms: Math.round(performance.now() - shownAt) }),
    );
    const act = (change) => {
      change();
      view.draw();
      work.setUnentered?.(editor.hasUnentered);
      view.box.focus({ preventScroll: true });
    };
    work.whenLeft?.(() => act(() => editor.enterNote()));
    const view = new View(editor, ui, act);
    view.box.addEventListener("input", (event) => act(() => editor.type(view.box.value, event.isComposing)));
    view.box.addEventListener("keydown", (event) => {
      const change = keysOf(editor)[event.key];
      const isPlain = !(
        event.altKey ||
        event.ctrlKey ||
        event.metaKey ||
        event.shiftKey ||
        ui.isComposing(event)
      );
      if (!change || !isPlain || event.defaultPrevented) return;
      event.preventDefault();
      act(change);
    });
    view.draw();
    ui.show(view.node);
  });
