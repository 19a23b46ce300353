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
  controls.push(".paced", ".maze");
  const kindOf = (part) => controls.find((each) => part.querySelector(each));
  return {
    kinds: (parts.length ? parts : [section]).map(kindOf),
    isForm: parts.length > 0,
    confirms: Boolean(section.querySelector(".primary")),
    text: section.innerText,
  };
}"""
TYPED = "a typed answer"
# Keeps the steps that the server sends, which say where a maze's right words are.
KEEP_STEPS = """{
  const {json} = Response.prototype;
  window.mazes = [];
  const find = (value) =>
    value?.pairs ? mazes.push(value) : typeof value === "object" && Object.values(value ?? {}).forEach(find);
  Response.prototype.json = async function () {
    const reply = await json.call(this);
    return find(reply), reply;
  };
}"""
SIDES = """() => {
  const left = [...document.querySelectorAll(".maze button:first-child .chunk")]
    .map((each) => each.textContent).join();
  return mazes.find(({pairs}) => pairs.map(([word]) => word.replace(/<.*?>/g, "")).join() === left).sides;
}"""
# What is uncovered, and where every chunk and button lies on the page.
READING = """() => ({
  now: [...document.querySelectorAll(".chunk.now")].map((each) => each.textContent),
  visible: [...document.querySelectorAll(".chunk > *")]
    .filter((each) => each.checkVisibility({visibilityProperty: true})).map((each) => each.textContent),
  boxes: [...document.querySelectorAll(".chunk, .chunked button")]
    .flatMap((each) => [...each.getClientRects()])
    .map(({x, y, width, height}) => [x + scrollX, y + scrollY, width, height].map(Math.round)),
  isWrong: Boolean(document.querySelector(".mistaken")),
})"""


def take(person, *, by_keys, look=lambda screen: None, reader=None):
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
            if kind in (".paced", ".maze") and reader:
                reader(page)
            elif kind in (".paced", ".maze"):
                read(page, by_keys=by_keys, look=lambda: look(screen | {"kinds": [kind, "midway"]}))  # noqa: B023
            elif kind:
                _answer(page, part.locator(kind).last, kind, by_keys)
        if screen["confirms"]:
            _press(page, page.locator("section .primary"), by_keys)


def press_in_text(page, button, by_keys):
    if by_keys:
        page.keyboard.press(button.get_attribute("aria-keyshortcuts"))
    else:
        box = button.bounding_box()
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def sides_to_press(page):
    """Which button each press of the sentence is for. Self-paced reading takes one more, to begin."""
    if page.locator(".maze").count():
        return page.evaluate(SIDES)
    return [0] * (page.locator(".chunk:not(.now)").count() + 1)


def read(page, *, by_keys, look=lambda: None):
    """Reads a sentence to its end. Each press must uncover one step and move nothing.

    In a maze it takes the side that the page says is right, and gives what it saw at each step.
    """
    buttons, seen = page.locator(".chunked button"), []
    boxes = page.evaluate(READING)["boxes"]
    for place, side in enumerate(sides_to_press(page)):
        state = page.evaluate(READING)
        assert state["boxes"] == boxes and state["visible"] == state["now"] and not state["isWrong"]
        seen.append(state["now"])
        if place == 2:
            look()
            boxes = page.evaluate(READING)["boxes"]
        press_in_text(page, buttons.nth(side), by_keys)
    return seen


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
