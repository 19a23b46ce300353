"""The similarity and spatial studies, from tables."""

import io

import pandas as pd
import pytest

from analysis.errors import FlorpError
from analysis.hsp.settings import ChainSettings
from analysis.hsp.similarity import read_similarities
from experiments.chain.comparisons import known_pairs, spanning
from experiments.chain.earlier import Earlier
from experiments.chain.similarity import similarity_study
from experiments.chain.spatial import spatial_study
from experiments.chain.training import training_sets
from tests.experiments.chain.tables import NOUNS, OTHERS, ratings, scored_items
from tests.paths import SHARED, needs_shared

CONDITION = ["verb", "lexical", "informativity", "training_size"]
ANSWERS = """participant,item,verb,response,correct,response_lemma,nonword,nonverb
a,1,think,think,1,,,
b,1,think,thought,0,think,0,0
c,1,think,knew,0,know,0,0
d,1,think,knows,0,know,0,0
e,1,think,florp,0,,1,0
a,2,know,think,0,think,0,0
b,2,know,blue,0,blue,0,1
c,2,know,=sum,0,=sum,0,0
"""


def read(content):
    return pd.read_csv(io.BytesIO(content), keep_default_na=False, na_values=[""])


def spatial(items=None, rated=None):
    items, rated = scored_items() if items is None else items, ratings() if rated is None else rated
    return spatial_study(Earlier(items), Earlier(rated), None, "spatial")


@pytest.fixture(scope="module")
def made():
    return spatial()


def test_each_true_verb_meets_each_other_verb_offered_for_it():
    pairs = read(similarity_study(Earlier(read(ANSWERS.encode())), "next").design.files["pairs.csv"])
    assert pairs.drop(columns="item").to_numpy().tolist() == [
        ["know", "'=sum", 1],
        ["know", "think", 1],
        ["think", "know", 2],
    ]


def test_uncoded_answers_are_refused_by_name():
    with pytest.raises(FlorpError, match="no coding yet for 1 distinct wrong answer, such as 'gess'"):
        similarity_study(Earlier(read(f"{ANSWERS}d,2,know,gess,0,,,\n".encode())), "next")


def test_unmarked_nonverbs_and_verbs_with_few_pairs_are_told_before_anyone_rates():
    more = "f,1,think,the,0,the,0,0\ng,1,think,see,0,see,0,0\nh,3,want,want,1,want,0,0\n"
    told = " ".join(similarity_study(Earlier(read((ANSWERS + more).encode())), "next").warnings)
    assert "no verb for 2 lemmas to be rated, such as '=sum' and 'the'." in told
    assert "compare 'know' and 'want' with fewer than 3 other verbs" in told


def test_a_verb_with_too_few_ratings_does_not_stop_the_others():
    made = spatial(rated=ratings().query("verb1 == 'think' or verb2 == 'see'"))
    assert made.warnings[0].startswith("Left out 1 true verb. The ratings compare 'want' with 1 other verb,")
    assert {*read(made.design.files["training.csv"])["verb"]} == {"think"} and len(made.design.lists) == 8


def test_headers_may_be_in_capitals_and_words(made):
    items = scored_items().rename(columns=lambda name: name.replace("_", " ").upper())
    assert spatial(items).design.files["training.csv"] == made.design.files["training.csv"]
    answers = read(ANSWERS.encode()).assign(source="human", status="completed", excluded=[0] * 7 + [1])
    pairs = read(
        similarity_study(Earlier(answers.rename(columns=str.upper)), "next").design.files["pairs.csv"]
    )
    assert list(pairs["item"]) == ["know/think", "think/know"]


def test_the_nonce_verb_is_never_a_known_one():
    earlier = pd.concat([ratings(), ratings().assign(verb1="florp", verb2="think")], ignore_index=True)
    files = spatial(rated=earlier).design.files
    assert b"florp" not in files["known.csv"] and "florp" not in set(read(files["novel.csv"])["verb2"])


def test_a_memory_question_s_words_are_all_real_or_all_made_up():
    made_up = ["thwoint", "shrorp", "spluic", "phrount", "scusk", "gwelch", "snesk", "smord"]
    items = scored_items().drop(columns="memory_options")
    items["sentence"] = [
        f"___ a {word}." for word in (*NOUNS[:5], *made_up[:3], *made_up[3:], *NOUNS[5:]) * 2
    ]
    items["lexical"] = "nonce"
    for cell in read(spatial(items).design.files["training.csv"])["memory_options"]:
        assert len({word in NOUNS for word in cell.split("|")}) == 1


