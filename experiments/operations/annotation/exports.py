"""Writing annotation out: a corpus with its labels, and tables of the adjudicators' decisions."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from analysis.errors import suggestion
from analysis.formats.writers import FORMATS, Column
from analysis.messages import Message
from analysis.prose import counted
from experiments.models.annotation import Ruling
from experiments.models.study import Study
from experiments.models.version import Version
from experiments.operations.annotation.cases import cases_of
from experiments.operations.annotation.labels import Item, Labels
from experiments.operations.annotation.row_numbers import with_kept_numbers
from experiments.operations.judgments.table import detail_cells
from experiments.operations.refusals import Invalid, NotFound, Refusal
from experiments.operations.study_lock_and_log import log_change
from experiments.operations.validation.verdicts import validate_if_due
from experiments.operations.version_content import script_of
from experiments.spec.build.item_tables import table_file, wanted_columns
from experiments.spec.files.folder import FolderInMemory
from experiments.spec.schema.blocks import TaskBlock
from experiments.spec.schema.columns import MEASURES, POINTS, RANGE, REVISION, added_columns
from experiments.task_types.base import File
from experiments.task_types.capabilities import Adjudication, WritesCorpus
from experiments.task_types.parts import Parts

DECISION_TABLES = ("adjudicated", "decisions")
ANNOTATOR_COLUMNS = {"note", "flagged", "proposal_shown", REVISION.name}


class CorpusExport(NamedTuple):
    content: bytes
    simulated: bool
    warnings: list[Message]
    unanimous: int
    """How many cases were left out although all of their annotators agree."""


def corpus_blocks(study: Study) -> dict[str, TaskBlock]:
    blocks = script_of(study.version).annotation_blocks
    return {name: block for name, block in blocks.items() if isinstance(block.task_type, WritesCorpus)}


def stored_file(version: Version, block: TaskBlock, name: str) -> File:
    return FolderInMemory(version.folder()).file(name, block.encoding)


def items_file(version: Version, block: TaskBlock) -> File:
    source = block.table("target")
    assert source is not None
    return table_file(FolderInMemory(version.folder()), source, "target", *wanted_columns(block, "target"))


def first_number(version: Version, block: TaskBlock) -> int:
    """Return the stimulus number of the block's first item. The other items follow in order."""
    numbers = version.stimuli.filter(block=block.name, kind="target").order_by("number")
    return numbers.values_list("number", flat=True)[0]


def export_corpus(
    study: Study,
    format: str,
    *,
    annotator: str = "",
    block: str = "",
    sources: tuple[str, ...] = (),
    by: str = "",
    only_whole: bool = False,
) -> CorpusExport:
    """Write the corpus with the adjudicated labels, or one annotator's. Unlabelled parts stay unchanged.

    With `only_whole`, a corpus that would lack some of the work is not written: only warnings are returned.
    """
    chosen = _corpus_block(study, block)
    task = chosen.task_type
    assert isinstance(task, WritesCorpus)
    if format not in task.corpus_formats:
        raise NotFound(f"There is no format '{format}'. {suggestion(format, task.corpus_formats)}")
    validate_if_due(study)
    labels = Labels(study, sources or _source_of(study, annotator))
    if annotator and annotator not in (names := labels.annotators()):
        hint = suggestion(annotator, names) if names else "Nobody has begun yet."
        raise NotFound(f"There is no usable work by '{annotator}'. {hint}")
    first, parts, states = first_number(study.version, chosen), dict[int, Parts](), Counter[str]()
    for item in (each for each in labels.items() if each.block.name == chosen.name):
        if annotator in item.said:
            parts[item.stimulus.number - first] = _filled(item, item.said[annotator])
        elif not annotator:
            states.update(case.state for case in cases_of(item))
            parts |= {item.stimulus.number - first: item.adjudicated()} if item.rulings else {}
    warnings, simulated = _what_is_lacking(labels, states), labels.are_simulated and bool(parts)
    if warnings and only_whole:
        return CorpusExport(b"", simulated, warnings, states["unanimous"])
    content = task.write_corpus(items_file(study.version, chosen), format, parts)
    rows = study.version.stimuli.filter(block=chosen.name, kind="target").order_by("number")
    content = with_kept_numbers(content, rows.values_list("cells", flat=True))
    # The entry names nobody, since the log outlasts an annotator who withdraws.
    log_change(
        study, f"Exported {'an annotator’s' if annotator else 'the adjudicated'} labels as {format}.", by
    )
    if simulated:
        warnings.insert(0, Message("These labels come from simulated annotators.", code="simulated_labels"))
    return CorpusExport(content, simulated, warnings, states["unanimous"])


