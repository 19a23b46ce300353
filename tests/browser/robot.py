"""Takes any study by what is on the screen, with taps or with the keyboard alone."""

from tests.browser.participant import PATIENCE_MS

# Resolves to what a screen asks for, once it takes input and has not been dealt with.
NEXT_SCREEN = """() => {
  const section = document.querySelector("section:not([data-done])");
  if (document.querySelector(".done")) return {isOver: true};
  const open = section && !document.querySelector(".settling") && !section.querySelector("[inert]");
  const usable = "[role=slider], :is(button:not(.play), input, textarea):enabled";
  if (!open || !section.querySelector(usable)) return null;
  const parts = [...section.querySelectorAll(".question")];
  const controls = ["[role=slider]", ".typed", ".ticks input", ".choices button", ".scale button"];
  const kindOf = (part) => controls.find((each) => part.querySelector(each));
  return {
    kinds: (parts.length ? parts : [section]).map(kindOf),
    isForm: parts.length > 0,
    confirms: Boolean(section.querySelector(".primary")),
    text: section.innerText,
  };
}"""
TYPED = "a typed answer"


def take(person, *, by_keys, look=lambda screen: None):
    """Picks each question's last choice, or the top of its scale. Returns the text of each screen."""
    page, texts = person.page, []
    while True:
        screen = page.wait_for_function(NEXT_SCREEN, timeout=PATIENCE_MS).json_value()
        if screen.get("isOver"):
            return texts
        texts.append(screen["text"])
        look(screen)
        person.looks()
        page.evaluate("document.querySelector('section').dataset.done = true")
        for place, kind in enumerate(screen["kinds"]):
            part = page.locator(".question").nth(place) if screen["isForm"] else page.locator("section")
            if kind:
                _answer(page, part.locator(kind).last, kind, by_keys)
        if screen["confirms"]:
            _press(page, page.locator("section .primary"), by_keys)


def _answer(page, control, kind, by_keys):
    if kind == "[role=slider]" and not by_keys:
        box, is_rtl = control.bounding_box(), page.evaluate("document.dir") == "rtl"
        control.click(position={"x": 0.1 if is_rtl else box["width"] - 0.1, "y": box["height"] / 2})
    elif kind == "[role=slider]":
        _tab_to(page, control)
        page.keyboard.press("End")
    elif kind == ".typed":
        _tab_to(page, control) if by_keys else control.click()
        page.keyboard.type(TYPED)
    else:
        _press(page, control, by_keys)


def _press(page, control, by_keys):
    if not by_keys:
        control.click()
    elif (
        key := control.get_attribute("aria-keyshortcuts") if page.locator(".question").count() == 0 else None
    ):
        if key == "Enter":
            _tab_to(page, control)
        page.keyboard.press(key)
    else:
        _tab_to(page, control)
        page.keyboard.press("Space")


def _tab_to(page, control):
    for _ in range(30):
        if control.evaluate("node => node === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError("The keyboard does not reach this control.")
