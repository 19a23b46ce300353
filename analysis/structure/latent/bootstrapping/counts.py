"""The matrix of verbs by frames, from a table of counts or from a corpus."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.columns import as_labels, as_numbers, lookalikes, require
from analysis.errors import FlorpError, suggestion
from analysis.formats.conllu.word_table import is_word_table, table_sentences
from analysis.messages import Message
from analysis.prose import counted, listed
from analysis.structure.latent.bootstrapping.corpus_frames import ASSERT, FRAME, verb_uses
from analysis.structure.latent.bootstrapping.declaration import BootstrappingSettings
from analysis.structure.latent.settings import WHITE_FRAME, WHITE_MAIN, WHITE_MAIN_FRAME

ABSENT = ("", "none", "false", "no")
PRESENT = ("true", "yes")
MOST_CELLS = 100_000
MOST_LABELS = 5000
MOST_COUNT = 10**12


def count_matrix(
    table: pd.DataFrame, settings: BootstrappingSettings, warnings: list[str]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return the counts, with ASSERT in the first row if it is wanted, and the settings that were used."""
    wanted = bool(settings.main_clauses or settings.main_where or settings.main_frame)
    if is_word_table(table) and settings.verb not in table:
        if settings.main_where or settings.main_frame:
            raise FlorpError(
                "A corpus shows its main clauses by itself. Give only {--main-clauses:true}.",
                code="main_clause_settings_unused",
            )
        table = verb_uses(table_sentences(table))
        settings = settings.model_copy(update={"verb": "verb", "frame": settings.frame or list(FRAME)})
    else:
        if not wanted and settings.verb in table and table[settings.verb].isin([ASSERT]).to_numpy().any():
            warnings.append(
                Message(
                    "The lines of ASSERT were left out. Count them with {--main-clauses:true}.",
                    code="assert_left_out",
                )
            )
        if not settings.count and "count" not in table:
            warnings.append(
                Message(
                    "There is no column 'count', so each line counts once. Name one with {--count}.",
                    code="no_count_column",
                )
            )
    try:
        require(table, settings.verb)
    except FlorpError as error:
        raise FlorpError(
            error.message.within(
                "{message} Name the column of verbs with {--verb}, or give a CoNLL-U corpus."
            )
        ) from None
    count = settings.count or ("count" if "count" in table else None)
    frame = settings.frame or _default_frame(table, settings, count, warnings)
    require(table, *frame, *filter(None, [count]))
    if {settings.verb, count} & set(frame) or settings.verb == count:
        raise FlorpError(
            "{--verb}, {--frame} and {--count} must name different columns.", code="column_twice"
        )
    lines = pd.DataFrame(
        {
            "verb": as_labels(table[settings.verb]),
            "frame": _frame_labels(table[frame]),
            "count": _counts(table[count], warnings) if count else 1,
        }
    )
    for name in (settings.verb, *frame):
        warnings += lookalikes(as_labels(table[name]))
    worked_out: dict[str, Any] = {"frame": frame, "count": count, "main_clauses": wanted}
    if wanted and (settings.main_frame or settings.main_where or not (lines["verb"] == ASSERT).any()):
        lines = pd.concat([lines, _main_clauses(table, lines["count"], frame, settings)], ignore_index=True)
    if incomplete := int(lines.isna().any(axis="columns").sum()):
        warnings.append(
            Message(
                "Left out {lines} without a verb, a frame or a count.",
                code="missing_left_out",
                severity="note",
                lines=counted(incomplete, "line"),
            )
        )
    return _matrix(lines.dropna(), settings, wanted, warnings), worked_out


def _default_frame(
    table: pd.DataFrame, settings: BootstrappingSettings, count: str | None, warnings: list[str]
) -> list[str]:
    if "frame" in table:
        frame = ["frame"]
    elif all(name in table for name in WHITE_FRAME):
        frame = list(WHITE_FRAME)
    elif frame := [name for name in table if name not in (settings.verb, count, *settings.main_where)]:
        warnings.append(
            Message(
                "Frames were made of {names}. Choose others with {--frame}.",
                code="frame_columns",
                names=listed(list(map(str, frame))),
            )
        )
    else:
        raise FlorpError("The table has no column for the frame. Add one.", code="no_frame_column")
    return frame


def _frame_labels(properties: pd.DataFrame) -> pd.Series:
    """Label each frame, such as `obj, comp=that`. With several columns, absent properties are omitted."""
    if properties.shape[1] == 1:
        return as_labels(properties.iloc[:, 0])
    labels = pd.Series("", properties.index, dtype="str")
    for name, cells in properties.items():
        values = as_labels(cells).fillna("").str.strip()
        said = (f"{name}=" + values + ", ").mask(values.str.lower().isin(PRESENT), f"{name}, ")
        labels += said.mask(values.str.lower().isin(ABSENT), "")
    return labels.str.removesuffix(", ").replace("", "plain")


