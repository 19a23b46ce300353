"""The `informativity` analysis: how similar the answers to a sentence are to its true verb."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from analysis.base import Context
from analysis.describe.charts import Measure
from analysis.errors import FlorpError
from analysis.hsp import charts
from analysis.hsp.answers import Answers, read_answers
from analysis.hsp.means import counts, mean_with_interval
from analysis.hsp.outcomes import add_model
from analysis.hsp.settings import InformativitySettings
from analysis.hsp.wording import by_condition
from analysis.messages import Message
from analysis.prose import coefficient, counted, listed
from analysis.results import Figure, Result

SCORE = ["informativity_score", "ci_low", "ci_high"]
KINDS = ("accurate", "nonverb", "rated", "unrated", "uncoded")
UNRATED_WORDING = {
    "typical": "got the mean of the rated wrong verbs",
    "omit": "were left out",
    "zero": "counted as 0",
}


def run(table: pd.DataFrame, settings: InformativitySettings, context: Context) -> Result:
    result = Result()
    answers = read_answers(table, settings, context, result.warnings)
    unrated = settings.unrated or ("typical" if answers.nonverbs_from == "marks" else "zero")
    frame = _scored(answers, unrated)
    if not (frame["kind"] == "rated").any() and (frame["kind"] == "unrated").any():
        verb, lemma = frame.loc[frame["kind"] == "unrated", ["verb", "lemma"]].iloc[0]
        raise FlorpError(
            "The similarity ratings have none of these answers, such as '{lemma}' for '{verb}'. Check that "
            "they belong to this study, and that {--similarity-pair} names their columns of verbs.",
            code="unrelated_ratings",
            lemma=lemma,
            verb=verb,
        )
    items = answers.items.join(_item_scores(frame))
    pairs = _pairs(frame)
    result.settings = answers.settings | {"unrated": unrated}
    result.summary = {
        "items": len(items),
        "mean": items["informativity_score"].mean(),
        "n": len(frame),
        **{kind: int((frame["kind"] == kind).sum()) for kind in KINDS},
        "unrated_pairs": int(pairs["ridit"].isna().sum()),
    }
    result.tables = {
        "items": items,
        "conditions": _means(frame, answers.factors),
        "verbs": _means(frame, ["verb"]),
        "pairs": pairs.dropna(subset="ridit").reset_index(drop=True),
        "unrated": pairs.loc[pairs["ridit"].isna(), ["verb", "lemma", "answers"]].reset_index(drop=True),
    }
    result.warnings += _unscored_warnings(answers, result)
    similarity = frame["z"].where(frame["kind"] == "rated").rename("similarity")
    tick = partial(context.progress, 0.4, "Fitting the model")
    in_words = "the z-scored similarity of inaccurate verb answers"
    model = add_model(result, answers, similarity, "gaussian", in_words, "similarity", settings, tick)
    result.figures = dict(_figures(answers, result.tables))
    result.paragraph = " ".join([*_sentences(answers, result), *model])
    return result


def _scored(answers: Answers, unrated: str) -> pd.DataFrame:
    """Return each answer's `kind` and `score`, and the `z`, `ridit` and `ratings` of its pair of verbs."""
    assert answers.similarities
    frame = answers.frame[["participant", "item", "unit", "verb", "accurate", *answers.factors]]
    # An uncoded word may itself be a lemma that was rated.
    lemma = answers.frame["lemma"].fillna(answers.frame["word"])
    frame = frame.assign(lemma=lemma).join(answers.similarities.in_either_order(frame["verb"], lemma))
    is_nonverb = answers.frame["nonverb"] == 1
    if answers.nonverbs_from == "ratings":
        is_nonverb &= answers.frame["lemma"].isna()
    kind = pd.Series("uncoded", frame.index).case_when(
        [
            (lemma == frame["verb"], "accurate"),
            (is_nonverb, "nonverb"),
            (frame["ridit"].notna(), "rated"),
            (answers.frame["coded"], "unrated"),
        ]
    )
    fixed = {"accurate": 1.0, "nonverb": 0.0} | ({"unrated": 0.0} if unrated == "zero" else {})
    score = kind.map(fixed).fillna(frame["ridit"].where(kind == "rated"))
    if unrated != "omit":
        # Unrated and uncoded answers are all wrong, so leaving them out would raise the scores.
        has_any = score.notna().groupby(frame["unit"]).transform("any")
        score = score.mask(
            score.isna() & (kind == "unrated"), _mean_score(score.where(kind == "rated"), frame)
        )
        score = score.mask(kind == "uncoded", _mean_score(score.where(kind != "accurate"), frame))
        score = score.where(has_any)
    return frame.assign(kind=kind, score=score)


def _mean_score(scores: pd.Series, frame: pd.DataFrame) -> pd.Series:
    """For each answer, return its item's mean score, or else its verb's, or else the overall mean."""
    of_item, of_verb = (scores.groupby(frame[key]).transform("mean") for key in ("unit", "verb"))
    return of_item.fillna(of_verb).fillna(scores.mean())


