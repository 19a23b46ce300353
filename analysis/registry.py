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
    "norming": "analysis.hsp.settings:Norming",
    "norming_models": "analysis.hsp.settings:NormingModels",
    "informativity": "analysis.hsp.settings:Informativity",
    "spatial": "analysis.hsp.settings:Spatial",
    "snacs_agreement": "analysis.snacs.settings:SnacsAgreement",
    "snacs_corpus": "analysis.snacs.settings:SnacsCorpus",
    "snacs_tagger": "analysis.snacs.tagging.declaration:SnacsTagger",
    "human_vs_model": "analysis.language_models.human_vs_model.declaration:HumanVsModel",
    "protorole_agreement": "analysis.roles.settings:ProtoroleAgreement",
    "srl_agreement": "analysis.roles.settings:SrlAgreement",
    "role_scores": "analysis.roles.settings:RoleScores",
    "property_effect": "analysis.roles.settings:PropertyEffect",
    "role_properties": "analysis.roles.settings:RoleProperties",
    "structure": "analysis.structure.settings:Structure",
    "similarity": "analysis.structure.settings:Similarity",
    "compare_spaces": "analysis.structure.settings:CompareSpaces",
    "kernels": "analysis.structure.settings:Kernels",
    "projection": "analysis.structure.latent.settings:Projection",
    "bootstrapping": "analysis.structure.latent.settings:Bootstrapping",
    "hidden_states": "analysis.language_models.hidden_states.declaration:HiddenStates",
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
