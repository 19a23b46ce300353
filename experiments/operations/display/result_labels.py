"""Captions for results' tables and columns. Whatever is not listed here keeps its own name."""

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


def title_of(name: str, analysis: str) -> str:
    """A result's name, with its analysis spelt out unless a researcher chose the name."""
    if name != analysis and not name.startswith(f"{analysis} "):
        return name
    title = get_analysis(analysis).title if analysis in ANALYSES else ""
    return (title or caption_of(analysis)) + name.removeprefix(analysis)


def caption_of(table: str) -> str:
    return _CAPTIONS.get(table) or capitalised(heading_of(table))
