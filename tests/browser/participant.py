"""Someone at a browser. Every wait is for a condition, so a slow machine only takes longer."""

from playwright.sync_api import expect

from tests.deployment import read_csv

ANSWERS = "**/answers"
PATIENCE_MS = 60_000
# Only the pauses before another try are random, and so have fractions. session.test.js checks their length.
QUICK_RETRIES = "{ const later = setTimeout; setTimeout = (work, ms) => later(work, ms % 1 ? ms / 8 : ms) };"


class Participant:
    def __init__(self, page, slug, researcher=None):
        self.page, self.slug, self.researcher = page, slug, researcher

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible(timeout=PATIENCE_MS)

    def is_at(self, number, total):
        expect(self.page.locator("#count")).to_have_text(f"{number} of {total}", timeout=PATIENCE_MS)

    def looks(self):
        """Input that precedes a screen's first frame does not answer it."""
        self.page.evaluate("new Promise(requestAnimationFrame)")

    def presses(self, *keys):
        for key in keys:
            self.looks()
            self.page.keyboard.press(key)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def clicks(self, *names):
        for name in names:
            self.button(name).wait_for()
            self.looks()
            self.button(name).click()

    def starts(self):
        self.sees("Thank you for your interest in this study.")
        self.presses("Enter")
        self.page.locator(".under-way").wait_for()
        return self

    def rates(self, *ratings):
        """By key, and returns the sentences that were rated."""
        sentences = []
        for rating in ratings:
            sentences.append(self.stimulus)
            self.presses(str(rating))
        return sentences

    @property
    def stimulus(self):
        return self.page.locator(".stimulus .text").text_content()

    @property
    def participation(self):
        """The study's latest, as the server has it."""
        return self.researcher.get(f"studies/{self.slug}/participations").json()["participations"][-1]

    @property
    def rows(self):
        """The export's rows for the latest participation."""
        table = read_csv(self.researcher.get(f"studies/{self.slug}/judgments.csv").text)
        number = str(self.participation["participation"])
        return [row for row in table if row["participation"] == number]

    def responses(self):
        """What the export holds once the page has said that all is saved."""
        self.sees("all your answers are saved")
        return [row["response"] for row in self.rows]
