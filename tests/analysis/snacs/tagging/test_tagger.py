"""Training, ranking and saving, as the editor's worker does them."""

import io
from dataclasses import replace

import pandas as pd
import pytest

from analysis.errors import FlorpError
from analysis.snacs.inventory import built_in
from analysis.snacs.tagging.tagger import load_tagger, train_tagger
from tests.analysis.snacs.tagging import corpora
from tests.analysis.snacs.tagging.corpora import plain, share_right
from tests.skips import needs_models

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
NEURAL = [
    pytest.param(method, marks=[pytest.mark.slow, needs_models]) for method in ("bilstm", "transformer")
]
LOCUS, TIME, GOAL = (("p." + name,) * 2 for name in ("Locus", "Time", "Goal"))
# The model is then loaded once.
pytestmark = pytest.mark.xdist_group("language_models")


def train(method, sentences, **options):
    return train_tagger(method, sentences, built_in(), model=SMALL, **options)


def test_the_baseline_breaks_a_tie_by_order_and_gives_a_new_lemma_the_commonest_pair():
    lessons = ["At noon", "1=Time"], ["at home", "1=Locus"], *[["to Oslo", "1=Goal"]] * 2
    tagger = train("most_frequent", [plain(*each) for each in lessons])
    asked = [plain("at last", "1 2"), plain("Hello"), plain("via Rome to me", "1; 3")]
    assert tagger.rank(asked) == [[[TIME, LOCUS, GOAL]], [], [[GOAL, TIME, LOCUS]] * 2]


@pytest.mark.parametrize("method", ["features", *NEURAL])
def test_a_tagger_learns_from_context_and_is_the_same_once_saved(method):
    steps = []
    tagger = train(
        method, corpora.with_trees(corpora.training()), progress=lambda done, _: steps.append(done)
    )
    parsed, unparsed = corpora.with_trees(corpora.held_out()), corpora.sentences(corpora.held_out())
    assert share_right(tagger, parsed) == share_right(tagger, unparsed) == 1
    loaded = load_tagger(tagger.to_bytes())
    assert loaded.rank(parsed) == tagger.rank(parsed)
    assert [[each.tokens for each in found] for found in loaded.find_targets(unparsed)] == [[(3,)]] * 12
    assert steps == sorted(steps) and 0 <= steps[0] < steps[-1] <= 1


@pytest.mark.parametrize("method", ["most_frequent", "features", *NEURAL])
def test_one_labelled_target_is_enough(method):
    tagger = train(method, [plain("in", "1=Locus"), plain("out of luck", "1 2=??"), plain("up", "1")])
    assert tagger.rank([plain("नदी के पास", "2 3"), plain("on", "1")]) == [[[LOCUS]], [[LOCUS]]]
    assert tagger.rank([]) == [] and tagger.rank([plain("Hello")]) == [[]]


@pytest.mark.parametrize("flipped", [False, True])
def test_two_labels_are_told_apart(flipped):
    lessons = [plain("in Oslo", "1=Locus"), plain("during lunch", "1=Time")]
    assert share_right(train("features", lessons[::-1] if flipped else lessons), lessons) == 1


def test_syntax_that_training_lacked_changes_nothing():
    tagger = train("features", corpora.sentences(corpora.training()))
    parsed = corpora.parsed(
        "They/PRON/2/nsubj ate/VERB/0/root in/ADP/5/case winter/NOUN/5/x hotels/NOUN/2/obl", "3"
    )
    assert tagger.rank([parsed]) == tagger.rank([plain("They ate in winter hotels", "3")])


def test_a_long_corpus_is_ranked_in_pieces(monkeypatch):
    tagger = train("features", corpora.sentences(corpora.training()))
    monkeypatch.setattr("analysis.snacs.tagging.tagger.SENTENCES_AT_ONCE", 5)
    assert share_right(tagger, corpora.sentences(corpora.held_out())) == 1


def test_a_forbidden_function_is_never_proposed():
    lessons = [plain("to me", "1=Recipient")] * 3
    with pytest.raises(FlorpError, match="No target has a role and a function"):
        train("features", lessons)
    tagger = train("most_frequent", [*lessons, plain("to you", "1=Recipient>Goal")])
    assert tagger.rank(lessons[:1]) == [[[("p.Recipient", "p.Goal")]]]


@pytest.mark.parametrize(
    "damage",
    [
        lambda table: table.drop(index=1),
        lambda table: table.replace("p.Time", "p.Goal", regex=True),
        lambda table: table.replace("tagger 1", "tagger 0", regex=True),
        lambda table: corpora.training(),
    ],
)
def test_a_changed_or_foreign_file_is_no_tagger(damage):
    saved = train("features", corpora.sentences(corpora.held_out())).to_bytes()
    with pytest.raises(FlorpError, match="The tagger is damaged"):
        load_tagger(damage(pd.read_parquet(io.BytesIO(saved))).to_parquet(index=False))


@pytest.mark.slow
@needs_models
def test_the_seed_settles_a_networks_weights():
    lessons = corpora.sentences(corpora.held_out())
    first, again, other = (train("transformer", lessons, seed=seed).to_bytes() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.slow
@needs_models
def test_a_sentence_too_long_for_the_model_is_read_to_its_end():
    from analysis.base import ignore_progress
    from analysis.snacs.tagging.encoder import encode

    ((_, states),) = encode(SMALL, [["so"] * 600 + ["\u200b", "in", "winter"]], ignore_progress)
    assert len(states) == 603 and states[-2:].flatten(1).any(dim=1).all() and states.isfinite().all()


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr("analysis.pretrained_models.find_spec", lambda name: None)
    with pytest.raises(FlorpError, match=r"bilstm needs torch.*pip install '\.\[models\]'"):
        train("bilstm", [plain("in", "1=Locus")])


def test_a_tagger_that_knows_wordnet_says_when_it_is_gone(monkeypatch, tmp_path):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    tagger = train("features", lessons := [plain("in", "1=Locus")])
    elsewhere = replace(tagger.classifier, facts=tagger.classifier.facts | {"wordnet": True})
    with pytest.raises(FlorpError, match="trained with WordNet, which is not here"):
        replace(tagger, classifier=elsewhere).rank(lessons)
