"""The job that learns from the labels so far, and proposes labels for the coming items."""

from functools import partial
from itertools import islice
from typing import Any

from django.db import transaction

from analysis.base import Context
from analysis.prose import counted
from experiments.models.annotation import Proposal
from experiments.models.job import Job
from experiments.models.participation import Status
from experiments.models.study import Study
from experiments.operations.annotation.cases import cases_of
from experiments.operations.annotation.exports import first_number, items_file, stored_file
from experiments.operations.annotation.labels import Item, Labels
from experiments.operations.participation.visit import Visit
from experiments.operations.version_content import script_of
from experiments.spec.schema.blocks import TaskBlock
from experiments.task_types.capabilities import Proposes
from experiments.task_types.parts import Parts

ITEMS_AHEAD = 200
MOST_LISTS = 50


def proposals_job(job: Job, context: Context) -> str:
    study = Study.objects.get(pk=job.study.pk)
    blocks = script_of(study.version).annotation_blocks.values()
    learning = [each for each in blocks if isinstance(each.task_type, Proposes) and each.task_type.learns()]
    made = sum(_propose(study, block, context) for block in learning)
    return f"Made proposals for {counted(made, 'item')}." if made else "There is nothing to propose from yet."


def _propose(study: Study, block: TaskBlock, context: Context) -> int:
    task = block.task_type
    assert isinstance(task, Proposes)
    version, wanted = study.version, _upcoming(study, block)
    first = first_number(version, block)
    rows = version.stimuli.filter(block=block.name, kind="target").values_list("name", "number")
    row_of = {name: number - first for name, number in rows}
    items = (item for item in Labels(study, ("human", "imported")).items() if item.block.name == block.name)
    labelled = {
        row_of[each.stimulus.name]: _training_labels(each) for each in items if each.said or each.rulings
    }
    practice = list(version.stimuli.filter(block=block.name, kind="practice").values_list("cells", flat=True))
    propose = partial(task.propose, items_file(version, block), read=partial(stored_file, version, block))
    asked, made = {row_of[name] for name in wanted.values() if name in row_of}, dict[int, Any]()
    # A tagger that had learned one annotator's labels for an item would show them to the next.
    for group in (asked - labelled.keys(), asked & labelled.keys()):
        if group:
            others = {row: parts for row, parts in labelled.items() if row not in group}
            made |= propose(others, sorted(group), practice, progress=context.progress)
    proposals = [Proposal(pk, made[row_of[name]]) for pk, name in wanted.items() if row_of.get(name) in made]
    with transaction.atomic():
        # An edit replaces a version that nobody has taken, so this one may be gone.
        if study.versions.filter(pk=version.pk).exists():
            Proposal.objects.bulk_create(
                proposals, 500, update_conflicts=True, update_fields=["content"], unique_fields=["stimulus"]
            )
    return len(made)


def _training_labels(item: Item) -> Parts:
    """Return for each case the decision, or else what most annotators said."""
    parts, decided = dict[str, Any](), item.adjudicated()
    for case in cases_of(item):
        said = list(case.said.values())
        is_ruled = not item.rulings.keys().isdisjoint(case.names)
        parts |= dict(case.within(decided) if is_ruled or not said else max(said, key=said.count))
    return parts


def _upcoming(study: Study, block: TaskBlock) -> dict[int, str]:
    """Map id to name for the stimuli that each annotator, or a newcomer to each list, will see next."""
    version, wanted = study.version, dict[int, str]()
    numbers = {version.pk: set[int]()}
    for participation in study.participations.filter(status=Status.STARTED, holding=True, source="human"):
        visit = Visit(participation)
        ahead = islice((at for at in visit.plan.asked(block.name) if at not in visit.answered), ITEMS_AHEAD)
        numbers.setdefault(participation.version_id, set()).update(
            visit.plan.at(at).stimulus or 0 for at in ahead
        )
    for contents in version.lists.filter(participations=None).values_list("contents", flat=True)[:MOST_LISTS]:
        numbers[version.pk].update(dict(contents).get(block.name, [])[:ITEMS_AHEAD])
    for each in study.versions.filter(pk__in=numbers).defer("frozen"):
        rows = each.stimuli.filter(block=block.name, kind="target").values_list("pk", "number", "name")
        wanted |= {pk: name for pk, number, name in rows if number in numbers[each.pk]}
    return wanted
