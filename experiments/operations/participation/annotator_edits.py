"""An annotator's edits. Each names the edit that it builds on, so no device silently overwrites another."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from django.db.models import Max

from experiments.models.annotation import LatestEdit
from experiments.models.participation import UNPAID, Participation, Status
from experiments.operations.refusals import Invalid

LONGEST_DRAFT = 200_000


class Edit(Protocol):
    position: int
    response: Any
    edit: str | None  # The name that the browser gave this edit.
    builds_on: list[str]  # The names of the edits that it may replace.
    draft: Any  # Half-finished work.


@dataclass
class SortedEdits:
    accepted: list[LatestEdit] = field(default_factory=list)  # New, and still to be stored.
    revisions: dict[int, int] = field(default_factory=dict)
    """By position, the revision under which an accepted edit's new response is to be stored."""
    saved: set[int] = field(default_factory=set)  # Positions accepted now, or stored earlier.
    conflicts: set[int] = field(default_factory=set)  # Positions whose edits are refused.


def revision_as_edit(revision: int) -> str:
    """Name the edit of an answer that was sent with only a revision number."""
    return f"revision {revision}"


def current_edits(participation: Participation, positions: Collection[int]) -> dict[int, dict[str, Any]]:
    """Return each position's stored `edit` and `serial`, and any `response` and `draft`."""
    # Read the edits first. An answer stored in between gets an old edit name, which at worst conflicts.
    edits = list(participation.edits.filter(position__in=positions))
    answers = participation.answers.filter(position__in=positions)
    current = {
        position: {
            "response": response,
            "revision": revision,
            "edit": revision_as_edit(revision),
            "serial": 0,
        }
        for position, response, revision in answers.values_list("position", "response", "revision")
    }
    for each in edits:
        item = current.setdefault(each.position, {})
        item.update(edit=each.edit, serial=each.serial)
        if each.draft:
            item["draft"] = json.loads(each.draft)
    return current


def latest_serial(participation: Participation) -> int:
    return participation.edits.aggregate(latest=Max("serial"))["latest"] or 0


def changed_since(participation: Participation, serial: int) -> dict[int, int]:
    """Return the serial of each position that has been edited since `serial`."""
    return dict(participation.edits.filter(serial__gt=serial).values_list("position", "serial"))


def sort_edits(participation: Participation, edits: Sequence[Edit]) -> SortedEdits:
    """Sort the edits into saved and conflicting ones. Lock the participation first."""
    result = SortedEdits()
    current = current_edits(participation, [each.position for each in edits]) if edits else {}
    is_open = participation.status in (Status.STARTED, *UNPAID)
    for each in edits:
        now = current.get(each.position, {})
        has_new_response = each.response is not None and each.response != now.get("response")
        if each.edit == now.get("edit") or not (has_new_response or each.draft != now.get("draft")):
            result.saved.add(each.position)
        elif not is_open or (now and now["edit"] not in each.builds_on):
            result.conflicts.add(each.position)
        else:
            result.saved.add(each.position)
            result.accepted.append(
                LatestEdit(position=each.position, edit=each.edit or "", draft=_as_text(each))
            )
            if has_new_response:
                result.revisions[each.position] = now.get("revision", -1) + 1
    return result


def _as_text(edit: Edit) -> str:
    text = "" if edit.draft is None else json.dumps(edit.draft)
    if len(text) > LONGEST_DRAFT:
        detail = f"Step {edit.position}: a draft may have {LONGEST_DRAFT:,} characters at most."
        raise Invalid("invalid_response", detail, position=edit.position)
    return text


def store_edits(participation: Participation, edits: Sequence[LatestEdit]) -> None:
    if not edits:
        return
    for serial, each in enumerate(edits, latest_serial(participation) + 1):
        each.participation, each.serial = participation, serial
    LatestEdit.objects.bulk_create(
        edits,
        update_conflicts=True,
        unique_fields=["participation", "position"],
        update_fields=["edit", "serial", "draft"],
    )
