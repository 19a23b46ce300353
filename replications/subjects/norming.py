"""The norming studies of White (2015), section 4.2: exclusions, accuracy, models and informativity.

Why some figures differ from the dissertation's:

- Its totals of answers require 4 people to be excluded for memory. The rules follow White's scripts
  (https://github.com/aaronstevenwhite/SpatialHumanSimulationExperiments), which use `side: low`. With Florp's
  defaults, `rt_spread` excludes 14 people.
- lme4 gives the printed coefficients of Table 4.1, and gives Florp's with `tolPwrss = 1e-12`. Table 4.2 and
  the printed χ² imply a log-likelihood of −10,347.58.
- The nonverb marks behind Table 4.3 are not in the data, so wrong answers with no similarity rating stand in.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

import florp
from replications.subject import Figure, read, rounded

RULES = [{"rule": "checks", "column": "memory_correct", "min_accuracy": 0.8}, {"rule": "rt_trial"}]
FREQUENCY = "accurate ~ lexical + verb_log_freq + (1 | participant) + (1 | verb) + (1 | item)"
# lme4 stops a little short of the optimum, so log-likelihoods are compared to one decimal.
LAPLACE = 0.05


def replicate(shared: Path) -> Iterator[Figure]:
    folder = shared / "data" / "white2015"
    validation, answers = validated(folder)
    note = "The dissertation says 3, but the 26,953 answers that it keeps need 4."
    yield Figure("Participants out for memory", 4, validation.summary["participants_excluded"], note=note)
    yield Figure("Trials below their participant's fence", 6, validation.summary["excluded_trials"])
    yield Figure("Answers left", 26_953, len(answers))
    yield from descriptions(answers)
    ratings = {
        "similarity": folder / "hsp_similarity_norming.csv",
        "similarity_where": {"authors_analysed": 1},
    }
    yield from _models(answers, folder, ratings)
    yield from _informativity(answers, folder, ratings)


def validated(folder: Path) -> tuple[Any, pd.DataFrame]:
    """The exclusions, and the answers that they leave."""
    answers = read(folder / "hsp_norming_responses.csv")
    result = florp.analyze("validation", answers, participation="submission", rules=RULES)
    answers = answers.drop(index=result.tables["excluded_trials"]["row"])
    return result, answers[~answers["submission"].isin(result.tables["excluded"]["participation"])]


def descriptions(answers: pd.DataFrame) -> Iterator[Figure]:
    result = florp.analyze("norming", answers, factors=["lexical"])
    yield Figure("Answers without the nonwords", 26_636, result.summary["n"])
    yield Figure("Their types, after correction", 1328, result.summary["types"])
    accuracy = result.tables["conditions"].set_index("lexical")["accuracy"]
    yield rounded("Accuracy in real contexts", 0.355, accuracy["real"], 3)
    yield rounded("Accuracy in nonce contexts", 0.235, accuracy["nonce"], 3)


def _column(result: Any, table: str, column: str) -> pd.Series:
    return result.tables[table].set_index("term")[column]


def _models(answers: pd.DataFrame, folder: Path, ratings: dict[str, Any]) -> Iterator[Figure]:
    result = florp.analyze(
        "norming_models", answers, method="white", items=folder / "hsp_items.csv", **ratings
    )
    fixed = _column(result, "accuracy_fixed", "estimate")
    note = "The dissertation prints -2.404 and 1.112, where lme4 stops at its default inner tolerance."
    yield rounded("Table 4.1: intercept", -2.41, fixed["(Intercept)"], 2)
    yield rounded("Table 4.1: real context", 1.12, fixed["lexicalreal"], 2, note)
    loglik = result.summary["accuracy_model"]["loglik"]
    note = "The dissertation prints -12,620.7, but its Table 4.2 and its test of frequency imply -10,347.6."
    yield rounded("Table 4.1: log-likelihood", -10_347.6, loglik, 1, note)
    tests = _column(result, "accuracy_lrt", "statistic")
    for term, published in {"lexical": 64.077, "context": 0.110, "lexical:context": 0.129}.items():
        yield Figure(f"Its test of {term}, chi-square", published, tests[term], 2 * LAPLACE, 3)

    frequencies = read(folder / "hsp_items.csv")[["item", "verb_log_freq"]]
    words = answers[answers["nonword"].isna()].merge(frequencies)
    fuller = florp.analyze("mixed", words, formula=FREQUENCY, family="binomial").summary["loglik"]
    yield Figure("Table 4.2: log-likelihood", -10_345.66, fuller, LAPLACE, 2)
    yield Figure("Its test of frequency, chi-square", 3.847, 2 * (fuller - loglik), 2 * LAPLACE, 3)

    fixed = _column(result, "nonverb_fixed", "estimate")
    note = (
        "The authors' nonverb marks are not in the data. Here a wrong answer that nobody rated is a nonverb."
    )
    yield Figure("Table 4.3: real context", -1.396, fixed["lexicalreal"], None, 3)
    yield Figure("Table 4.3: play", -0.762, fixed["contextplay"], None, 3, note=note)


def _informativity(answers: pd.DataFrame, folder: Path, ratings: dict[str, Any]) -> Iterator[Figure]:
    result = florp.analyze("informativity", answers, method="white", **ratings)
    fixed, model = _column(result, "similarity_fixed", "estimate"), result.summary["similarity_model"]
    yield Figure("Table 4.5: observations", 17_104, model["n"])
    yield rounded("Table 4.5: intercept", 0.445, fixed["(Intercept)"], 3)
    yield rounded("Table 4.5: real context", 0.126, fixed["lexicalreal"], 3)
    yield rounded("Table 4.5: play", 0.091, fixed["contextplay"], 3)
    yield rounded("Table 4.5: log-likelihood", -18_301.7, model["loglik"], 1)
    tests = _column(result, "similarity_lrt", "statistic")
    for term, published in {"lexical": 14.961, "context": 7.807, "lexical:context": 0.002}.items():
        yield rounded(f"Its test of {term}, chi-square", published, tests[term], 3)
    ours = result.tables["items"].set_index("item")["informativity_score"]
    theirs = read(folder / "hsp_items.csv").set_index("item")["informativity_score"].astype(float)
    yield Figure("Items with an informativity", len(theirs), ours.count())
    yield Figure("Its correlation with the authors' score", 1, ours.corr(theirs), digits=3, bounds=(0.99, 1))
