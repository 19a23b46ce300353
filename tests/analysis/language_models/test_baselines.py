import math
import random
import unicodedata
from collections import Counter

import numpy as np
import pytest

from analysis.errors import FlorpError
from analysis.language_models.requests import OpenBlank, Sentence
from analysis.language_models.scorers import Training, load_scorer
from analysis.language_models.settings import ScoringSettings
from analysis.passages import Blank
from tests.skips import needs_models

TEXT = "We come home.\nThey go out, and we go out.\nThey come to the café.\nWe’ll come home.\n"


def trigram(store, text=TEXT, **settings):
    return load_scorer("trigram", ScoringSettings(**settings), training=Training(text, store))


def kneser_ney(lines):
    """Chen and Goodman's equations, written out on tuples."""
    padded = [["#", "#", *line, "#"] for line in lines]
    tables = [Counter(gram for line in padded for gram in zip(line, line[1:], line[2:], strict=False))]
    for _ in range(2):
        tables.append(Counter(gram[1:] for gram in tables[-1]))

    def chance(gram):
        if not gram:
            return 1 / (len(tables[2]) + 1)
        table = tables[3 - len(gram)]
        times = Counter(table.values())
        discount = times[1] / (times[1] + 2 * times[2])
        if not (seen := [count for other, count in table.items() if other[:-1] == gram[:-1]]):
            return chance(gram[1:])
        return (max(table[gram] - discount, 0) + discount * len(seen) * chance(gram[1:])) / sum(seen)

    return chance


def test_the_trigram_follows_kneser_and_ney(tmp_path):
    draw = random.Random(1)
    words = [f"w{number}" for number in range(40)]
    lines = [
        draw.choices(words, [1 / rank for rank in range(1, 41)], k=draw.randint(1, 8)) for _ in range(50)
    ]
    chance, model = kneser_ney(lines), trigram(tmp_path, "\n".join(map(" ".join, lines)))
    tried = [*lines[:5], *(draw.choices([*words[:9], "unseen"], k=5) for _ in range(20))]
    for line, score in zip(tried, model.score([Sentence(" ".join(line)) for line in tried]), strict=True):
        grams = zip(["#", "#", *line], ["#", *line], line, strict=False)
        assert score.log_probability == pytest.approx(sum(math.log(chance(gram)) for gram in grams))
    assert sum(chance(("w0", "w1", word)) for word in {*sum(lines, ["#", "unseen"])}) == pytest.approx(1)


def test_unknown_words_tie_below_known_ones(tmp_path):
    blanks = [Blank("We ", "", ("dash", "amble")), Blank("We ", "", ("dash", "café"))]
    tied, mixed = trigram(tmp_path).score(blanks)
    assert tied.tie and tied.scores[0].unknown
    assert mixed.best == (1,)


def test_the_right_context_counts_only_in_the_whole_sentence(tmp_path):
    blank = Blank("We ", " out.", ("come", "go"))
    assert [trigram(tmp_path, context=each).score([blank])[0].best for each in ("left", "sentence")] == [
        (0,),
        (1,),
    ]


def test_a_true_word_ranks_below_those_it_ties_with(tmp_path):
    model = trigram(tmp_path, "they come\nthey go\n" * 6, top_words=2)
    come, go, unknown = model.score([OpenBlank("They ", "", word) for word in ("come", "Go", "dash")])
    assert [(each.true_rank, each.tie) for each in (come, go)] == [(2, True)] * 2
    assert [word for word, _ in go.words] == ["come", "Go"]
    assert unknown.true_rank is None and unknown.true_score.unknown


def test_many_requests_keep_their_order_and_report_progress(tmp_path):
    model, fractions = trigram(tmp_path), []
    sentences = [Sentence("we " * (1 + number % 7)) for number in range(1300)]
    scores = model.score(sentences, lambda fraction, _: fractions.append(fraction))
    assert [score.tokens for score in scores] == [1 + number % 7 for number in range(1300)]
    assert fractions == sorted(fractions) and 0.9 < fractions[-1] <= 1


def test_a_text_saved_another_way_is_the_same_model(tmp_path):
    other = "\ufeff" + unicodedata.normalize("NFD", TEXT).replace("\n", " \r\n\r\n").replace("’", "'")
    assert trigram(tmp_path / "a").revision == trigram(tmp_path / "b", other).revision
    assert trigram(tmp_path / "a").revision != trigram(tmp_path / "a", TEXT + "Go.").revision


def test_words_are_found_in_other_scripts(tmp_path):
    scores = trigram(tmp_path).score([Sentence("किताब पढ़ो"), Sentence("我回家")])
    assert [score.tokens for score in scores] == [2, 3]


def test_a_saved_baseline_is_a_model_folder_without_pickles(tmp_path, monkeypatch):
    model, asked = trigram(tmp_path), [Sentence("We go home.")]
    [folder] = tmp_path.iterdir()
    with pytest.raises(FlorpError, match="FLORP_MODELS"):
        load_scorer(str(folder))
    monkeypatch.setenv("FLORP_MODELS", str(tmp_path))
    assert load_scorer(folder.name).score(asked) == model.score(asked)
    np.savez(folder / "baseline.npz", trigrams=np.array([{}]), counts=np.array([1]))
    with pytest.raises(FlorpError, match="damaged"):
        load_scorer(folder.name)


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    with pytest.raises(FlorpError, match="trained on a text"):
        load_scorer("trigram")
    with pytest.raises(FlorpError, match="fewer than 20 words"):
        trigram(tmp_path, "Too short.")
    monkeypatch.setattr("analysis.pretrained_models.find_spec", lambda name: None)
    for name, training in (("lstm", Training(TEXT, tmp_path)), ("openai-community/gpt2", None)):
        with pytest.raises(FlorpError, match=r"pip install .*\[models\]"):
            load_scorer(name, training=training)
    assert trigram(tmp_path).facts["kind"] == "trigram"


@pytest.mark.slow
@pytest.mark.xdist_group("language_models")
@needs_models
def test_the_lstm_learns_what_a_trigram_cannot_see(tmp_path):
    draw = random.Random(1)
    pairs = [("dog", "barks"), ("dogs", "bark")]
    lines = [
        f"{noun} over there {verb} at n{at}" for at, (noun, verb) in enumerate(draw.choices(pairs, k=400))
    ]
    training, settings = Training("\n".join(lines), tmp_path), ScoringSettings()
    blanks = [Blank(f"{noun} over there ", "", ("barks", "bark")) for noun, _ in pairs]
    model = load_scorer("lstm", settings, training=training)
    *choices, rare = model.score([*blanks, Blank("dog over there barks at ", "", ("unseen",))])
    assert all(each.scores[at].log_probability > math.log(0.9) for at, each in enumerate(choices))
    # Some unknown word is certain there, and each of the 400 has its share.
    assert rare.scores[0].log_probability == pytest.approx(-math.log(400), abs=0.3)
    messages = []
    again = load_scorer("lstm", settings, training=training, progress=lambda _, words: messages.append(words))
    assert again.revision == model.revision and not any("Training" in words for words in messages)