def _what_is_lacking(labels: Labels, states: Counter[str]) -> list[Message]:
    warnings = []
    if undecided := states.total() - states["decided"]:
        template = (
            "{cases} still to decide, {unanimous:,} of them unanimous. The file has the last decision on "
            "each, or else what the corpus had."
        )
        cases, unanimous = counted(undecided, "case"), states["unanimous"]
        warnings.append(Message(template, code="undecided_cases", cases=cases, unanimous=unanimous))
    if gone := labels.left_behind():
        template = (
            "The file lacks the work on {items} that an edit has changed or removed. Those answers are in "
            "the table of judgments."
        )
        warnings.append(Message(template, code="work_left_behind", items=counted(gone, "item")))
    return warnings


def _source_of(study: Study, annotator: str) -> tuple[str, ...]:
    theirs = study.participations.filter(participant=annotator) if annotator else study.participations.none()
    return tuple(theirs.values_list("source", flat=True).distinct())


def _filled(item: Item, parts: Parts) -> Parts:
    """A part that was only flagged keeps the corpus's label."""
    given, is_blank = item.partition.given(), item.partition.is_blank
    return {name: given.get(name, value) if is_blank(value) else value for name, value in parts.items()}


def _corpus_block(study: Study, name: str) -> TaskBlock:
    if not (blocks := corpus_blocks(study)):
        raise Refusal("no_corpus", f"'{study.slug}' annotates no corpus, so export it as a table.")
    if not name and len(blocks) > 1:
        raise Invalid("invalid", f"The study has several corpora. Name a block: {', '.join(blocks)}.")
    if name and name not in blocks:
        raise NotFound(f"No block '{name}' annotates a corpus. {suggestion(name, blocks)}")
    return blocks[name] if name else next(iter(blocks.values()))


def export_decisions(
    study: Study, table: str, format: str, *, sources: tuple[str, ...] = (), exact: bool = False, by: str = ""
) -> Iterator[bytes]:
    """Export `adjudicated` (the current decisions, as judgments) or `decisions` (the log of them all)."""
    for name, known in ((table, DECISION_TABLES), (format, FORMATS)):
        if name not in known:
            raise NotFound(f"There is no '{name}' to export. {suggestion(name, known)}")
    labels = Labels(study, sources)
    columns, rows = _adjudicated(labels) if table == "adjudicated" else _log(labels)
    log_change(study, f"Exported the table '{table}' as {format}.", by)
    return FORMATS[format].write(columns, [rows], exact)


def _decision_cells(ruling: Ruling) -> tuple[Any, ...]:
    when = ruling.at.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return ruling.how, ruling.by or None, when, int(ruling.simulated)


DECISION_COLUMNS = [
    Column("how", "text"),
    Column("decided_by", "text", typed=True),
    Column("decided_at", "text"),
]
DECISION_COLUMNS.append(Column("simulated", "integer"))


def _adjudicated(labels: Labels) -> tuple[list[Column], list[tuple[Any, ...]]]:
    script = script_of(labels.study.version)
    left_out = {*ANNOTATOR_COLUMNS, POINTS.name, RANGE.name, *(each.name for each in MEASURES)}
    details = [each for each in added_columns(labels.blocks.values()) if each.name not in left_out]
    own, rows = script.own_columns(), list[tuple[Any, ...]]()
    for item in labels.items():
        stimulus, cells = item.stimulus, script.own_cells(item.stimulus.as_designed())
        head = (stimulus.block, stimulus.name, stimulus.item, *(cells.get(name) or None for name in own))
        for ruling in (item.rulings.get(name) for case in cases_of(item) for name in case.names):
            if ruling and ruling.value is not None:
                rows += [
                    (
                        *head,
                        row.question or None,
                        row.response,
                        *detail_cells(details, row.details or {}),
                        *_decision_cells(ruling),
                    )
                    for row in Adjudication(item.block.task_type).judge_part(
                        stimulus.cells, ruling.part, ruling.value
                    )
                ]
    taken = {each.name for each in DECISION_COLUMNS}
    names = [
        "block",
        "stimulus",
        "item",
        *(f"item_{name}" if name in taken else name for name in own),
        "question",
    ]
    return [
        *(Column(name, "text") for name in names),
        Column("response", "text", True),
        *details,
        *DECISION_COLUMNS,
    ], rows


def _log(labels: Labels) -> tuple[list[Column], list[tuple[Any, ...]]]:
    partitions = {item.stimulus.name: item.partition for item in labels.items()}
    rows = []
    for ruling in labels.study.rulings.filter(simulated=labels.are_simulated).order_by("pk"):
        describe = partitions[ruling.stimulus].describe if ruling.stimulus in partitions else str
        decision = None if ruling.value is None else describe(ruling.value)
        rows.append((ruling.stimulus, ruling.part or None, decision, *_decision_cells(ruling)))
    return [
        Column("stimulus", "text"),
        Column("part", "text"),
        Column("decision", "text", True),
        *DECISION_COLUMNS,
    ], rows
