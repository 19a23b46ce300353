"""Captions for results' tables and columns. Whatever is not listed here keeps its own name."""

from collections.abc import Mapping
from typing import Any

from analysis.display import heading_of
from analysis.prose import capitalised
from analysis.registry import ANALYSES, get_analysis

_CAPTIONS = {
    "counts": "Exclusions by rule",
    "conditions": "By condition",
    "responses": "Shares of the responses",
    "positions": "Choices by position on the screen",
    "options": "Shares of the options ticked",
    "stimulus_options": "Options ticked, by stimulus",
    "texts": "Written answers",
    "misses": "Trials with no answer",
    "fixed": "Fixed effects",
    "random": "Random effects",
    "anova": "Tests of the terms",
    "lrt": "Likelihood-ratio tests",
    "means": "Estimated means",
    "contrasts": "Differences between means",
    "planned": "Planned contrasts",
    "simple": "Simple effects",
    "equivalence": "Tests of equivalence",
    "difference_of_differences": "Difference of differences in z-scores",
    "bayes_factors": "Bayes factors, also with the prior's SD quartered, halved and doubled",
    "predictive": "Predictive check",
    "steps": "Steps of simplification",
    "commonest": "Commonest answers",
    "importance": "Importance of the items' features",
    "known": "Known pairs",
    "neighbours": "Verbs rated most like the nonce verb",
    "accuracy_by": "Accuracy by group",
    "means_by": "Means by group",
    "failures": "Where people and models fail",
    "failures_by": "Where they fail, by group",
    "difference": "Each model's accuracy less people's",
    "difference_by": "That difference by group",
    "interaction": "Whether the difference varies by group",
    "gaps": "Largest gaps",
    "effects": "Sizes of the effects",
    "modes": "Conditional modes",
}


_SCALES = {"logit": "log odds", "probit": "probits", "log": "log units"}
_KEYS = {
    "test_se": "Tests and intervals use “test SE”, which allows for the sample's size.",
    "size_low": "“size” is the difference on the response's scale, with any random effects at zero.",
    "ratio_low": "“ratio” is the estimate's exponential: a ratio of odds, counts or times.",
    "expected_low": "“expected” is on the response's scale, with any random effects at zero.",
}


def note_on(row: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    """Explain the columns of a model's table, given one of its rows."""
    if not {"link", "confidence"} <= set(settings) or "ci_low" not in row:
        return ""
    kind = "credible" if settings.get("method") == "bayes" else "confidence"
    # Two one-sided tests have the narrower interval.
    level = 2 * settings["confidence"] - 1 if {"bound", "p"} <= set(row) else settings["confidence"]
    scale = _SCALES.get("log" if settings.get("family") == "lognormal" else settings["link"])
    is_on_scale = scale and not {"unit", "n", "observed", "kind"} & set(row)
    said = [f"Estimates are in {scale}."] if is_on_scale else []
    said.append(f"CI is a {100 * level:g}% {kind} interval.")
    return " ".join([*said, *(text for key, text in _KEYS.items() if row.get(key) is not None)])


def title_of(name: str, analysis: str) -> str:
    """A result's name, with its analysis spelt out unless a researcher chose the name."""
    if name != analysis and not name.startswith(f"{analysis} "):
        return name
    title = get_analysis(analysis).title if analysis in ANALYSES else ""
    return (title or caption_of(analysis)) + name.removeprefix(analysis)


def caption_of(table: str) -> str:
    return _CAPTIONS.get(table) or capitalised(heading_of(table))
