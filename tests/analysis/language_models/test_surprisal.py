"""Each chunk's surprisal, against the model run plainly."""

import math

import pytest

from analysis.chunks import parse_chunks
from analysis.language_models.requests import ChunkedText, NextWords, Sentence, Unscorable
from analysis.language_models.scorers import Training, load_scorer
from analysis.language_models.settings import ScoringSettings
from analysis.passages import Blank
from tests.analysis.language_models.test_pretrained import Plain
from tests.skips import needs_models

TEXT = "My aunt thinks that the ferrymen will come by later."


def reading(text, **options):
    return ChunkedText(tuple(parse_chunks(text)), **options)


def logs(answer):
    return [score.log_probability for score in answer.scores]


def test_a_baseline_scores_each_chunk_after_those_before_it(tmp_path):
    scorer = load_scorer("trigram", training=Training(f"{TEXT}\nMy aunt will come.\n" * 3, tmp_path))
    asked = [reading("aunt will | come.", context="My"), Blank("My aunt will ", "", ("come.",)), reading(" ")]
    chunks, blank, empty = scorer.score(asked)
    assert chunks.scores[1] == blank.scores[0]
    assert chunks.scores[1].surprisal == pytest.approx(-math.log2(math.exp(logs(blank)[0])))
    assert isinstance(empty, Unscorable)


@pytest.fixture(scope="module")
def folder(tiny_model):
    return tiny_model("gpt2", limit=32)


@pytest.fixture(scope="module")
def scorer(folder):
    return load_scorer(str(folder), ScoringSettings(start_token=True), paths=True)


@pytest.mark.slow
@pytest.mark.xdist_group("language_models")
@needs_models
class TestTransformers:
    def test_the_space_before_a_word_counts_for_the_word_that_it_ends(self, folder, scorer):
        plain, words = Plain(folder), TEXT.split()
        starts = [at for text, at in plain.tokenizer.get_vocab().items() if text.startswith("Ġ")]
        texts = [" ".join(words[:count]) for count in range(1, len(words) + 1)]
        totals = [plain.whole(text) for text in texts]
        ends = [plain.logs([0, *plain.ids(text)])[-1, starts].logsumexp(0).item() for text in texts]
        for word_ends, sums in [(False, totals), (True, list(map(sum, zip(totals, ends, strict=True))))]:
            [answer] = scorer.score([reading(TEXT, word_ends=word_ends)])
            expected = [after - before for before, after in zip([0, *sums], sums, strict=False)]
            assert logs(answer) == pytest.approx(expected, abs=1e-4) and not answer.cut

    def test_a_text_longer_than_the_window_is_scored_whole(self, scorer):
        long = " ".join([TEXT] * 6)
        chunks, whole, ended, short = scorer.score(
            [reading(long, word_ends=False), Sentence(long), reading(long), reading(TEXT)]
        )
        assert len(chunks.scores) == 60 and chunks.scores[-1].cut and not chunks.scores[0].cut
        assert sum(logs(chunks)) == pytest.approx(whole.log_probability, abs=1e-3)
        assert logs(ended)[:10] == pytest.approx(logs(short), abs=1e-4) and max(logs(ended)) < 0

    def test_a_token_is_broken_between_chunks_and_unspaced_text_gets_no_spaces(self, folder, scorer):
        plain = Plain(folder)
        assert len(plain.ids(" neighbours")) == 1
        broken, chinese = scorer.score([reading("The | neigh|bours", word_ends=False), reading("猫|睡了")])
        before = [0, *plain.ids("The"), *plain.ids(" neigh")]
        assert logs(broken)[2] == pytest.approx(plain.after(before, plain.ids("bours")), abs=1e-4)
        assert sum(logs(chinese)) == pytest.approx(plain.whole("猫睡了"), abs=1e-4)

    def test_a_first_token_is_the_whole_words_score_or_a_bound(self, scorer):
        words = ("come", "skedaddle")
        first, full = scorer.score([NextWords("They will ", words), Blank("They will ", "", words)])
        assert first.whole == (True, False)
        assert first.log_probabilities[0] == pytest.approx(logs(full)[0], abs=1e-5)
        assert first.log_probabilities[1] > logs(full)[1]

    def test_a_masked_model_refuses(self, tiny_model):
        [answer] = load_scorer(str(tiny_model("roberta", masked=True)), paths=True).score([reading(TEXT)])
        assert "gives no surprisal" in answer.reason
