"""The columns of the judgments table, and how an item's own columns fit among them."""

from collections.abc import Collection, Iterable

from analysis.design import MAX_POINTS, SCALE_POINTS, SCALE_RANGE, Scale
from analysis.formats.writers import Column
from experiments.spec.schema.blocks import AskingBlock, TaskBlock
from experiments.task_types.base import ClipName
from experiments.task_types.likert import LABEL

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
    Column("block", "text", meaning="The block's name in the study file."),
    Column("position", "integer", meaning="The page or trial, from 1."),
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
TIMES_SHOWN = Column("times_shown", "integer", meaning="1, or more where a reload showed the trial again.")
"""The last column of every table."""
RESERVED = tuple(column.name for column in (*BEFORE_ITEM, *AFTER_ITEM, TIMES_SHOWN))
REVISION = Column(
    "revision", "integer", meaning="0 for an annotator's first answer, and higher for a later one."
)
"""Filled only in the rows of annotation blocks."""
POINTS = Column(
    SCALE_POINTS,
    "integer",
    meaning=f"The number of points on a scale, if one has over {MAX_POINTS} or the study's scales differ.",
)
RANGE = Column(SCALE_RANGE, "text", meaning="The ends of a slider, such as 0..100.")
TIMED_OUT = Column("timed_out", "integer", meaning="1 if the deadline passed without an answer, else 0.")
SHOWN_MS = Column("shown_ms", "number", meaning="How long the timed display really stayed, in milliseconds.")
PLAYS = Column("plays", "integer", meaning="How often the audio or video was played.")
PLAYBACK_FAILED = Column(
    "playback_failed", "integer", meaning="1 if the person went on without a picture or clip that failed."
)
SHUFFLED = Column("shuffled", "text", meaning="The shuffled columns in the order shown, separated by |.")
MEASURES = (TIMED_OUT, SHOWN_MS, PLAYS, PLAYBACK_FAILED)
"""What the browser measures of a screen, apart from the response time."""


def added_columns(blocks: Iterable[AskingBlock]) -> list[Column]:
    """Return the columns that these blocks add to the judgments table, apart from drawn ones."""
    columns, blocks = dict[str, Column](), list(blocks)
    lengths = {points for block in blocks for each in scales_of(block).values() if (points := _points(each))}
    for block in blocks:
        own = [column for each in block.askings for column in each.task_type.detail_columns]
        scales = scales_of(block).values()
        if any(map(_points, scales)) and (len(lengths) > 1 or max(lengths) > MAX_POINTS):
            own.append(POINTS)
        if any(each.task_type.scale().labels for each in block.askings):
            own.append(LABEL)
        if any(each.bounds for each in scales):
            own.append(RANGE)
        if isinstance(block, TaskBlock):
            own += measures_of(block)
            own += [SHUFFLED] if block.shuffle else []
            own += [REVISION] if block.is_annotation else []
        columns |= {column.name: column for column in own}
    return list(columns.values())


def measures_of(block: TaskBlock) -> list[Column]:
    shows = [screen.show for screen in block.screens if screen.show]
    is_used = {
        TIMED_OUT: any(each.timeout for each in block.screens),
        SHOWN_MS: any(each.duration is not None or (each.is_timed and each.name) for each in block.screens)
        or (not block.askings and any(each.is_timed for each in block.screens)),
        PLAYS: any(each.is_played for each in shows)
        or any(each.task_type.shows_media is ClipName for each in block.askings),
        PLAYBACK_FAILED: any(each.is_played or each.picture for each in shows)
        or any(each.task_type.shows_media for each in block.askings),
    }
    return [column for column in MEASURES if is_used[column]]


def scales_of(block: AskingBlock) -> dict[str, Scale]:
    """The scale of each question about a stimulus, by its name in the judgments table."""
    return {
        asking.question_name(name): scale
        for asking in (block.askings if isinstance(block, TaskBlock) else ())
        for name, scale in asking.task_type.questions().items()
    }


def _points(scale: Scale) -> int:
    return len(scale.categories) if scale.level != "nominal" else 0


def scale_cells(scale: Scale) -> dict[str, int | str]:
    """What a table states of a scale, since the answers alone cannot."""
    if scale.bounds:
        return {RANGE.name: "{:.12g}..{:.12g}".format(*scale.bounds)}
    return {POINTS.name: points} if (points := _points(scale)) else {}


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
