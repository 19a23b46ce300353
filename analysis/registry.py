"""The analyses by name. Each is imported only when it is asked for."""

from pkgutil import resolve_name
from typing import Any

from analysis.base import Analysis
from analysis.errors import FlorpError, suggestion

ANALYSES = {
    "describe": "analysis.describe.declaration:Describe",
    "agreement": "analysis.agreement.declaration:Agreement",
    "validation": "analysis.validation.declaration:Validation",
    "mixed": "analysis.mixed.declaration:Mixed",
    "coding": "analysis.coding.declaration:Coding",
    "power": "analysis.power.declaration:Power",
    "norming": "analysis.hsp.declaration:Norming",
    "norming_models": "analysis.hsp.declaration:NormingModels",
    "informativity": "analysis.hsp.declaration:Informativity",
    "spatial": "analysis.hsp.declaration:Spatial",
    "snacs_agreement": "analysis.snacs.declaration:SnacsAgreement",
    "snacs_corpus": "analysis.snacs.declaration:SnacsCorpus",
    "snacs_tagger": "analysis.snacs.tagging.declaration:SnacsTagger",
    "human_vs_model": "analysis.language_models.comparison.declaration:HumanVsModel",
    "protorole_agreement": "analysis.roles.declaration:ProtoroleAgreement",
    "srl_agreement": "analysis.roles.declaration:SrlAgreement",
    "role_scores": "analysis.roles.declaration:RoleScores",
    "property_effect": "analysis.roles.declaration:PropertyEffect",
    "role_properties": "analysis.roles.declaration:RoleProperties",
    "structure": "analysis.structure.declaration:Structure",
    "similarity": "analysis.structure.declaration:Similarity",
    "compare_spaces": "analysis.structure.declaration:CompareSpaces",
    "kernels": "analysis.structure.declaration:Kernels",
    "projection": "analysis.structure.latent.declaration:Projection",
    "bootstrapping": "analysis.structure.latent.declaration:Bootstrapping",
    "hidden_states": "analysis.language_models.states.declaration:HiddenStates",
}


def get_analysis(name: str) -> Analysis[Any]:
    if name not in ANALYSES:
        raise FlorpError(
            "There is no analysis '{name}'. {hint}",
            code="no_such_analysis",
            name=name,
            hint=suggestion(name, ANALYSES),
        )
    return resolve_name(ANALYSES[name])()
