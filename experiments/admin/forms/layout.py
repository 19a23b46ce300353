"""Where the keys of a study file appear in forms, and with which controls."""

from collections.abc import Collection, Mapping

from pydantic import BaseModel

from analysis.agreement.declaration import AgreementSettings
from analysis.base import Settings
from analysis.hsp.settings import InformativitySettings, NormingModelsSettings, NormingSettings
from analysis.hsp.spatial.declaration import SpatialSettings
from analysis.mixed.declaration import MixedSettings
from analysis.validation.rules import Checks, ControlMean, ReadsAnswers
from experiments.lists.settings import KEYS_OF_DESIGN, Generate, ListDesign, Order
from experiments.spec.schema.blocks import ConsentBlock, FollowUp, PageBlock, TaskBlock
from experiments.spec.schema.questionnaire import KEYS_OF_TYPE, Question
from experiments.spec.schema.recruitment import Connect, Invitation, Link, Prolific, Sona
from experiments.spec.schema.study import StudySpec
from experiments.task_types.templates import Input

FIRST: dict[type[BaseModel], list[str]] = {
    StudySpec: list(StudySpec.model_fields),
    TaskBlock: ["items", "fillers", "lists", "options"],
    FollowUp: ["options"],
    ListDesign: ["item", "factors", "column", "count", "balance", "never_repeat"],
    Question: ["name", "text", "choices", "accept", "min", "max", "accept_min", "accept_max", "long"],
    Checks: [],
    ControlMean: ["where", "min", "max", "minus"],
    AgreementSettings: ["rater", "unit", "value", "within", "measure", "level"],
    NormingSettings: ["factors", "verb"],
    NormingModelsSettings: ["factors", "verb", "features", "items"],
    InformativitySettings: ["similarity", "factors", "verb", "unrated"],
    SpatialSettings: ["similarity", "factors", "verb"],
    MixedSettings: [
        "formula",
        "family",
        "factors",
        "method",
        "planned",
        "control",
        "simple",
        "chance",
        "equivalence",
        "equivalence_scale",
    ],
    Invitation: [],
    Link: ["completion_code"],
    Prolific: ["completion_code", "screened_out_code"],
    Sona: ["credit_url"],
    Connect: ["completion_url", "completion_code"],
}
"""The fields that show before "More options" is opened."""

RARE: dict[type[BaseModel], list[str]] = {
    ReadsAnswers: list(ReadsAnswers.model_fields),
    Settings: ["figures"],
}
"""The fields that are always under "More options", however few the others are."""

KINDS: dict[type[BaseModel], tuple[str, Mapping[str, Collection[str]]]] = {
    ListDesign: ("design", KEYS_OF_DESIGN),
    Question: ("type", KEYS_OF_TYPE),
}
"""The key that gives a declaration's kind, and the keys that belong to each kind alone."""

INPUTS: dict[tuple[type, str], Input] = {
    **{(TaskBlock, key): Input("table") for key in ("items", "fillers", "checks", "practice")},
    **{
        (ListDesign, key): Input("column") for key in ("item", "factors", "column", "balance", "never_repeat")
    },
    (Generate, "words"): Input("table"),
    (ConsentBlock, "consent"): Input("page"),
    (PageBlock, "page"): Input("page"),
    (Order, "break_page"): Input("page"),
    (StudySpec, "counterbalance"): Input("block"),
}
OWN_CONTROLS: dict[tuple[type, str], dict[str, str]] = {
    (MixedSettings, "planned"): {"input": "contrasts"},
    (MixedSettings, "control"): {"input": "condition"},
    (MixedSettings, "simple"): {"input": "factors"},
    (MixedSettings, "equivalence"): {"input": "bounds"},
}
"""The fields that hypothesis_controls.js draws."""
SHAPES = {"text": "Use a table", "list": "Type them here", "group": "Generate them from words"}