def test_big_sets_are_halves_and_small_ones_outer_quarters(made):
    sets = read(made.design.files["training.csv"]).groupby(CONDITION)["item"]
    numbers = {key: "".join(sorted(item[-1] for item in items)) for key, items in sets}
    assert len(numbers) == len(made.design.lists) == 16
    assert [numbers["want", "real", *key] for key in [("low", "big"), ("high", "big")]] == ["0123", "4567"]
    assert [numbers["want", "real", *key] for key in [("low", "small"), ("high", "small")]] == ["01", "67"]
    assert [numbers["want", "nonce", *key] for key in [("low", "small"), ("high", "small")]] == ["67", "01"]
    assert made.warnings == ["The consent page is an example. Replace it with your own."]


def test_an_odd_number_leaves_the_median_out_and_ties_are_told():
    items, notes = pd.DataFrame({"item": list("abcde"), "verb": "v"}), []
    sets = training_sets(items.assign(informativity_score=[1, 1, 3, 4, 5]), ["verb"], notes)
    assert "c" not in set(sets["item"]) and list(sets.groupby("list").size()) == [2, 1, 2, 1]
    assert notes == ["Chance settled a tie in informativity at the edge of 1 training set."]


def test_every_sentence_has_the_nonce_verb_and_a_fair_memory_question(made):
    training = read(made.design.files["training.csv"])
    assert {"Florp about the garden.", "She florps the kettle fell."} <= set(training["sentence"])
    for sentence, cell in zip(training["sentence"], training["memory_options"], strict=True):
        right, *wrong = cell.split("|")
        assert right in sentence and wrong and not any(word in sentence for word in wrong)
        assert not {"think", "thinks", "want", "wants", "florp", "florps"} & {right, *wrong}
    assert set(training["memory_options"][training["sentence"].str.contains(NOUNS[0])]) == {"kettle|river"}


def test_a_list_s_phases_share_one_condition(made):
    design = made.design
    for contents in design.lists:
        assert [name for name, shown in contents if shown] == ["training", "novel", "known"]
        cells = [design.stimuli[number].cells for _, shown in contents for number in shown]
        assert len({tuple(row[name] for name in CONDITION) for row in cells}) == 1


def test_the_nonce_verb_is_rated_against_the_true_verb_and_its_neighbours(made):
    novel = read(made.design.files["novel.csv"]).drop_duplicates("item")
    assert set(novel["verb1"]) == {"florp"}
    assert list(novel["verb2"]) == [*OTHERS, "think", *OTHERS[::-1], "want"]
    z = (pd.Series([1, 2, 3, 4]) - 2.5) / pd.Series([1, 2, 3, 4] * 2).std()
    assert list(novel["true_similarity"][:4]) == pytest.approx(list(z), abs=1e-4)


def test_known_pairs_span_the_scale_in_one_order_each():
    rows = pd.DataFrame({"true_similarity": [5, 0, 8, 3, 1, 7, 2, 6, 4]})
    assert list(spanning(rows, 3)["true_similarity"]) == [0, 4, 8]
    both = pd.concat([ratings(), ratings().rename(columns={"verb1": "verb2", "verb2": "verb1"})])
    assert len(known_pairs(read_similarities(both.reset_index(drop=True), ChainSettings(), []))) == 8


@pytest.mark.parametrize(
    ("items", "rated", "message"),
    [
        (scored_items()[5:], None, "at least 4 scored sentences .* think/real has 3"),
        (scored_items().drop(columns="sentence"), None, "no column 'sentence'"),
        (scored_items().assign(sentence="No blank."), None, "item think-0-real needs ___ once"),
        (scored_items().assign(placeholder=["dax", "wug"] * 16), None, "forms of one made-up verb"),
        (None, ratings().query("verb2 == 'see'"), "'think' with 1 other verb and 'want' with 1 other verb"),
        (None, ratings().drop(columns="verb2"), "similarity ratings: No two columns hold the verbs"),
        (None, ratings().drop(columns="participant"), "Ratings need a column 'participant'"),
        (read(ANSWERS.encode()).drop(columns="item"), None, "Typed answers need a column 'item'"),
    ],
    ids=["few", "no sentences", "no blank", "two verbs", "unrated", "no pairs", "no raters", "no items"],
)
def test_what_cannot_make_a_spatial_study_says_why(items, rated, message):
    with pytest.raises(FlorpError, match=message):
        spatial(items, rated)


@needs_shared
@pytest.mark.slow
def test_white_s_scores_give_his_big_training_sets():
    folder = SHARED / "data/white2015"
    items, keys = pd.read_csv(folder / "hsp_items.csv"), ["verb", "context", "lexical"]
    ours = training_sets(items, keys, []).query("training_size == 'big'")
    theirs = pd.read_csv(folder / "spatial_training_sets.csv").query("training_size == 'big'")
    ours = ours.groupby([*keys, "informativity"])["training_sentence"].agg(sorted)
    assert len(ours) == 80
    assert ours.to_dict() == theirs.groupby([*keys, "informativity"])["sentence"].agg(sorted).to_dict()
