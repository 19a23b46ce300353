"""A study's commitments, which a preregistration records, and how two sets of them differ."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from analysis.prose import counted, some
from experiments.models.participation import Decision
from experiments.models.study import Study
from experiments.operations.jobs.scheduling import planned_analyses, request_of
from experiments.operations.version_content import loaded_version
from experiments.spec.build.fingerprints import digest, files_of
from experiments.spec.build.script import Script
from experiments.spec.schema.blocks import Block, OneTaskBlock
from experiments.spec.schema.study import PlannedAnalysis, StudySpec

SETTINGS = {
    "title": "The title",
    "language": "The language",
    "seed": "The seed",
    "participants_per_list": "The quota of each list",
    "max_participants": "The limit on participants",
    "abandon_after": "The seconds of silence after which a place is given back",
    "takeover_after": "The seconds of silence after which a newcomer may take a place",
    "counterbalance": "The counterbalancing of blocks",
}
# These are recorded only where a study uses them.
OCCASIONAL = {"interleave": "The interleaving of blocks", "devices": "The set of devices that may take part"}
# The rest of `recruitment` is codes, addresses and tokens, which no document may hold.
RECRUITMENT = {
    "platform": "The recruiter",
    "lists_per_person": "The number of lists that one person may take",
    "exclude_studies": "The set of studies whose participants are turned away",
}
# A file's contents are a commitment, but its name is not.
FILE_KEYS = {"name", "items", "fillers", "checks", "practice", "encoding", "sheet", "consent", "page"}


class Commitments(BaseModel):
    settings: dict[str, Any]  # The keys in SETTINGS and RECRUITMENT.
    blocks: dict[str, dict[str, Any]]  # Each block's settings, by name.
    pages: dict[str, str]  # A digest of each page.
    stimuli: dict[str, str]  # A digest of each stimulus, by key.
    lists: list[str]  # A digest of each list.
    rules: list[dict[str, Any]]
    analyses: dict[str, dict[str, Any]]  # Each planned analysis's request, by name.
    decisions: dict[int, bool]
    """By participation, whether a researcher has excluded it or kept it."""

    @property
    def fingerprint(self) -> str:
        return digest([self.model_dump(mode="json"), list(self.blocks)])


class Difference(NamedTuple):
    subject: str
    text: str


def commitments_of(study: Study) -> Commitments:
    spec, loaded = study.spec, loaded_version(study.version)
    stimuli = {key: each for key, each in loaded.stimuli.items() if each.kind != "questionnaire"}
    keys = dict(study.version.stimuli.values_list("number", "key"))
    fixed = {block.name for block in spec.task_blocks if block.order.fixed}
    lists = [
        [
            (block, shown if block in fixed else sorted(shown))
            for block, numbers in contents
            if (shown := [keys[number] for number in numbers if number in stimuli])
        ]
        for contents in study.version.lists.order_by("number").values_list("contents", flat=True)
    ]
    decisions = Decision.objects.filter(participation__study=study).exclude(participation__source="simulated")
    return Commitments(
        settings=spec.model_dump(mode="json", include=set(SETTINGS))
        | {key: value for key in OCCASIONAL if (value := getattr(spec, key))}
        | spec.recruitment.model_dump(mode="json", include=set(RECRUITMENT)),
        blocks={block.name: _settings_of(block, loaded.script) for block in loaded.script.blocks},
        pages=dict(_pages(loaded.script)),
        stimuli={
            keys[n]: digest([each.item, each.condition, each.cells, *files_of(loaded.script, each)])[:16]
            for n, each in stimuli.items()
        },
        lists=[digest(each)[:16] for each in lists],
        rules=[rule.model_dump(mode="json", exclude_defaults=True) for rule in spec.validation],
        analyses={
            name: unstyled(request_of(planned)) for name, planned in analyses_beside_the_rules(spec).items()
        },
        decisions=dict(decisions.values_list("participation__number", "excluded")),
    )


def _settings_of(block: Block, script: Script) -> dict[str, Any]:
    """A single task's options are written out with their defaults, since those too decide what people see."""
    settings = block.model_dump(mode="json", exclude=FILE_KEYS, exclude_defaults=True)
    if isinstance(block, OneTaskBlock):
        settings["options"] = block.task_type.model_dump(mode="json")
    if decks := script.decks.get(block.name):
        settings["draw"] = {
            name: f"{len(deck):,} entries ({digest(deck)[:8]})" for name, deck in decks.items()
        }
    return settings


def unstyled(request: Mapping[str, Any]) -> dict[str, Any]:
    """The request without its figures' style, which is no commitment."""
    return {key: value for key, value in request.items() if key != "figures"}


def analyses_beside_the_rules(spec: StudySpec) -> dict[str, PlannedAnalysis]:
    """Return the planned analyses, except the one that only applies the exclusion rules."""
    planned = planned_analyses(spec).items()
    return {name: each for name, each in planned if request_of(each) != {"analysis": "validation"}}


