"""Simulated finishers of a rating study, as rows of the judgments table."""

import numpy as np
import pandas as pd

from analysis.base import Context
from analysis.design import QuestionDesign, Scale, StudyDesign
from analysis.runner import run_analysis

RATINGS = Scale("ordinal", categories=tuple("1234567"))


def design(per_list=6, lists=3, questions=None):
    questions = questions or (QuestionDesign("main", "", RATINGS),)
    blocks = pd.DataFrame({"block": [each.block for each in questions], "kind": "target"})
    return StudyDesign("ratings", "Ratings", questions, blocks, per_list, lists)


def finisher(name, on_list=1, *, guesses=False, checks=(1, 1, 1, 1), ms=3000, trials=40, seed=0, **columns):
    """One participation. Whoever does not guess rates near the stimulus's own mean."""
    random = np.random.default_rng([seed, *name.encode()])
    means = np.random.default_rng(on_list).uniform(1, 7, trials)
    ratings = random.integers(1, 8, trials) if guesses else means + random.normal(0, 0.9, trials)
    size = trials + len(checks)
    rows = {
        "participant": f"person-{name}",
        "participation": name,
        "list": on_list,
        "block": "main",
        "position": np.arange(1, size + 1),
        "kind": ["target"] * trials + ["check"] * len(checks),
        "stimulus": [f"{on_list}-{n}" for n in range(size)],
        "condition": np.resize(["a", "b"], size),
        "question": None,
        "response": [*np.clip(np.round(ratings), 1, 7).astype(int), *[7] * len(checks)],
        "correct": [None] * trials + [str(each) for each in checks],
        "rt_ms": (ms * random.lognormal(0, 0.3, size)).astype(int),
        "away_ms": 0,
    }
    return pd.DataFrame(rows | columns, dtype="str")


def table(*finishers):
    return pd.concat(finishers, ignore_index=True)


def validate(rows, *rules, study=None, **settings):
    return run_analysis("validation", rows, {"rules": list(rules), **settings}, context=Context(study=study))


def excluded(result):
    return dict(
        zip(result.tables["excluded"]["participation"], result.tables["excluded"]["rule"], strict=True)
    )


def verdicts(result):
    return result.tables["participations"].set_index("participation")["verdict"].to_dict()


def warned(result, words):
    return any(words in warning for warning in result.warnings)


def rule(name, **options):
    return {"rule": name, **options}
