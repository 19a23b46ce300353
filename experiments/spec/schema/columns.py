"""The columns of the judgments table, and how an item's own columns fit among them."""

from collections.abc import Collection, Iterable

from analysis.design import MAX_POINTS, SCALE_POINTS
from analysis.formats.writers import Column
from experiments.spec.schema.blocks import TaskBlock

BEFORE_ITEM = (
    Column("participant", "text", meaning="A pseudonym."),
    Column("participation", "integer", meaning="The number of one sitting."),
    Column("source", "text", meaning="human, simulated, imported or model."),
    Column("model", "text", meaning="A language model's name and settings."),
    Column(
        "status",
        "text",
        meaning="started, completed, abandoned, declined, screened_out, returned or rejected.",
    ),
    Column("version", "integer", meaning="The version of the study that was taken."),
    Column("list", "integer", meaning="The list of stimuli, from 1."),
    Column("block", "text", meaning="The part of the study."),
    Column("position", "integer", meaning="The screen, from 1."),
    Column("kind", "text", meaning="target, filler, check, practice or questionnaire."),
    Column("stimulus", "text", meaning="The row that was shown, unique in the study."),
    Column("item", "text", meaning="Shared by the stimuli that are versions of each other."),
    Column("condition", "text", meaning="The factors' levels, joined by /."),
)
AFTER_ITEM = (
    Column("question", "text", meaning="Which question was answered. Empty for a trial's main one."),
    Column("response", "text", typed=True, meaning="The rating, or the text that was chosen or typed."),
    Column("option", "integer", meaning="A choice's place among the item's choices, from 1."),
    Column("response_position", "integer", meaning="A choice's place on the screen, from 1."),
    Column("correct", "integer", meaning="1 or 0, where an answer is right or wrong."),
    Column("score", "number", meaning="A language model's log-probability."),
    Column("rt_ms", "number", meaning="The response time, in milliseconds."),
    Column("away_ms", "number", meaning="How long the page was hidden, in milliseconds."),
    Column("answered_at", "text", meaning="When the server received the answer, in UTC."),
    Column("excluded", "integer", meaning="1 if the person or the trial is excluded, else 0."),
    Column("exclusion_reason", "text", meaning="Why it is excluded."),
)
RESERVED = tuple(column.name for column in BEFORE_ITEM + AFTER_ITEM)
REVISION = Column(
    "revision", "integer", meaning="0 for an annotator's first answer, and higher for a later one."
)
"""Filled only in the rows of annotation blocks."""
LONG_SCALE = Column(
    SCALE_POINTS, "integer", meaning=f"The number of points on the scale, where it has over {MAX_POINTS}."
)


def added_columns(blocks: Iterable[TaskBlock]) -> list[Column]:
    """Return the columns that these blocks add to the judgments table."""
    columns: dict[str, Column] = {}
    for block in blocks:
        tasks = (asking.task_type for asking in (block, block.follow_up) if asking)
        own = [column for task in tasks for column in task.detail_columns]
        if long_scales(block):
            own.append(LONG_SCALE)
        if block.is_annotation:
            own.append(REVISION)
        columns |= {column.name: column for column in own}
    return list(columns.values())


def long_scales(block: TaskBlock) -> dict[str, int]:
    """By question, the number of points of each rating scale that is long enough to count as interval."""
    return {
        asking.question_name(name): len(scale.categories)
        for asking in filter(None, [block, block.follow_up])
        for name, scale in asking.task_type.questions().items()
        if scale.level == "interval" and scale.categories
    }


def export_names(
    own: Iterable[str], supplied: Collection[str], taken: Collection[str] = ()
) -> list[tuple[str, str]]:
    """Pair each item column with its name in exports. Those in `supplied` fill a standard column."""
    own = list(own)
    names = []
    for column in own:
        name = column
        while name in RESERVED or name in taken or (name != column and name in own):
            name = f"item_{name}"
        if column not in supplied:
            names.append((column, name))
    return names
