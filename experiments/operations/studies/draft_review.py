"""Reviewing a draft: its faults, or else its design and what publishing it would do."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.conf import settings

from analysis.messages import Message
from analysis.prose import counted
from analysis.pydantic_faults import Fault
from experiments.models.draft import Draft
from experiments.models.study import Study
from experiments.operations.recruiting.setting_up import recruitment_cautions
from experiments.operations.studies.drafts import folder_of
from experiments.operations.studies.page_language import page_language
from experiments.operations.studies.publishing import Consequences, consequences
from experiments.operations.studies.publishing_as_user import faults_for
from experiments.operations.studies.table_warnings import table_warnings
from experiments.spec.build.design import Design, read_design
from experiments.spec.files.examples import UNTITLED, is_example_consent
from experiments.spec.files.faults import FaultyStudy
from experiments.spec.files.folder import Files, FolderInMemory, normal_name
from experiments.spec.review.address_check import out_of_reach
from experiments.spec.review.duration import expected_minutes
from experiments.spec.review.formula_checks import formula_faults
from experiments.spec.review.outline import describe_block
from experiments.spec.schema.blocks import ConsentBlock
from experiments.spec.schema.page_words import WORDS
from experiments.spec.schema.study import StudySpec

MOST_LISTS_SHOWN = 60


@dataclass(frozen=True)
class CheckedDraft:
    folder: FolderInMemory
    design: Design | None
    faults: list[Fault]

    @property
    def files(self) -> Files:
        return self.folder.files


def read_files(folder: FolderInMemory) -> CheckedDraft:
    try:
        return CheckedDraft(folder, read_design(folder), [])
    except FaultyStudy as error:
        return CheckedDraft(folder, None, error.faults)


def check_draft(draft: Draft) -> CheckedDraft:
    return _check_draft(draft.pk, draft.revision, draft.saved_at)


# The preview asks for the same revision again with each answer.
@lru_cache(maxsize=4)
def _check_draft(pk: int, revision: int, saved_at: datetime) -> CheckedDraft:
    return read_files(folder_of(Draft(pk=pk)))


@dataclass(frozen=True)
class DraftProblems:
    faults: list[Fault]
    warnings: list[str]


def review(user: Any, checked: CheckedDraft, study: Study | None) -> dict[str, Any]:
    """Return the review as plain values, worded for a study file."""
    found = findings(user, checked, study)
    faults = [fault.to_dict() for fault in found.faults]
    return {"faults": faults, "warnings": found.warnings} | summary(checked, study)


def findings(user: Any, checked: CheckedDraft, study: Study | None) -> DraftProblems:
    if (design := checked.design) is None:
        return DraftProblems(checked.faults, [])
    in_formulas = list(formula_faults(design))
    faults = [each for each in in_formulas if each.message.severity == "fault"]
    formula_warnings = [
        each.message.within("In the planned formula, {message}") for each in in_formulas if each not in faults
    ]
    return DraftProblems(
        [*faults_for(user, design, study), *faults], [*_warnings(design, study), *formula_warnings]
    )


def summary(checked: CheckedDraft, study: Study | None) -> dict[str, Any]:
    """`design` is None while there are faults that keep the lists from being made."""
    design = checked.design
    return {
        "design": design and _outline(design),
        "effects": _effects(consequences(study, design)) if study and design else None,
    }


def _warnings(design: Design, study: Study | None) -> Iterator[str]:
    spec = design.spec
    yield from design.warnings
    yield from table_warnings(design)
    if spec.title == UNTITLED:
        yield Message(
            "Participants will see the title '{title}'. Give the study its own under Pages.",
            code="untitled",
            title=UNTITLED,
        )
    consents = [block.consent for block in spec.blocks if isinstance(block, ConsentBlock)]
    if not consents:
        yield Message(
            "There is no consent page, so nobody is asked to agree to take part.", code="no_consent"
        )
    if any(is_example_consent(design.files[normal_name(name)]) for name in consents):
        yield Message(
            "The consent page is still the example's. Replace it with the text that you had approved.",
            code="example_consent",
        )
    yield from _english_buttons(spec)
    yield from recruitment_cautions(spec, study)
    yield from filter(None, [out_of_reach(settings.FLORP_URL)])


def _english_buttons(spec: StudySpec) -> Iterator[Message]:
    """Warn of English buttons, unless the study states that it is in English or rewords them all."""
    if page_language(spec.language) != "en" or spec.wording.keys() >= WORDS.keys():
        return
    buttons = "The buttons and messages" + (" that you have not reworded" if spec.wording else "")
    stimuli = {block.language or spec.language for block in spec.task_blocks}
    if not _is_english(spec.language):
        yield Message(
            "{buttons} will be in English, since Florp has none in '{language}'. "
            "Give your own in {key wording}.",
            code="english_buttons",
            buttons=buttons,
            language=spec.language,
        )
    elif "language" not in spec.model_fields_set or not all(map(_is_english, stimuli)):
        yield Message(
            "{buttons} will be in English. For participants who read another language, set {key language}.",
            code="english_buttons",
            buttons=buttons,
        )


def _is_english(language: str) -> bool:
    return language.lower().partition("-")[0] == "en"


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
    """Describe the consequences. The one that needs the researcher's agreement is under `reset`."""
    said = []
    people = f"{counted(of.under_way, 'participant')} under way"
    if of.makes_version:
        said.append("Newcomers get a new version of the study. Every answer so far is kept.")
        said.append(f"The {people} will finish the old version." if of.under_way else "Nobody is under way.")
    elif of.under_way and of.edits:
        said.append(f"This applies at once, also to the {people}. Their trials do not change.")
    reset = None
    if lost := of.resets:
        towards = "towards the quotas or in the results" if lost.excludes else "towards the quotas"
        reset = (
            f"This changes {lost.lists}, with {lost.people} finished or under way. They will no longer "
            f"count {towards}, so as many more will be recruited. They are still to be paid. "
            f"{lost.annotation}"
        ).strip()
    changes = [edit._asdict() for edit in of.edits]
    return {"changes": changes, "said": said, "reset": reset, "correctable": of.is_correctable}
