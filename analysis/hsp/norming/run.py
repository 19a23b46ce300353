"""The `norming` analysis: accuracy, nonverbs and the commonest answers."""

from collections.abc import Iterator, Sequence

import pandas as pd

from analysis.base import Context
from analysis.describe.charts import Measure
from analysis.describe.intervals import clustered_mean
from analysis.describe.paragraph import method
from analysis.hsp import charts
from analysis.hsp.answers import Answers, read_answers, scoring_caveats
from analysis.hsp.means import cell_of, counts, mean_with_interval, missing_intervals
from analysis.hsp.settings import NormingSettings
from analysis.hsp.wording import by_condition, interval
from analysis.messages import Message
from analysis.prose import coefficient, counted
from analysis.results import Figure, Result

ACCURACY = ["accuracy", "accuracy_ci_low", "accuracy_ci_high"]
NONVERBS = ["nonverb_rate", "nonverb_ci_low", "nonverb_ci_high"]
COMMONEST = 10


def run(table: pd.DataFrame, settings: NormingSettings, context: Context) -> Result:
    result = Result()
    answers = read_answers(table, settings, context, result.warnings)
    context.progress(0.3, "Describing the answers")
    frame, factors = answers.frame, answers.factors
    if not frame["coded"].any():
        frame = frame.assign(nonverb=float("nan"))
    frame = frame.assign(lemma=frame["lemma"].fillna(frame["word"]))
    result.settings = answers.settings
    (overall,) = _rates(frame, []).to_dict("records")
    result.summary = overall | {
        "items": len(answers.items),
        "verbs": frame["verb"].nunique() if answers.has_verbs else None,
        "types": frame["word"].nunique(),
        "nonwords": answers.nonwords,
        "uncoded": int((~frame["coded"]).sum()),
    }
    result.tables = {"conditions": _rates(frame, factors)}
    if len(factors) > 1:
        result.tables["levels"] = (
            pd.concat(
                [_rates(frame, [name]).rename(columns={name: "level"}) for name in factors],
                keys=factors,
                names=["factor", None],
            )
            .reset_index("factor")
            .reset_index(drop=True)
        )
    if answers.has_verbs:
        result.tables["verbs"] = _rates(frame, ["verb"])
        if factors:
            result.tables["verbs_by_condition"] = _rates(frame, answers.keys)
    by = ["verb"] if answers.has_verbs else []
    result.tables["commonest"] = _commonest(frame, by)
    if factors:
        result.tables["commonest_by_condition"] = _commonest(frame, answers.keys)
    result.tables["items"] = _items(answers, frame)

    result.warnings += scoring_caveats(answers)
    if not answers.has_verbs:
        result.warnings.append(
            Message(
                "No column gives the items' verbs, so none has results. Name one with {--verb}.",
                code="no_verb_column",
            )
        )
    result.warnings += missing_intervals(result.tables["conditions"])
    result.figures = dict(_figures(answers, result.tables))
    result.paragraph = " ".join(_sentences(answers, result))
    return result


def _rates(frame: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    accuracy = mean_with_interval(frame, keys, "accurate", ACCURACY, share=True)
    nonverbs = mean_with_interval(frame, keys, "nonverb", NONVERBS, share=True)
    return counts(frame, keys).join([accuracy, nonverbs]).reset_index(drop=True)


def _commonest(frame: pd.DataFrame, keys: list[str], most: int = COMMONEST) -> pd.DataFrame:
    """Rank the answers by frequency, counting by lemma where there is one. Ties are alphabetical."""
    tally = frame.groupby([*keys, "lemma"]).size().rename("count").reset_index()
    tally = tally.sort_values([*keys, "count"], ascending=[True] * len(keys) + [False], kind="stable")
    own = tally.groupby(keys or (lambda _: 0))["count"]
    tally = tally.assign(rank=own.cumcount() + 1, share=tally["count"] / own.transform("sum"))
    tally = tally.rename(columns={"lemma": "word"})[[*keys, "rank", "word", "count", "share"]]
    return tally[tally["rank"] <= most].reset_index(drop=True)


def _items(answers: Answers, frame: pd.DataFrame) -> pd.DataFrame:
    rates = frame.groupby("unit").agg(
        n=("word", "size"), accuracy=("accurate", "mean"), nonverb_rate=("nonverb", "mean")
    )
    top = _commonest(frame, ["unit"], 1).set_index("unit")["word"].rename("commonest")
    return answers.items.join([rates, top])


def _figures(answers: Answers, tables: dict[str, pd.DataFrame]) -> Iterator[tuple[str, Figure]]:
    factors, accuracy = answers.factors, Measure("accuracy", (0, 1))
    if factors:
        caption = "Accuracy by condition, with 95% intervals."
        yield from charts.by_condition(
            "accuracy", caption, tables["conditions"], factors, ACCURACY, accuracy, tables["items"]
        )
    yield from charts.items_by_verb("accuracy_by_item", tables["items"], factors, "accuracy", accuracy)
    if answers.has_verbs:
        yield "commonest", charts.commonest(tables["commonest"])
    if tables["conditions"]["nonverb_rate"].max() > 0:
        keys, rates = (["verb"], tables["verbs"]) if answers.has_verbs else (factors, tables["conditions"])
        caption = f"Nonverb answers by {'verb' if answers.has_verbs else 'condition'}, with 95% intervals."
        yield from charts.by_condition(
            "nonverbs", caption, rates, keys, NONVERBS, Measure("share of nonverbs")
        )


def _sentences(answers: Answers, result: Result) -> Iterator[str]:
    summary = result.summary
    without = f", leaving out {counted(answers.nonwords, 'nonword')}" if answers.nonwords else ""
    yield (
        f"We analysed {counted(summary['n'], 'answer')} of {counted(summary['types'], 'type')} from "
        f"{counted(summary['participants'], 'participant')} to {counted(summary['items'], 'item')}{without}."
    )
    if answers.scored:
        each = by_condition(result.tables["conditions"], answers.factors, "accuracy")
        yield (
            "An answer was accurate if it matched the true word as typed. Accuracy was "
            f"{interval(*(summary[name] for name in ACCURACY))} overall{f', and {each}' if each else ''}."
        )
        if answers.has_verbs and len(verbs := result.tables["verbs"].dropna(subset="accuracy")) > 1:
            low, *_, high = verbs.sort_values("accuracy", kind="stable").itertuples()
            yield (
                f"By verb it ran from {coefficient(low.accuracy)} (“{low.verb}”) to "
                f"{coefficient(high.accuracy)} (“{high.verb}”)."
            )
    # A share of nonverbs that rests on missing lemmas alone is too doubtful for a paper.
    if answers.frame["coded"].any() and answers.nonverbs_from != "lemmas":
        which = "the answers" if answers.frame["nonverb"].notna().all() else "the answers coded so far"
        yield f"Of {which}, {summary['nonverb_rate']:.1%} were not verbs."
    if answers.scored and summary["participants"] > 1:
        frame = answers.frame
        cells = clustered_mean(
            frame["accurate"], cell_of(frame, answers.factors), frame["participant"], item=frame["item"]
        )
        yield method(True, list(cells["over_items"]))