def _item_scores(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.assign(
        ridit=frame["ridit"].where(frame["kind"] == "rated"),
        unrated=frame["kind"].isin(["unrated", "uncoded"]),
    )
    return frame.groupby("unit").agg(
        informativity_score=("score", "mean"),
        n=("score", "count"),
        unrated=("unrated", "sum"),
        accuracy=("accurate", "mean"),
        similarity=("ridit", "mean"),
    )


def _pairs(frame: pd.DataFrame) -> pd.DataFrame:
    offered = frame[frame["kind"].isin(["rated", "unrated", "uncoded"])].groupby(["verb", "lemma"])
    pairs = offered[["ratings", "ridit", "z"]].first().assign(answers=offered.size()).reset_index()
    pairs = pairs.astype({"ratings": "Int64"})[["verb", "lemma", "answers", "ratings", "ridit", "z"]]
    return pairs.sort_values("answers", ascending=False, kind="stable")


def _means(frame: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    if (frame := frame.dropna(subset="score")).empty:
        return pd.DataFrame(columns=[*keys, "n", "participants", *SCORE])
    means = mean_with_interval(frame, keys, "score", SCORE).clip(0, 1)
    return counts(frame, keys).join(means).reset_index(drop=True)


def _unscored_warnings(answers: Answers, result: Result) -> Iterator[str]:
    summary, unrated = result.summary, result.tables["unrated"]
    if summary["unrated"]:
        examples = listed([f"'{row.lemma}' for '{row.verb}'" for row in unrated.head(3).itertuples()])
        if result.settings["unrated"] == "omit":
            fate = Message(
                "They are left out of their items' means, or count as 0 with {--unrated:zero}.",
                code="unrated_left_out",
            )
        elif result.settings["unrated"] == "typical":
            fate = Message("They score as their item's rated wrong verbs do.", code="unrated_typical")
        elif answers.nonverbs_from == "marks":
            fate = Message("They count as 0.", code="unrated_zero")
        else:
            fate = Message(
                "No column marks nonverbs, so they count as nonverbs, with 0. {--unrated:omit} leaves them "
                "out.",
                code="unrated_as_nonverbs",
            )
        yield Message(
            "There is no similarity rating for {answers}. {fate} The table 'unrated' lists the {pairs}, "
            "beginning with {examples}.",
            code="unrated_answers",
            answers=counted(summary["unrated"], "answer"),
            fate=fate,
            pairs=counted(len(unrated), "pair"),
            examples=examples,
        )
    if summary["uncoded"]:
        yield Message(
            "There is no coding and no rating for {answers}, which the table 'unrated' lists. Until they "
            "are coded, they {fate}.",
            fate="are left out" if result.settings["unrated"] == "omit" else "score as other wrong ones do",
            code="uncoded_answers",
            answers=counted(summary["uncoded"], "answer"),
        )
    if undefined := int(result.tables["items"]["informativity_score"].isna().sum()):
        yield Message(
            "Informativity is undefined for {items} with no answer that can be scored.",
            code="undefined_informativity",
            items=counted(undefined, "item"),
        )


def _figures(answers: Answers, tables: dict[str, pd.DataFrame]) -> Iterator[tuple[str, Figure]]:
    items, factors = tables["items"], answers.factors
    score = Measure("informativity", (0, 1))
    yield from charts.items_by_verb("informativity", items, factors, "informativity_score", score)
    near = Measure("similarity of inaccurate verb answers", (0, 1))
    yield from charts.items_by_verb("similarity", items, factors, "similarity", near)
    if len(points := items[["accuracy", "informativity_score"]].dropna()):
        caption = (
            "Each item's informativity against its accuracy. The height above the line is from near misses."
        )
        yield "against_accuracy", charts.scatter(caption, points, Measure("accuracy", (0, 1)), score)


def _sentences(answers: Answers, result: Result) -> Iterator[str]:
    assert answers.similarities
    summary, ratings = result.summary, answers.similarities.ratings
    yield (
        "An item's informativity was the mean similarity of its answers to the true verb, as a mid-rank "
        f"ridit by rater ({counted(len(ratings), 'rating')} from "
        f"{counted(ratings['rater'].nunique(), 'rater')}), with any form of the true verb counting as 1 and "
        f"a nonverb as 0."
    )
    if summary["unrated"]:
        fate = UNRATED_WORDING[result.settings["unrated"]]
        yield f"Answers that had no rating ({summary['unrated']:,} of {summary['n']:,}) {fate}."
    if summary["uncoded"]:
        fate = (
            "were left out"
            if result.settings["unrated"] == "omit"
            else "got the mean of the other wrong ones"
        )
        yield f"Answers that were not coded ({summary['uncoded']:,}) {fate}."
    if scored := int(result.tables["items"]["informativity_score"].count()):
        yield f"Over {counted(scored, 'item')} it averaged {coefficient(summary['mean'])}."
    if each := by_condition(result.tables["conditions"], answers.factors, "informativity_score"):
        yield f"The mean over answers was {each}."
