"""WCAG 2.2 AA, as far as a program can tell."""

from axe_playwright_python.sync_playwright import Axe

AXE = Axe().axe_script
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
VIOLATIONS = """async (runOnly) => {
  // Left to itself, axe passes over text of one character, such as a rating.
  const checks = {"color-contrast": {options: {ignoreLength: true}}};
  const {violations} = await axe.run({runOnly, checks, resultTypes: ["violations"], preload: false});
  return violations.flatMap(({id, nodes}) => nodes.map(({html}) => `${id}: ${html}`));
}"""


def check_screen(person):
    """At the narrowest width that WCAG asks for, in light colours and in dark."""
    page = person.page
    page.set_viewport_size({"width": 320, "height": 568})
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE)
    page.emulate_media(color_scheme="dark")
    violations = page.evaluate(VIOLATIONS, ["color-contrast"])
    page.emulate_media(color_scheme="light")
    violations += page.evaluate(VIOLATIONS, WCAG_22_AA)
    assert not violations, "\n".join(violations)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
