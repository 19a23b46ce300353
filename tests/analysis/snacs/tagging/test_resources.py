"""WordNet, spaCy's pipelines, and where pretrained models may come from."""

import pandas as pd
import pytest

import florp
from analysis.base import ignore_progress
from analysis.errors import FlorpError
from analysis.pretrained_models import model_folder, own_model
from analysis.snacs.tagging.parsing import DEFAULT_PARSER, annotate, entity_of, has_parser
from analysis.snacs.tagging.wordnet import wordnet_features, wordnet_folder
from tests.analysis.snacs.tagging import corpora
from tests.skips import needs_models

pytestmark = pytest.mark.xdist_group("language_models")


@pytest.mark.skipif(wordnet_folder() is None, reason="WordNet is not installed")
def test_wordnet_gives_senses_wholes_and_ancestors():
    features = wordnet_features(wordnet_folder(), "kitchen", "NOUN")
    assert {"first file=06", "#p=dwelling.06.0", "hypernym=room.06.0", "hypernym=entity.03.0"} <= set(
        features
    )
    assert wordnet_features(wordnet_folder(), "kitchen", "") == features
    assert wordnet_features(wordnet_folder(), "kitchen", "VERB") == ()


@pytest.mark.parametrize("name", ["{folder}", "../mine", "./mine", "mine/..", "a/b/c", "~/mine"])
def test_a_model_is_named_and_never_given_by_its_path(name, monkeypatch, tmp_path):
    (tmp_path / "mine").mkdir()
    monkeypatch.setenv("FLORP_MODELS", str(tmp_path))
    assert model_folder("mine") == tmp_path / "mine"
    with pytest.raises(FlorpError, match="is no model's name"):
        own_model(name.format(folder=tmp_path / "mine"))


@needs_models
def test_only_a_pipeline_counts_as_a_parser():
    with pytest.raises(FlorpError, match="'pandas' is not installed"):
        florp.analyze("snacs_tagger", corpora.training(), parser="pandas")


@pytest.mark.slow
@needs_models
def test_a_folder_that_holds_no_model_is_refused(monkeypatch, tmp_path):
    (tmp_path / "empty").mkdir()
    monkeypatch.setenv("FLORP_MODELS", str(tmp_path))
    with pytest.raises(FlorpError, match="The model 'empty' cannot be loaded"):
        florp.analyze("snacs_tagger", corpora.training(), method="transformer", model="empty")


@pytest.fixture
def pipelines(monkeypatch, tmp_path):
    monkeypatch.setenv("FLORP_MODELS", str(tmp_path))
    return tmp_path


@pytest.mark.slow
@needs_models
def test_named_entities_carry_over_to_new_names(pipelines):
    import spacy

    names = {"GPE": ["Xa", "Xb", "Xc", "Qq"], "DATE": ["Ya", "Yb", "Yc", "Zz"]}
    pipeline = spacy.blank("xx")
    patterns = [{"label": kind, "pattern": [{"ORTH": name}]} for kind in names for name in names[kind]]
    pipeline.add_pipe("entity_ruler").add_patterns(patterns)
    pipeline.to_disk(pipelines / "names")
    table = pd.DataFrame(
        {"tokens": f"in {name}", "targets": f"1={label}"}
        for kind, label in (("GPE", "Locus"), ("DATE", "Time"))
        for name in names[kind]
    )
    training, test = table.drop(index=[3, 7]), table.loc[[3, 7]]
    assert florp.analyze("snacs_tagger", training, test=test).summary["full"] == 0.5
    assert florp.analyze("snacs_tagger", training, test=test, parser="names").summary["full"] == 1
    with pytest.raises(FlorpError, match="'names' has no parser"):
        florp.analyze("snacs_tagger", training, parser="names", syntax="auto")


@pytest.mark.slow
@needs_models
def test_a_parsers_trees_replace_the_corpuss_and_become_universal(pipelines):
    import spacy
    from spacy.training import Example

    words = ["They", "ran", "out", "of", "town"]
    tree = {"heads": [1, 1, 1, 2, 3], "deps": ["nsubj", "ROOT", "prep", "prep", "pobj"]}
    spacy.util.fix_random_seed(1)
    pipeline = spacy.blank("xx")
    pipeline.add_pipe("parser", config={"min_action_freq": 1})
    examples = [Example.from_dict(pipeline.make_doc(" ".join(words)), tree)]
    optimizer = pipeline.initialize(lambda: examples)
    for _ in range(30):
        pipeline.update(examples, sgd=optimizer)
    pipeline.to_disk(pipelines / "trees")
    wrong = corpora.parsed(" ".join(f"{word}/X/0/root" for word in words), "3 4=Source")
    (sentence,) = annotate([wrong], "trees", syntax=True, progress=ignore_progress)
    relations = [f"{word.head}:{word.deprel}" for word in sentence.words]
    assert relations == ["2:nsubj", "0:root", "5:case", "5:case", "2:obl"]
    assert sentence.targets == wrong.targets


@pytest.mark.slow
@pytest.mark.skipif(not has_parser(DEFAULT_PARSER), reason="spaCy's English pipeline is not installed")
def test_the_english_pipeline_gives_lemmas_trees_and_entities():
    sentences = [corpora.plain("My cousins lived in Paris .")]
    (sentence,) = annotate(sentences, DEFAULT_PARSER, syntax=True, progress=ignore_progress)
    assert [word.deprel for word in sentence.words] == ["nmod:poss", "nsubj", "root", "case", "obl", "punct"]
    assert (sentence.words[2].lemma, entity_of(sentence.words[4])) == ("live", "GPE")
