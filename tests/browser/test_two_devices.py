"""One annotator on two devices, which edit, lose their connection, return and reload in a seeded order.

The model knows what each screen has shown and what each key should do to it. Two things must always hold:
whatever a page calls saved has reached the server, and a device replaces only a state that it has shown.
"""

import random
from collections import Counter, defaultdict
from itertools import cycle

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import load_studies
from tests.browser.participant import ANSWERS, PATIENCE_MS
from tests.experiments.operations.annotation.studies import BLOCK
from tests.studies import write_study

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]

SENTENCES = "tokens,targets\n" + "".join(
    f"Sentence {n} lay on the mat by the door .,4; 7\n" for n in range(4)
)
ITEMS, WORDS, STEPS = (1, 2), (1, 4, 7), 70
UNTOUCHED = frozenset({4: "", 7: ""}.items())
LABELS = "Locus Goal Path Time Topic Source Manner Means Duration Frequency Extent Direction Purpose Cost"
COUNT_REQUESTS = """
setInterval = () => {};
window.underWay = 0;
{
  const { fetch } = window;
  window.fetch = async (...request) => {
    underWay++;
    try {
      const reply = await fetch(...request);
      const body = await reply.json();
      return { ok: reply.ok, status: reply.status, json: async () => body };
    } finally {
      setTimeout(() => underWay--);
    }
  };
}"""
READ_SCREEN = """() => ({
  item: parseInt(document.getElementById("count").textContent),
  status: document.querySelector(".saved").textContent,
  notice: document.querySelector(".work p").textContent,
  targets: [...document.querySelectorAll(".word.target")].map((word) =>
    [+word.querySelector("small").textContent, word.querySelector(".given")?.textContent ?? ""]),
})"""


@pytest.fixture(scope="module")
def studies(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two-devices")
    load_studies(server, [write_study(folder, {"sentences.csv": SENTENCES}, slug="devices", blocks=[BLOCK])])


class Server:
    """Every state that each item has had. A state is a set of word numbers, each with its label."""

    def __init__(self, api, token):
        self.api, self.token, self.unseen = api, token, []
        self.history = {item: [UNTOUCHED] for item in ITEMS}

    def after_a_request_of(self, device):
        for position, held in self.api.get(f"participations/{self.token}").json()["responses"].items():
            item, targets = int(position), (held.get("draft") or held["response"])["targets"]
            state = frozenset((each["tokens"][0], each["role"].removeprefix("p.")) for each in targets)
            if state != (before := self.history[item][-1]):
                if before not in device.shown_before[item].get(state, ()):
                    self.unseen.append((item, sorted(before), sorted(state)))
                self.history[item].append(state)


class Device:
    def __init__(self, person, server, seen):
        self.person, self.page, self.server, self.seen = person, person.page, server, seen
        self.connection, self.is_retrying = "on", False
        self.shown = defaultdict(set)
        self.shown_before = defaultdict(dict)
        """By item and by each state that this device made, the states that it had shown by then."""
        self.made, self.overtaken, self.told = {}, {}, set()
        self.page.add_init_script(COUNT_REQUESTS)
        self.page.route(ANSWERS, self.carry)
        self.page.reload()

    def carry(self, route):
        if self.connection == "off":
            self.is_retrying = True
            route.abort()
            return
        reply = route.fetch()
        self.server.after_a_request_of(self)
        if self.connection == "loses the reply":
            self.connection, self.is_retrying = "off", True
            self.seen["lost replies"] += 1
            route.abort()
        else:
            route.fulfill(response=reply)
            self.is_retrying = False

    def look(self):
        """Once the page has come to rest. Checks what it calls saved."""
        self.page.locator(".saved").wait_for()
        while self.connection != "off" and self.is_retrying:
            self.page.evaluate("dispatchEvent(new Event('online')) || 0")
        self.page.wait_for_function("() => !underWay")
        screen = self.page.evaluate(READ_SCREEN)
        self.item, self.state = screen["item"], frozenset(map(tuple, screen["targets"]))
        self.shown[self.item].add(self.state)
        self.offers_mine = "Use mine instead" in screen["notice"]
        if self.offers_mine and self.state != self.made[self.item]:
            self.overtaken[self.item] = self.made[self.item]
            self.seen["conflicts"] += (self.item, self.made[self.item]) not in self.told
            self.told.add((self.item, self.made[self.item]))
        if screen["status"] == "All saved":
            self.seen["all saved"] += 1
            assert self.state in self.server.history.get(self.item, [UNTOUCHED])
            for item, state in self.made.items():
                assert state in self.server.history[item] or (item, state) in self.told
        assert not self.server.unseen

    def makes(self, state):
        self.made[self.item] = state = frozenset(state.items())
        self.shown[self.item].add(state)
        self.shown_before[self.item][state] = set(self.shown[self.item])

    def edit(self, rng, label):
        state, word = dict(self.state), rng.choice(WORDS)
        if word not in state:
            self.makes(state | {word: ""})
            self.page.keyboard.type(f"+{word}\n")
            return
        self.page.locator(".word").nth(word - 1).click()
        if rng.random() < 0.2:
            self.makes({other: given for other, given in state.items() if other != word})
            self.page.keyboard.type("-\n")
        else:
            self.makes(state | {word: label})
            self.page.keyboard.insert_text(label)
            self.page.keyboard.press("Enter")

    def go_to(self, item):
        self.page.keyboard.type(f"@{item}\n")
        self.page.keyboard.press("Escape")

    def wake(self):
        self.page.evaluate("dispatchEvent(new Event('focus'))")

    def reload(self):
        self.page.reload()
        self.is_retrying = False

    def act(self, rng, label):
        actions = {"edit": 9, "move": 2, "off": 2, "loses the reply": 1, "on": 3, "reload": 2, "wake": 1}
        (action,) = rng.choices(list(actions), list(actions.values()))
        if self.item not in ITEMS or action == "move":
            self.go_to(rng.choice(ITEMS))
        elif self.offers_mine and action == "edit" and rng.random() < 0.5:
            self.makes(dict(self.overtaken[self.item]))
            self.person.clicks("Use mine instead")
        elif action == "edit":
            self.edit(rng, label)
        elif action in ("reload", "wake"):
            getattr(self, action)()
        else:
            self.connection = action


@pytest.mark.parametrize("seed", [1, 2])
def test_what_is_called_saved_is_on_the_server_and_nothing_is_overwritten_unseen(enter, api, seed):
    rng, labels, seen = random.Random(seed), cycle(LABELS.split()), Counter()
    people = [enter("devices", f"A{seed}") for _ in range(2)]
    token = people[0].page.evaluate(
        "Object.entries(localStorage).find(([name]) => name.endsWith(':token'))[1]"
    )
    server = Server(api, token.strip('"'))
    devices = [Device(person, server, seen) for person in people]
    for _ in range(STEPS):
        device = rng.choice(devices)
        device.look()
        device.act(rng, next(labels))
        device.look()

    for device in devices:
        device.connection = "on"
        device.look()
    for device in devices:
        device.wake()
        device.look()
        assert device.state == server.history.get(device.item, [UNTOUCHED])[-1]
        # Work that never reached the server has been pointed out, or is being pointed out now.
        unsaved = [(item, state) for item, state in device.made.items() if state not in server.history[item]]
        if set(unsaved) - device.told:
            expect(device.page.locator(".saved")).to_contain_text("not saved", timeout=PATIENCE_MS)
    assert seen["conflicts"] and seen["all saved"], "This seed tries too little."
