"""A timed trial, a slider, a picture and audio in Firefox and WebKit."""

import pytest

from tests.browser.chromium import load_studies
from tests.browser.other_browsers import FIREFOX, WEBKIT, firefox, webkit
from tests.browser.participant import Participant
from tests.media import picture, sound
from tests.studies import write_study

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]

DECIDE = {"task": "forced_choice", "options": {"text": "<b>{word}</b>", "labels": ["word", "nonword"]}}
TRIAL = [
    {"fixation": 200},
    {"show": {"text": "prime"}, "duration": 100},
    DECIDE | {"keys": ["f", "j"], "timeout": 100_000},
    {"name": "sure", "show": {"picture": "red.png"}, "task": "slider", "options": {"prompt": "How sure?"}},
    {"name": "heard", "show": {"audio": "a.wav"}, "respond": "after_playback", "task": "likert"},
]
# Input counts from a screen's first frame, so this waits for two more.
READY = """((node) => {{
  const later = requestAnimationFrame;
  if (node && !node.dataset.seen) later(() => later(() => node.dataset.ready = 1));
  if (node) node.dataset.seen = 1;
  return node?.dataset.ready && !document.querySelector('.settling');
}})(document.querySelector('{}'))"""


@pytest.fixture(scope="module", autouse=True)
def study(server, tmp_path_factory):
    files = {"items.csv": "word\nbrontle\n", "red.png": picture(), "a.wav": sound()}
    block = {"name": "main", "items": "items.csv", "markup": True, "trial": TRIAL}
    load_studies(server, [write_study(tmp_path_factory.mktemp("other"), files, slug="other", blocks=[block])])


@pytest.mark.parametrize(
    "launch",
    [
        pytest.param(firefox, marks=pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed")),
        pytest.param(webkit, marks=pytest.mark.skipif(not WEBKIT, reason="WebKit's driver is not installed")),
    ],
)
def test_a_trial_with_timing_and_media(server, api, tmp_path, launch):
    with launch(tmp_path) as browser:

        def clicks(selector, across=0.5):
            browser.waits_for(READY.format(selector))
            browser.clicks(selector, across)

        browser.goto(f"{server.url}/s/other/")
        clicks(".welcome ~ .actions .primary")
        clicks(".message .primary")
        browser.waits_for(READY.format(".text b"))
        browser.presses("j")
        clicks("[role=slider]", 0.75)
        assert browser.evaluate("document.querySelector('img').naturalWidth") == 40
        clicks(".primary")
        clicks(".scale button:enabled:last-child")
        browser.waits_for("Boolean(document.querySelector('.done'))")
    decision, slider, heard = Participant(None, "other", api).rows
    assert (decision["response"], slider["response"]) == ("nonword", "75")
    assert (heard["response"], heard["plays"], heard["playback_failed"]) == ("7", "1", "0")
    assert float(decision["shown_ms"]) > 80 and float(decision["rt_ms"]) > 0
