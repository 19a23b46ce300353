"""What results' parts are called in documents and pages. Whatever is not named here keeps its own name."""

from collections.abc import Iterable

from analysis.prose import capitalised

TITLES = {
    "describe": "Descriptive statistics",
    "validation": "Exclusions",
    "mixed": "Mixed model",
    "norming": "HSP norming",
    "norming_models": "HSP norming models",
    "informativity": "Item informativity",
    "spatial": "Spatial HSP",
    "snacs_agreement": "SNACS agreement",
    "snacs_corpus": "SNACS corpus statistics",
    "snacs_tagger": "SNACS tagger",
    "human_vs_model": "People and models",
    "protorole_agreement": "Proto-role agreement",
    "srl_agreement": "Agreement on semantic roles",
    "role_scores": "Roles and properties against gold",
    "property_effect": "Effect of properties on roles",
    "role_properties": "Properties by role",
    "structure": "Clusters and components",
    "similarity": "Similarity matrix and map",
    "compare_spaces": "Comparison of two spaces",
    "projection": "Projection model",
    "kernels": "Features against similarity",
    "bootstrapping": "Syntactic bootstrapping",
}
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
    "modes": "Conditional modes",
}
_WORDS = {
    word: word.upper() for word in ("ci", "sd", "se", "aic", "bic", "rt", "reml", "lrt", "q1", "q3", "waic")
}
_WORDS |= {"loglik": "log-likelihood"}


def title_of(name: str, analysis: str) -> str:
    """A result's name, with its analysis spelt out unless a researcher chose the name."""
    if name != analysis and not name.startswith(f"{analysis} "):
        return name
    return (TITLES.get(analysis) or caption_of(analysis)) + name.removeprefix(analysis)


def caption_of(table: str) -> str:
    return _CAPTIONS.get(table) or capitalised(heading_of(table))


def heading_of(key: str) -> str:
    return " ".join(_WORDS.get(word, word) for word in key.split("_"))


def sort_warnings(warnings: Iterable[str]) -> dict[str, list[str]]:
    """Those that only count the rows left out, which nearly every result has, and those that need thought."""
    routine: list[str] = []
    serious: list[str] = []
    for each in warnings:
        (routine if each.startswith("Left out ") else serious).append(each)
    return {"routine": routine, "serious": serious}
