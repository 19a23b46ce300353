"""Captions for results' tables and columns. Whatever is not listed here keeps its own name."""

from analysis.prose import capitalised
from analysis.registry import ANALYSES, get_analysis

_CAPTIONS = {
    "counts": "Exclusions by rule",
    "conditions": "By condition",
    "responses": "Shares of the responses",
    "positions": "Choices by position on the screen",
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
_WORDS = {
    word: word.upper() for word in ("ci", "sd", "se", "aic", "bic", "rt", "reml", "lrt", "q1", "q3", "waic")
}
_WORDS |= {"loglik": "log-likelihood", "rhat": "R-hat", "ess": "ESS", "bf10": "BF10", "bf01": "BF01"}


def title_of(name: str, analysis: str) -> str:
    """A result's name, with its analysis spelt out unless a researcher chose the name."""
    if name != analysis and not name.startswith(f"{analysis} "):
        return name
    title = get_analysis(analysis).title if analysis in ANALYSES else ""
    return (title or caption_of(analysis)) + name.removeprefix(analysis)


def caption_of(table: str) -> str:
    return _CAPTIONS.get(table) or capitalised(heading_of(table))


def heading_of(key: str) -> str:
    return " ".join(_WORDS.get(word, word) for word in key.split("_"))
