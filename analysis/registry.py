"""The analyses by name. Each is imported only when it is asked for."""

from pkgutil import resolve_name
from typing import Any

from analysis.base import Analysis
from analysis.errors import FlorpError, suggestion

ANALYSES = {
    "describe": "analysis.describe.declaration:Describe",
    "agreement": "analysis.agreement.declaration:Agreement",
    "aggregate": "analysis.aggregate.declaration:Aggregate",
    "validation": "analysis.validation.declaration:Validation",
    "mixed": "analysis.mixed.declaration:Mixed",
    "reading_times": "analysis.reading_times.declaration:ReadingTimes",
    "coding": "analysis.coding.declaration:Coding",
    "cloze": "analysis.cloze.declaration:Cloze",
    "power": "analysis.power.declaration:Power",
    "norming": "analysis.hsp.norming.declaration:Norming",
    "norming_models": "analysis.hsp.norming_models.declaration:NormingModels",
    "informativity": "analysis.hsp.informativity.declaration:Informativity",
    "spatial": "analysis.hsp.spatial.declaration:Spatial",
    "snacs_agreement": "analysis.snacs.agreement.declaration:SnacsAgreement",
    "snacs_corpus": "analysis.snacs.corpus_statistics.declaration:SnacsCorpus",
    "snacs_tagger": "analysis.snacs.tagging.declaration:SnacsTagger",
    "human_vs_model": "analysis.language_models.human_vs_model.declaration:HumanVsModel",
    "protorole_agreement": "analysis.roles.protorole_agreement.declaration:ProtoroleAgreement",
    "srl_agreement": "analysis.roles.srl_agreement.declaration:SrlAgreement",
    "role_scores": "analysis.roles.role_scores.declaration:RoleScores",
    "property_effect": "analysis.roles.property_effect.declaration:PropertyEffect",
    "role_properties": "analysis.roles.role_properties.declaration:RoleProperties",
    "structure": "analysis.structure.clusters.declaration:Structure",
    "similarity": "analysis.structure.similarity.declaration:Similarity",
    "compare_spaces": "analysis.structure.compare_spaces.declaration:CompareSpaces",
    "kernels": "analysis.structure.kernels.declaration:Kernels",
    "projection": "analysis.structure.latent.projection.declaration:Projection",
    "bootstrapping": "analysis.structure.latent.bootstrapping.declaration:Bootstrapping",
    "hidden_states": "analysis.language_models.hidden_states.declaration:HiddenStates",
}
GROUPS = {
    "hsp": "Human Simulation",
    "snacs": "SNACS",
    "roles": "Semantic roles and proto-roles",
    "structure": "Similarity and structure",
    "language_models": "Language models",
}
"""Headings for lists of analyses, by the analyses' folder."""


def group_of(name: str) -> str:
    return GROUPS.get(ANALYSES[name].split(".")[1], "General")


def get_analysis(name: str) -> Analysis[Any]:
    if name not in ANALYSES:
        raise FlorpError(
            "There is no analysis '{name}'. {hint}",
            code="no_such_analysis",
            name=name,
            hint=suggestion(name, ANALYSES),
        )
    return resolve_name(ANALYSES[name])()
