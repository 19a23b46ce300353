"""The `norming_models` analysis: mixed models of the conditions, and a random forest of item features."""

from functools import partial

import pandas as pd

from analysis.base import Context
from analysis.costs import steady
from analysis.describe.charts import POINT, Measure, dots
from analysis.describe.figures import MAX_ROWS
from analysis.hsp.answers import Answers, read_answers, scoring_caveats
from analysis.hsp.norming_models.features import SENTENCE, choose_features, with_item_table
from analysis.hsp.outcomes import add_model
from analysis.hsp.settings import NormingModelsSettings
from analysis.messages import Message
from analysis.prose import coefficient, listed, spoken
from analysis.results import Result

FEWEST_SENTENCES = 20


def run(table: pd.DataFrame, settings: NormingModelsSettings, context: Context) -> Result:
    result = Result()
    answers = read_answers(table, settings, context, result.warnings)
    frame, items = answers.frame, answers.items
    if "items" in context.tables:
        items = with_item_table(answers, context.tables["items"], settings.item, result.warnings)
    features = choose_features(items, answers, settings.features)
    result.settings = answers.settings
    result.summary = {"n": len(frame), "participants": frame["participant"].nunique(), "items": len(items)}
    result.summary |= {"accuracy_model": None, "nonverb_model": None, "forest_r_squared": None}
    result.warnings += scoring_caveats(answers)

    sentences = []
    for number, (values, in_words, measure, is_known) in enumerate(
        [
            (frame["accurate"].rename("accuracy"), "accuracy", "accuracy", answers.scored),
            (frame["nonverb"], "nonverb answers", "odds of a nonverb", frame["coded"].any()),
        ]
    ):
        if is_known:
            tick = partial(context.progress, 0.1 + 0.3 * number, f"Modelling {in_words}")
            sentences += add_model(result, answers, values, "binomial", in_words, measure, settings, tick)
    if answers.scored:
        sentences += _add_forest(result, answers, items, features, settings, context)
    result.paragraph = " ".join(sentences)
    return result


def _add_forest(
    result: Result,
    answers: Answers,
    items: pd.DataFrame,
    features: pd.DataFrame,
    settings: NormingModelsSettings,
    context: Context,
) -> list[str]:
    scores = answers.frame.groupby("unit")["accurate"].agg(["mean", "count"]).dropna()
    sentence = items["item"] + "\n" + items.get("verb", "")
    if SENTENCE in items:
        sentence = items[SENTENCE].fillna(sentence)
    sentence, features = sentence[scores.index], features.loc[scores.index]
    obstacles = {
        Message(
            "That takes {fewest_sentences} different sentences.",
            code="too_few_sentences",
            fewest_sentences=FEWEST_SENTENCES,
        ): sentence.nunique() < FEWEST_SENTENCES,
        Message("Every item is equally accurate.", code="constant_accuracy"): scores["mean"].nunique() == 1,
        Message(
            "The items have no features that vary. Name a table of them with {--items}.", code="no_features"
        ): features.empty,
    }
    if reason := next((reason for reason, holds in obstacles.items() if holds), None):
        result.warnings.append(
            Message(
                "The importance of item features is undefined. {reason}",
                code="undefined_importance",
                reason=reason,
            )
        )
        return []

    from analysis.hsp.norming_models.forest import FOLDS, importances

    growing = steady(lambda done, words: context.progress(0.7 + 0.3 * done, words), context.expect)
    found = importances(
        features,
        scores["mean"],
        scores["count"],
        sentence,
        trees=settings.trees,
        seed=settings.seed,
        progress=lambda done: growing(done, "Growing the forests"),
    )
    result.summary["forest_r_squared"], result.tables["importance"] = found.r_squared, found.table
    points = found.table.set_index("feature").set_axis(POINT, axis="columns").head(MAX_ROWS)
    caption = (
        "How much worse a random forest predicts the accuracy of unseen items when a feature is shuffled. A "
        f"line covers the {FOLDS} folds."
    )
    result.figures["importance"] = dots(caption, points, Measure("R² lost", reference=0))
    method = (
        f"A random forest of {settings.trees:,} trees predicted the items' accuracy from their features, "
        f"with R² = {coefficient(found.r_squared).replace('-', '−')} on held-out sentences ({FOLDS} folds)."
    )
    if found.r_squared <= 0:
        result.warnings.append(
            Message(
                "The forest predicts unseen items no better than their mean does, so its importances are "
                "noise.",
                code="forest_predicts_nothing",
            )
        )
        return [method]
    best = found.table[found.table["lowest"] > 0].head(3)
    named = listed([f"{spoken(row.feature)} ({coefficient(row.importance)})" for row in best.itertuples()])
    return [method, f"Shuffling a feature cost the most R² for {named}."] if named else [method]
