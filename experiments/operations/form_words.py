"""What forms call the keys of a study file, for messages too. A key not named here keeps its own name."""

import re
from typing import Any, get_args

from analysis.messages import Names, as_message
from analysis.registry import ANALYSES, get_analysis
from experiments.operations.reporting.wording import TITLES
from experiments.spec.schema import PlannedAnalysis
from experiments.task_types.registry import get_task_type, task_names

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
    "platform.invitation": "Personal invitations",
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
    if owner == "task" and name in task_names() and (title := vars(get_task_type(name)).get("title")):
        return title
    words = " ".join(word.upper() if word in _CAPITALS else word for word in name.split("_"))
    return _LABELS.get(f"{owner}.{name}") or _LABELS.get(name) or words[:1].upper() + words[1:]


class FormNames(Names):
    """Calls settings, keys and analyses what their forms do. `owner` is the class that declares them."""

    def __init__(self, owner: str = "") -> None:
        self._owner = owner

    def setting(self, name: str, value: str) -> str:
        # Capitals stand for a value to fill in, as in --value COLUMN.
        shown = "" if value in _BLANKS else _SWITCHES.get(value, value)
        return f"“{label_for(name, self._owner)}{': ' if shown else ''}{shown}”"

    key = setting

    def analysis(self, name: str, value: str) -> str:
        return f"“{label_for(name, 'analysis')}”"


def in_form_words(said: str | BaseException, analysis: str = "") -> str:
    owner = get_analysis(analysis).settings.__name__ if analysis in ANALYSES else ""
    return as_message(said).worded(FormNames(owner))


_BLANKS = {"COLUMN", "COLUMNS", "FILE", "NAME", "NUMBER", "TABLE", "VALUE"}
_FLAG = re.compile(r"(?<![\w-])--([a-z]+(?:-[a-z]+)*)(?: ([^\s“]*[^\s.,;:]))?")
_SWITCHES = {"true": "yes", "false": "no"}


def without_flags(text: str, analysis: str) -> str:
    """An analysis's message names its settings by their flags. This names them as its form does."""
    settings = get_analysis(analysis).settings if analysis in ANALYSES else PlannedAnalysis
    fields = settings.model_fields | PlannedAnalysis.model_fields

    def field(flag: re.Match[str]) -> str:
        name, following = flag[1].replace("-", "_"), flag[2] or ""
        if name not in fields:
            return flag[0]
        label = label_for(name, settings.__name__)
        is_value = "=" in following or following.isdecimal() or following in _SWITCHES
        if is_value or following in _choices(fields[name].annotation):
            return f"“{label}: {_SWITCHES.get(following, following)}”"
        # Capitals stand for a value to fill in, as in --value COLUMN.
        return f"“{label}”" if following.isupper() else f"“{label}” {following}".rstrip()

    text = re.sub(r"`florp analyze (\w+)`", lambda found: f"“{label_for(found[1], 'analysis')}”", text)
    return _FLAG.sub(field, text)


def _choices(annotation: Any) -> list[str]:
    if isinstance(annotation, str):
        return [annotation]
    return [choice for each in get_args(annotation) for choice in _choices(each)]
