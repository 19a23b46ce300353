import numpy as np
import pandas as pd
import pytest

import florp
from analysis.errors import FlorpError
from analysis.language_models.hidden_states.declaration import HiddenStatesSettings
from analysis.language_models.hidden_states.passages import label_words, read_passages
from analysis.language_models.requests import around_blank
from analysis.language_models.scorers import load_scorer
from analysis.passages import Blank, Passage
from tests.skips import needs_models

PASSAGES = [
    "we will ___ down to the harbour",
    "They ___ home",
    "the neighbours ___ by later",
    "we ___ to bed",
]
ITEMS = pd.DataFrame({"passage": PASSAGES, "form_go": "go", "form_come": "come", "form_lollop": "lollop"})
ITEMS["target"] = ["go", "come", "come", "fly"]


@pytest.fixture
def model(tiny_model, monkeypatch):
    folder = tiny_model("roberta", masked=True)
    monkeypatch.setenv("FLORP_MODELS", str(folder.parent))
    return folder


@pytest.mark.slow
@pytest.mark.xdist_group("language_models")
@needs_models
def test_blanks_are_projected_on_the_components_of_the_other_tables_words(model):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    plain = transformers.AutoModel.from_pretrained(model).eval().requires_grad_(False)

    def state(passage, word):
        before, after = passage.split(" ___")
        first, count = len(tokenizer(before).input_ids) - 1, len(tokenizer.tokenize(word))
        output = plain(**tokenizer(before + word + after, return_tensors="pt"), output_hidden_states=True)
        return output.hidden_states[1][0, first : first + count].mean(0).numpy()

    words = np.array([state(each, word) for each in PASSAGES[:3] for word in (" go", " come", " lollop")])
    _, sizes, directions = np.linalg.svd(words - words.mean(0))
    expected = (np.array([state(each, "<mask>") for each in PASSAGES]) - words.mean(0)) @ directions[:2].T

    result = florp.analyze(
        "hidden_states", pd.concat([ITEMS] * 2), model=model.name, fit_on=ITEMS[:3], layer=1
    )
    blanks = result.tables["blanks"]
    assert np.abs(blanks[["pc1", "pc2"]].to_numpy()) == pytest.approx(np.abs(expected), abs=1e-3)
    assert result.summary["variance_pc1"] == pytest.approx(sizes[0] ** 2 / (sizes**2).sum(), abs=1e-4)
    choices = ("go", "come", "lollop")
    scored = load_scorer(model.name).score([Blank(*around_blank(each), choices) for each in PASSAGES])
    assert list(blanks["chosen"]) == [choices[each.best[0]] for each in scored]
    assert result.summary["accuracy"] == pytest.approx((blanks["chosen"] == ITEMS["target"])[:3].mean())
    assert result.warnings == ["The accuracy leaves out 1 passage with no answer among the choices."]
    assert b"lollop" in result.figures["hidden_states"].render()
    with pytest.raises(FlorpError, match="has 2 layers"):
        florp.analyze("hidden_states", ITEMS, model=model.name, layer=3)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (ITEMS.drop(columns="passage"), "No column has a blank"),
        (ITEMS[["passage", "target"]], "with 'choices'"),
        (ITEMS.assign(passage="___ and ___"), "No passage has one blank"),
    ],
)
@needs_models
def test_a_table_without_passages_or_choices_is_refused(table, message):
    with pytest.raises(FlorpError, match=message):
        florp.analyze("hidden_states", table)


def test_a_study_supplies_its_passages_whatever_its_columns_are_called(load_study):
    from experiments.operations.study_design import design_of

    options = {"context": "{lead}", "text": "{left} ___{right}", "choices": ["A", "none", "response"]}
    blocks = [
        {"name": "main", "task": "forced_choice", "options": options | {"answer": "Gold"}, "items": "a.csv"},
        {"name": "rate", "task": "likert", "options": {"text": "{left}"}, "items": "a.csv"},
    ]
    items = "lead,left,right,A,none,response,Gold,other\nHi.,We,.,come,,go,go,walk\n"
    design, warnings = design_of(load_study({"a.csv": items}, blocks=blocks, open=False)), []

    def read(**settings):
        return read_passages(design.lists, HiddenStatesSettings(**settings), warnings, design.passages())

    assert read() == [Passage("1", Blank("Hi. We ", ".", ("come", "go")), ("A", "response"), "go")]
    named = Passage("1", Blank("Hi. We ", ".", ("come", "walk")), ("A", "other"), "walk")
    assert read(choices=["A", "other"], answer="other") == [named] and not warnings


def test_words_that_change_columns_are_grouped_by_lemma():
    words, columns = pd.Series(["went", "came", "came", "going"]), pd.Series(["target", "competitor"] * 2)
    assert list(label_words(words, columns)) == ["go", "come", "come", "go"]