def _pages(script: Script) -> Iterator[tuple[str, str]]:
    for block in script.blocks:
        if file := getattr(block, "consent", None) or getattr(block, "page", None):
            yield f"“{block.name}”", digest(script.pages[file])[:16]
    for each in script.task_blocks:
        if file := each.order.break_page:
            yield f"for the breaks of “{each.name}”", digest(script.pages[file])[:16]


def differences(old: Commitments, new: Commitments, reasons: Mapping[int, str]) -> Iterator[Difference]:
    """Yield each change. `reasons` has the reason for each current decision, by participation."""
    for key, label in (SETTINGS | RECRUITMENT).items():
        if key in old.settings and key in new.settings and old.settings[key] != new.settings[key]:
            yield Difference("Settings", f"{label} {_changed_from(old.settings[key], new.settings[key])}.")
    for key, label in OCCASIONAL.items():
        if (before := old.settings.get(key, [])) != (now := new.settings.get(key, [])):
            yield Difference("Settings", f"{label} {_changed_from(before, now)}.")
    yield from (Difference("Design", text) for text in _edits(old.blocks, new.blocks, "block"))
    if [name for name in old.blocks if name in new.blocks] != [n for n in new.blocks if n in old.blocks]:
        yield Difference("Design", f"The blocks now come in the order {', '.join(new.blocks)}.")
    for name in new.pages:
        if old.pages.get(name, new.pages[name]) != new.pages[name]:
            yield Difference("Pages", f"The page {name} was edited.")
    yield from (Difference("Stimuli", text) for text in _stimuli(old, new))
    yield from (Difference("Exclusion rules", text) for text in _rules(old.rules, new.rules))
    yield from (Difference("Analyses", text) for text in _edits(old.analyses, new.analyses, "analysis"))
    for number in sorted(old.decisions.keys() | new.decisions.keys()):
        if number not in new.decisions:
            yield Difference(
                "Decisions", f"A researcher's decision on participation {number} no longer stands."
            )
        elif old.decisions.get(number) != new.decisions[number]:
            verb = "excluded" if new.decisions[number] else "kept"
            reason = reasons.get(number, "")
            yield Difference("Decisions", f"A researcher {verb} participation {number}: “{reason}”")


def _written(value: Any) -> str:
    return "its default" if value is None else json.dumps(value, ensure_ascii=False).removesuffix(".0")


def _changed_from(before: Any, after: Any) -> str:
    return f"changed from {_written(before)} to {_written(after)}"


def _edits(old: Mapping[str, dict[str, Any]], new: Mapping[str, dict[str, Any]], noun: str) -> Iterator[str]:
    yield from (f"The {noun} “{name}” was removed." for name in old if name not in new)
    for name, keys in new.items():
        if name not in old:
            stated = "; ".join(f"{key} = {_written(value)}" for key, value in _flat(keys).items())
            yield f"The {noun} “{name}” was added{f' ({stated})' if stated else ''}."
            continue
        before, after = _flat(old[name]), _flat(keys)
        for key in before | after:
            if before.get(key) != after.get(key):
                yield f"In the {noun} “{name}”, {key} {_changed_from(before.get(key), after.get(key))}."


def _flat(keys: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in keys.items():
        if key == "questions":
            value = {question["name"]: question for question in value}
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        elif value is not None:
            flat[prefix + key] = value
    return flat


def _stimuli(old: Commitments, new: Commitments) -> Iterator[str]:
    changes = {
        "edited": [key for key, row in new.stimuli.items() if old.stimuli.get(key, row) != row],
        "added": [key for key in new.stimuli if key not in old.stimuli],
        "removed": [key for key in old.stimuli if key not in new.stimuli],
    }
    for verb, keys in changes.items():
        if keys:
            yield f"{counted(len(keys), 'stimulus was', 'stimuli were')} {verb}: {some(keys, 20)}."
    if len(old.lists) != len(new.lists):
        yield f"The number of lists {_changed_from(len(old.lists), len(new.lists))}."
    elif moved := [n for n, (a, b) in enumerate(zip(old.lists, new.lists, strict=True), 1) if a != b]:
        yield f"The trials of {'lists' if len(moved) > 1 else 'list'} {some(moved, 20)} changed."


def _rules(old: list[dict[str, Any]], new: list[dict[str, Any]]) -> Iterator[str]:
    before, after = _by_name(old), _by_name(new)
    yield from _edits(before, after, "rule")
    if [name for name in before if name in after] != [name for name in after if name in before]:
        yield f"The rules now apply in the order {', '.join(after)}."


def _by_name(rules: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    named: dict[str, dict[str, Any]] = {}
    for place, rule in enumerate(rules):
        earlier = sum(each["rule"] == rule["rule"] for each in rules[:place])
        name = f"{rule['rule']} {earlier + 1}" if earlier else rule["rule"]
        named[name] = {key: value for key, value in rule.items() if key != "rule"}
    return named
