import json
import re

import pytest

from analysis.errors import FlorpError
from experiments.spec.schema.page_words import WORDS, placeholders
from tests.paths import ROOT

LANGUAGES = {"es": "es", "de-AT": "de", "fr": "fr", "zh-Hans": "zh-Hans", "ja": "ja", "ar": "ar"}


def page_facts(client):
    return json.loads(re.search(r'id="page"[^>]*>(.*?)</script>', client.get("/s/small/").text)[1])


@pytest.mark.parametrize(("language", "voice"), LANGUAGES.items())
def test_the_page_has_every_text_of_its_catalogue(client, load_study, language, voice):
    load_study(language=language)
    facts = page_facts(client)
    assert facts["voice"] == {"lang": voice, "dir": "rtl" if language == "ar" else "ltr"}
    source = (ROOT / f"experiments/locale/{language[:2]}/LC_MESSAGES/django.po").read_text(encoding="utf-8")
    entries = re.findall(r'msgctxt "participant"\nmsgid (".*")\nmsgstr (".+")', source)
    written = {json.loads(english): json.loads(text) for english, text in entries}
    assert facts["strings"] == {name: written[english] for name, english in WORDS.items()}
    assert all(placeholders(english) == placeholders(text) for english, text in written.items())


def test_a_study_rewords_a_text_in_a_language_with_no_catalogue_and_keeps_its_version(client, load_study):
    load_study(language="nl")
    study = load_study(language="nl", wording={"start": "</script>Beginnen"})
    facts = page_facts(client)
    assert facts["strings"] == WORDS | {"start": "</script>Beginnen"} and facts["voice"]["lang"] == "en"
    assert (facts["reworded"], study.version.number) == (["start"], 1)


@pytest.mark.parametrize(
    ("wording", "words"),
    [
        ({"strat": "Go"}, "Did you mean 'start'"),
        ({"count": "{n}"}, "nothing fills"),
        ({"start": " "}, "1 to"),
    ],
)
def test_wording_that_cannot_be_shown_is_refused(load_study, wording, words):
    with pytest.raises(FlorpError, match=words):
        load_study(wording=wording)