def _counts(cells: pd.Series, warnings: list[str]) -> pd.Series:
    counts = as_numbers(cells, warnings)
    if counts.isna().all():
        raise FlorpError(
            "Column '{name}' is empty. Name the column of counts with {--count}.",
            code="empty_counts",
            name=cells.name,
        )
    grouped = cells.astype("str").str.fullmatch(r"\s*[1-9]\d{0,2}\.\d{3}\s*")
    if len(wrong := cells[grouped | (counts < 0) | (counts % 1 > 0) | (counts > MOST_COUNT)]):
        raise FlorpError(
            "Column '{name}' needs whole numbers from 0 to {most_count:,}, but row {row} holds '{wrong}'. "
            "Give counts, not proportions, and write thousands bare.",
            code="not_a_count",
            name=cells.name,
            most_count=MOST_COUNT,
            row=wrong.index[0],
            wrong=wrong.iloc[0],
        )
    return counts


def _main_clauses(
    table: pd.DataFrame, counts: pd.Series, frame: list[str], settings: BootstrappingSettings
) -> pd.DataFrame:
    """Return the line of counts for ASSERT."""
    known = all(name in table for name in (*WHITE_MAIN, *WHITE_MAIN_FRAME))
    usual = {name: value for name, value in WHITE_MAIN_FRAME.items() if known and name in frame}
    where: Mapping[str, str | Sequence[str]] = settings.main_where or (WHITE_MAIN if known else {})
    if not where or not (properties := settings.main_frame or usual):
        raise FlorpError(
            "ASSERT needs main clauses. Say which lines count them with {--main-where:COLUMN=VALUE}, and "
            "what frame they would be as a complement with {--main-frame:COLUMN=VALUE}. Or give ASSERT "
            "lines of its own.",
            code="no_main_clauses",
        )
    if stray := [name for name in properties if name not in frame]:
        raise FlorpError(
            "{--main-frame} names '{stray}', no part of the frame. {hint}",
            code="no_such_frame_part",
            stray=stray[0],
            hint=suggestion(stray[0], frame),
        )
    require(table, *where)
    for name, values in where.items():
        kept = [value.lower() for value in ([values] if isinstance(values, str) else values)]
        counts = counts.where(as_labels(table[name]).str.strip().str.lower().isin(kept), 0)
    label = _frame_labels(pd.DataFrame([properties], columns=frame))
    return pd.DataFrame({"verb": ASSERT, "frame": label, "count": counts.sum()})


def _matrix(
    lines: pd.DataFrame, settings: BootstrappingSettings, with_assert: bool, warnings: list[str]
) -> pd.DataFrame:
    real = lines[lines["verb"] != ASSERT]
    if settings.verbs:
        if absent := sorted(set(settings.verbs) - set(real["verb"])):
            warnings.append(
                Message("These verbs do not occur: {absent}.", code="absent_verbs", absent=", ".join(absent))
            )
        real = real[real["verb"].isin(settings.verbs)]
    kept = real
    for name in ("verb", "frame"):
        kept = kept[kept.groupby(name)["count"].transform("sum") >= settings.min_count]
    kept = kept[kept["count"] > 0]
    verbs, frames = sorted(kept["verb"].unique()), sorted(kept["frame"].unique())
    found = f"{counted(len(verbs), 'verb')} and {counted(len(frames), 'frame')}"
    found += f" occur {settings.min_count:,} times or more"
    if min(len(verbs), len(frames)) < 2:
        raise FlorpError(
            "Only {found}, and the model needs two of each. Lower {--min-count}, name the column of counts "
            "with {--count}, or give more data.",
            code="too_few_counts",
            found=found,
        )
    if len(verbs) * len(frames) > MOST_CELLS or max(len(verbs), len(frames)) > MOST_LABELS:
        raise FlorpError(
            "{found}, but the limits are {most_labels:,} of each and {most_cells:,} pairs. Raise "
            "{--min-count}.",
            code="too_many_labels",
            found=found,
            most_labels=MOST_LABELS,
            most_cells=MOST_CELLS,
        )
    if lost := int(real["count"].sum() - kept["count"].sum()):
        warnings.append(
            Message(
                "Left out {lost:,} of {count:,} occurrences, whose verb or frame occurs under {min_count:,} "
                "times. Change that with {--min-count}.",
                code="rare_left_out",
                severity="note",
                lost=lost,
                count=int(real["count"].sum()),
                min_count=settings.min_count,
            )
        )
    if with_assert:
        own = lines[(lines["verb"] == ASSERT) & (lines["count"] > 0)]
        if own.empty:
            raise FlorpError(
                "No declarative main clause was found. Check {--main-where}, or go without ASSERT.",
                code="no_main_clauses",
            )
        if not own["frame"].isin(frames).any():
            warnings.append(
                Message(
                    "No verb is seen often enough in ASSERT's frame, '{frame}', so ASSERT can tell the "
                    "model nothing about them. {hint}",
                    code="assert_unused",
                    frame=own["frame"].iloc[0],
                    hint=suggestion(own["frame"].iloc[0], frames),
                )
            )
        kept, verbs = pd.concat([own, kept]), [ASSERT, *verbs]
    matrix = kept.pivot_table("count", "verb", "frame", aggfunc="sum", fill_value=0)
    return matrix.loc[verbs].astype(np.int64)
