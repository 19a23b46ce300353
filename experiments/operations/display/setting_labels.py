"""The forms' labels for the keys of a study file, also used in messages. Other keys keep their names."""

from collections.abc import Callable, Mapping
from typing import Any

from analysis.messages import Message, Names, as_message
from analysis.registry import ANALYSES, get_analysis
from experiments.operations.display.result_labels import title_of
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
    "trial": "Screens",
    "show": "Picture, sound or text above",
    "fixation": "Time for the cross",
    "pause": "Time for the pause",
    "duration": "Time on screen",
    "timeout": "Deadline",
    "audio": "Sound",
    "alt": "Description of the picture",
    "plays": "Most plays",
    "when": "Comes in",
    "respond": "People can answer",
    "feedback": "Say if the answer was right",
    "pictures": "The choices are pictures",
    "clips": "The choices are sounds or videos",
    "markup": "Formatting tags",
    "draw": "Names drawn at random",
    "shuffle": "Columns that change places",
    "interleave": "Tasks whose trials are mixed",
    "devices": "Devices allowed",
    "accept": "Answers that pass",
    "accept_min": "Lowest that passes",
    "accept_max": "Highest that passes",
    "min_length": "Fewest characters",
    "Question.long": "A box of several lines",
    "Text.long": "A box of several lines",
    "Slider.number": "Show the number",
    "between_participants": "Factors between participants",
    "between_items": "Factors between items",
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
    "platform.invitation": "Personal invitations",
    "design.all": "Everyone sees every row",
    "design.latin_square": "Latin square",
    "design.given": "Lists named in a column",
    "design.split": "Split into balanced lists",
    "platform.link": "A plain link",
    "platform.connect": "CloudResearch Connect",
    "rule.checks": "Failed attention checks",
    "width_mm": "Width (mm)",
    "rule.control_mean": "Mean in a control condition",
    "rule.rt_median": "Unusual median time",
    "rule.rt_spread": "Unusual spread of times",
    "rule.rt_trial": "Trials with an unusual time",
    "rule.typed_by_hand": "Answers that were not typed by hand",
    "rule.rt_floor": "Trials that are too fast",
}
_CAPITALS = {"url", "sd", "reml", "lrt", "id", "rt", "iqrs"}
_BLANKS = {"COLUMN", "COLUMNS", "FILE", "NAME", "NUMBER", "TABLE", "VALUE"}
VALUE_WORDS = {"true": "yes", "false": "no", "at_once": "at once", "after_playback": "only afterwards"}


def label_for(name: str, owner: str = "") -> str:
    if owner == "analysis" and name in ANALYSES:
        return title_of(name, name)
    if owner == "task" and name in task_names() and (title := vars(get_task_type(name)).get("title")):
        return title
    words = " ".join(word.upper() if word in _CAPITALS else word for word in name.split("_"))
    return _LABELS.get(f"{owner}.{name}") or _LABELS.get(name) or words[:1].upper() + words[1:]


class FormNames(Names):
    """Names settings, keys and analyses by their labels in forms. `owner` is the class that declares them."""

    def __init__(self, owner: str = "") -> None:
        self._owner = owner

    def setting(self, name: str, value: str) -> str:
        # Capitals stand for a value to fill in, as in --value COLUMN.
        shown = "" if value in _BLANKS else VALUE_WORDS.get(value, value)
        return f"“{label_for(name, self._owner)}{': ' if shown else ''}{shown}”"

    key = setting

    def analysis(self, name: str, value: str) -> str:
        return f"“{label_for(name, 'analysis')}”"


def in_form_words(said: str | BaseException, analysis: str = "") -> str:
    owner = get_analysis(analysis).settings.__name__ if analysis in ANALYSES else ""
    return as_message(said).worded(FormNames(owner))


def sorted_warnings(result: Mapping[str, Any], change: Callable[[str], str] = str) -> dict[str, list[str]]:
    """Word a stored result's warnings as the forms do, and split them into routine and serious ones."""
    found: dict[str, list[str]] = {"routine": [], "serious": []}
    for each in map(Message.from_dict, result["messages"]):
        words = change(in_form_words(each, result["analysis"]))
        found["routine" if each.severity == "note" else "serious"].append(words)
    return found
