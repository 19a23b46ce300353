"""Norming and informativity, on answers few enough to work out on paper."""

from io import StringIO

import pandas as pd
import pytest

import florp
from florp import FlorpError

ANSWERS = """\
participant,item,verb,lexical,true_word,response,response_corrected,response_lemma,nonword,nonverb
a,1,know,real,knew,knew,knew,know,,0
b,1,know,real,knew, Knew ,knew,know,,0
c,1,know,real,knew,thouhgt,thought,think,,0
d,1,know,real,knew,florp,,,1,
a,2,know,nonce,knew,table,table,table,,1
b,2,know,nonce,knew,thought,thought,think,,0
c,2,know,nonce,knew,ate,ate,eat,,0
d,2,know,nonce,knew,knows,knows,know,,0
"""
# Mid-rank ridits: r gives 1/8, 4/8, 4/8 and 7/8, and s gives 1/4 and 3/4.
RATINGS = """participant,verb,response_lemma,response
r,know,eat,1
r,know,think,4
r,see,eat,4
r,see,look,7
s,know,eat,2
s,know,think,3
"""
THINK, EAT = (4 / 8 + 3 / 4) / 2, (1 / 8 + 1 / 4) / 2
CODING = ["response_corrected", "response_lemma", "nonword", "nonverb"]


def table(text):
    return pd.read_csv(StringIO(text), dtype="str")


def informativity(answers=ANSWERS, ratings=RATINGS, **settings):
    return florp.analyze("informativity", table(answers), similarity=table(ratings), **settings)


def scores(result):
    return result.tables["items"]["informativity_score"].tolist()


def said(result, words):
    return any(words in warning for warning in result.warnings)


def test_accuracy_needs_the_true_form_and_nonwords_do_not_count():
    result = florp.analyze("norming", table(ANSWERS))
    assert [result.summary[key] for key in ("n", "nonwords", "types", "items")] == [7, 1, 5, 2]
    assert result.summary["accuracy"] == pytest.approx(2 / 7)
    conditions = result.tables["conditions"].set_index("lexical")
    assert conditions["accuracy"].to_dict() == pytest.approx({"real": 2 / 3, "nonce": 0})
    assert conditions["nonverb_rate"].to_dict() == pytest.approx({"real": 0, "nonce": 1 / 4})
    commonest = result.tables["commonest"]
    assert commonest[["word", "count"]].to_numpy().tolist() == [
        ["know", 3],
        ["think", 2],
        ["eat", 1],
        ["table", 1],
    ]
    assert commonest["share"][0] == pytest.approx(3 / 7)


def test_without_true_words_or_codings_those_rates_are_undefined():
    result = florp.analyze("norming", table(ANSWERS).drop(columns=["true_word", *CODING]))
    summary = result.to_dict()["summary"]
    assert (summary["n"], summary["accuracy"], summary["nonverb_rate"]) == (8, None, None)
    assert said(result, "accuracy is undefined") and said(result, "share of nonverbs is undefined")


def test_a_mark_that_is_neither_yes_nor_no_is_refused():
    with pytest.raises(FlorpError, match="'nonverb' needs 1 or 0, but row 4 holds 'noun'"):
        florp.analyze("norming", table(ANSWERS.replace("table,,1", "table,,noun")))


def test_informativity_is_the_mean_of_ones_zeros_and_ridits():
    result = informativity()
    assert scores(result) == pytest.approx([(1 + 1 + THINK) / 3, (0 + THINK + EAT + 1) / 4])
    assert [result.summary[kind] for kind in ("accurate", "nonverb", "rated", "unrated")] == [3, 1, 3, 0]
    assert result.tables["conditions"]["ci_high"].tolist() == [1, 1]


def test_a_pair_rated_the_other_way_round_counts():
    assert scores(informativity(ratings=RATINGS.replace("know,eat", "eat,know"))) == scores(informativity())


def test_an_unrated_verb_is_listed_and_scores_as_the_items_rated_wrong_verbs():
    answers = ANSWERS.replace("ate,ate,eat", "ran,ran,run")
    result = informativity(answers)
    assert scores(result)[1] == pytest.approx((2 * THINK + 1) / 4)
    assert scores(informativity(answers, unrated="omit"))[1] == pytest.approx((THINK + 1) / 3)
    assert result.tables["unrated"].to_numpy().tolist() == [["know", "run", 1]]
    assert scores(informativity(answers, unrated="zero"))[1] == pytest.approx((THINK + 1) / 4)


def test_an_item_with_nothing_to_score_has_no_informativity():
    result = informativity(ANSWERS + "a,3,know,real,knew,ran,ran,run,,0\n")
    assert pd.isna(scores(result)[2]) and said(result, "undefined for 1 item")


def test_ratings_of_other_verbs_are_refused():
    with pytest.raises(FlorpError, match="none of these answers, such as 'think' for 'know'"):
        informativity(ratings=RATINGS.replace("know", "want"))


def test_an_outcome_that_never_varies_has_no_model_and_two_items_have_no_forest():
    result = florp.analyze("norming_models", table(ANSWERS).assign(true_word="said", nonverb="0"))
    assert [result.summary[key] for key in ("accuracy_model", "nonverb_model", "forest_r_squared")] == [
        None
    ] * 3
    assert said(result, "no model of accuracy. The outcome never varies.")
    assert said(result, "takes 20 different sentences")


@pytest.mark.slow
def test_every_figure_draws():
    figures = florp.analyze("norming", table(ANSWERS)).figures | informativity().figures
    assert len(figures) == 7 and all(b"<svg" in figure.render("svg") for figure in figures.values())


def test_similarity_ratings_in_words_take_an_order():
    order = list("ABCDEFG")
    words = RATINGS.translate(str.maketrans("1234567", "ABCDEFG"))
    assert scores(informativity(ratings=words, order=order)) == pytest.approx(scores(informativity()))
    with pytest.raises(FlorpError, match="--order"):
        informativity(ratings=words)


def test_a_name_that_is_spelled_in_two_ways_is_spotted():
    assert said(informativity(ANSWERS.replace("a,2,", "A,2,")), "'a' and 'A' count as different")
    assert said(informativity(ratings=RATINGS.replace("r,see", "R,see")), "'r' and 'R' count as different")
