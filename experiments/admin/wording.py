"""How the keys of a study file appear in forms. Whatever is not named here appears under its own name."""

from collections.abc import Collection, Mapping

from pydantic import BaseModel

from analysis.hsp.declaration import (
    InformativitySettings,
    NormingModelsSettings,
    NormingSettings,
    SpatialSettings,
)
from analysis.validation.rules import Checks, ReadsAnswers
from experiments.lists.settings import Generate, ListDesign, Order
from experiments.operations.reporting.wording import TITLES
from experiments.spec.blocks import ConsentBlock, FollowUp, PageBlock, TaskBlock
from experiments.spec.questionnaire import KEYS_OF_TYPE, Question
from experiments.spec.recruitment import Connect, Link, Prolific, Sona
from experiments.spec.schema import StudySpec
from experiments.task_types.templates import Input

FIRST: dict[type[BaseModel], list[str]] = {
    StudySpec: list(StudySpec.model_fields),
    TaskBlock: ["items", "fillers", "lists", "options"],
    FollowUp: ["options"],
    ListDesign: ["item", "factors", "column", "count", "balance", "never_repeat"],
    Question: ["name", "text", "choices", "accept", "min", "max", "accept_min", "accept_max", "long"],
    Checks: [],
    NormingSettings: ["factors", "verb"],
    NormingModelsSettings: ["factors", "verb", "features", "items"],
    InformativitySettings: ["similarity", "factors", "verb", "unrated"],
    SpatialSettings: ["similarity", "factors", "verb"],
    Link: ["completion_code"],
    Prolific: ["completion_code", "screened_out_code"],
    Sona: ["credit_url"],
    Connect: ["completion_url", "completion_code"],
}
"""The fields that show before "More options" is opened."""

RARE: dict[type[BaseModel], list[str]] = {ReadsAnswers: list(ReadsAnswers.model_fields)}
"""Those that wait behind it, however few the others are."""

KINDS: dict[type[BaseModel], tuple[str, Mapping[str, Collection[str]]]] = {
    ListDesign: (
        "design",
        {
            "all": [],
            "latin_square": [],
            "given": ["column"],
            "split": ["count", "balance", "never_repeat", "copies"],
        },
    ),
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
SHAPES = {"text": "Use a table", "list": "Type them here", "group": "Generate them from words"}

_LABELS = {
    "slug": "Name in links",
    "participants_per_list": "Participants on each list",
    "max_participants": "Most participants in all",
    "abandon_after": "Give a place back after (seconds)",
    "takeover_after": "Let a newcomer take over after (seconds)",
    "validation": "Exclusion rules",
    "counterbalance": "Counterbalancing",
    "checks": "Attention checks",
    "practice": "Practice trials",
    "follow_up": "Follow-up question",
    "options": "What participants see",
    "where": "Only rows with",
    "ListDesign.item": "Item column",
    "ListDesign.factors": "Factor columns",
    "ListDesign.column": "List column",
    "ListDesign.count": "Number of lists",
    "Order.max_run": "Longest run of a condition",
    "Order.fixed": "Fixed order",
    "similarity": "Similarity ratings",
    "similarity_where": "Only similarity ratings with",
    "NormingModelsSettings.items": "Table of the items",
    "min_trials": "Fewest trials",
    "min_accuracy": "Lowest accuracy",
    **{f"analysis.{name}": title for name, title in TITLES.items()},
    "task.likert": "Rating scale",
    "task.hsp": "Guess the word (HSP)",
    "design.all": "Everyone sees every row",
    "design.latin_square": "Latin square",
    "design.given": "Lists named in a column",
    "design.split": "Split into balanced lists",
    "platform.link": "A plain link",
    "platform.connect": "CloudResearch Connect",
    "rule.checks": "Failed attention checks",
    "rule.rt_median": "Unusual median time",
    "rule.rt_spread": "Unusual spread of times",
    "rule.rt_trial": "Trials with an unusual time",
    "rule.rt_floor": "Trials that are too fast",
}
_CAPITALS = {"url", "sd", "reml", "lrt", "id", "rt", "iqrs"}


def label_for(name: str, owner: str = "") -> str:
    words = " ".join(word.upper() if word in _CAPITALS else word for word in name.split("_"))
    return _LABELS.get(f"{owner}.{name}") or _LABELS.get(name) or words[:1].upper() + words[1:]
