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
from experiments.spec.schema.blocks import ConsentBlock, FollowUp, PageBlock, TaskBlock, TrialBlock
from experiments.spec.schema.questionnaire import KEYS_OF_TYPE, Question, TaskQuestion
from experiments.spec.schema.recruitment import Connect, Invitation, Link, Prolific, Sona
from experiments.spec.schema.screens import MEDIA, TIMES, Responding, Screen, Show
from experiments.spec.schema.study import StudySpec
from experiments.spec.schema.task_question import Asking
from experiments.task_types.templates import Input

FIRST: dict[type[BaseModel], list[str]] = {
    StudySpec: list(StudySpec.model_fields),
    TaskBlock: ["items", "fillers", "lists", "options", "trial"],
    FollowUp: ["options"],
    ListDesign: ["item", "factors", "column", "count", "balance", "never_repeat"],
    Question: ["name", "text", "choices", "accept", "min", "max", "long"],
    TaskQuestion: ["name", "options", "accept"],
    Asking: ["name", "options", "required"],
    Screen: list(Screen.model_fields),
    Show: list(Show.model_fields),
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
    **{(ListDesign, key): Input("column") for key in ("between_participants", "between_items")},
    (TaskBlock, "shuffle"): Input("column"),
    (Generate, "words"): Input("table"),
    (ConsentBlock, "consent"): Input("page"),
    (PageBlock, "page"): Input("page"),
    (Order, "break_page"): Input("page"),
    (StudySpec, "counterbalance"): Input("block"),
    (StudySpec, "interleave"): Input("block"),
}
_TIME = {"input": "time"}
_SHOW = {"input": "show", "help": ""}
_OWN_TEXT = "Fixed words, or a column in braces, such as {word}."
DETAILS: dict[tuple[type, str], dict[str, str]] = {
    (TrialBlock, "trial"): {
        "input": "screens",
        "help": "Each row of the tables goes through these in order.",
    },
    (Responding, "show"): _SHOW,
    (Responding, "keys"): {"input": "keys", "help": "One for each choice, in order. Touch always works too."},
    (Responding, "timeout"): _TIME | {"help": "A miss is recorded as timed out. Empty means no deadline."},
    **{(Screen, key): _TIME | {"help": ""} for key in TIMES if key != "timeout"},
    (Screen, "when"): {"input": "when", "help": ""},
    (Screen, "respond"): {"input": "respond", "help": ""},
    (Screen, "name"): {"help": "Exports show it as `question`."},
    **{(Show, key): {"input": key, "help": ""} for key in MEDIA},
    (Show, "text"): {"help": _OWN_TEXT},
    (Show, "plays"): {"help": "Empty means as often as people like."},
    (TaskBlock, "markup"): {
        "input": "markup",
        "help": "Such as <b>, <i>, <u>, <mark>, <sub>, <sup> and <br>.",
    },
    (TaskBlock, "draw"): {
        "input": "draw",
        "help": "Write {name} in a text or a cell. Each trial draws from that name's table, without repeats.",
    },
    (TaskBlock, "shuffle"): {"help": "The cells of a group's columns change places at random on each trial."},
    (TaskBlock, "checks"): {
        "help": "Mixed in unmarked. The column `accept` holds the answers that pass, as in `6|7` or `0..40`."
    },
    # hypothesis_controls.js draws these four.
    (MixedSettings, "planned"): {"input": "contrasts"},
    (MixedSettings, "control"): {"input": "condition"},
    (MixedSettings, "simple"): {"input": "factors"},
    (MixedSettings, "equivalence"): {"input": "bounds"},
    (StudySpec, "devices"): {
        "help": "Tick none to allow all. Other devices are turned away before they take a place."
    },
}
"""What a form says or draws differently from the study file. An `input` here is one of the editor's own."""
SHAPES = {"text": "Use a table", "list": "Type them here", "group": "Generate them from words"}
