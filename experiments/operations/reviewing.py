"""What a draft amounts to: its faults, or else its design and what publishing it would do."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.conf import settings

from analysis.faults import Fault
from analysis.prose import counted
from experiments.models.draft import Draft
from experiments.models.study import Study
from experiments.operations.authoring import faults_for
from experiments.operations.drafts import files_in
from experiments.operations.publishing import Consequences, consequences
from experiments.operations.table_doubts import table_doubts
from experiments.spec.blocks import ConsentBlock, QuestionnaireBlock
from experiments.spec.design import Design, read_design
from experiments.spec.duration import expected_minutes
from experiments.spec.examples import UNTITLED, is_example_consent
from experiments.spec.fault_finder import FaultyStudy
from experiments.spec.folder import Files, normal_name
from experiments.spec.outline import describe_block
from experiments.spec.reach import out_of_reach
from experiments.spec.recruitment import Outcome

MOST_LISTS_SHOWN = 60


@dataclass(frozen=True)
class Reading:
    files: Files
    design: Design | None
    faults: list[Fault]


def read_files(files: Files) -> Reading:
    try:
        return Reading(files, read_design(files), [])
    except FaultyStudy as error:
        return Reading(files, None, error.faults)


def read_draft(draft: Draft) -> Reading:
    return _read_draft(draft.pk, draft.revision, draft.saved_at)


# The preview asks for the same revision again with each answer.
@lru_cache(maxsize=4)
def _read_draft(pk: int, revision: int, saved_at: datetime) -> Reading:
    return read_files(files_in(Draft(pk=pk)))


def review(user: Any, reading: Reading, study: Study | None) -> dict[str, Any]:
    """As plain values. `design` is None while there are faults that keep the lists from being made."""
    design = reading.design
    faults = reading.faults + (faults_for(user, design, study) if design else [])
    return {
        "faults": [fault.to_dict() for fault in faults],
        "warnings": list(_warnings(design)) if design else [],
        "design": design and _outline(design),
        "effects": _effects(consequences(study, design)) if study and design else None,
    }


def _warnings(design: Design) -> Iterator[str]:
    spec = design.spec
    yield from design.warnings
    yield from table_doubts(design)
    if spec.title == UNTITLED:
        yield f"Participants will see the title '{UNTITLED}'. Give the study its own under Pages."
    consents = [block.consent for block in spec.blocks if isinstance(block, ConsentBlock)]
    if any(is_example_consent(design.files[normal_name(name)]) for name in consents):
        yield "The consent page is still the example's. Replace it with the text that you had approved."
    if any(block.checks for block in spec.task_blocks) and not spec.validation:
        yield "The attention checks exclude nobody until you add an exclusion rule for them."
    screens = any(isinstance(block, QuestionnaireBlock) and block.screens for block in spec.blocks)
    outcomes: list[Outcome] = ["completed", "screened_out"] if screens else ["completed"]
    yield from spec.recruitment.cautions(outcomes)
    yield from filter(None, [out_of_reach(settings.FLORP_URL)])


def _outline(design: Design) -> dict[str, Any]:
    spec, lists = design.spec, len(design.lists)
    trials = [
        sum(design.stimuli[number].kind != "questionnaire" for _, numbers in contents for number in numbers)
        for contents in design.lists
    ]
    blocks = []
    for each in design.blocks:
        balance = each.balance().head(MOST_LISTS_SHOWN).astype(str)
        blocks.append(
            {
                "text": describe_block(each),
                "columns": list(balance.columns),
                "rows": balance.to_numpy().tolist(),
            }
        )
    quota = lists * spec.participants_per_list
    return {
        "lists": lists,
        "trials": [min(trials), max(trials)],
        "participants": quota,
        "max_participants": round(spec.max_participants or 2 * quota),
        "minutes": max(1, round(expected_minutes(design))),
        "blocks": blocks,
    }


def _effects(of: Consequences) -> dict[str, Any]:
    """In sentences, with the one that needs the researcher's agreement apart."""
    said = list(of.settings)
    people = f"{counted(of.under_way, 'participant')} under way"
    if of.makes_version:
        said.append("Newcomers get a new version of the study. Every answer so far is kept.")
        said.append(f"The {people} will finish the old version." if of.under_way else "Nobody is under way.")
    elif of.under_way and said:
        said.append(f"This applies at once, also to the {people}. What they see does not change.")
    reset = of.resets and (
        f"This changes {of.resets.lists}, with {of.resets.people} finished or under way. They will no longer "
        "count towards the quotas, so as many more will be recruited."
    )
    if of.resets and of.resets.annotation:
        reset = f"{reset} {of.resets.annotation}"
    return {"said": said, "reset": reset}
