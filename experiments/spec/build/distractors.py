"""Writing distractors into the tables of a study's mazes.

The study file is read loosely, because a study is not valid until its tables have these columns.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from analysis.base import Progress, ignore_progress
from analysis.distractors.settings import DistractorSettings
from analysis.distractors.tables import Filled, SentenceTable, fill_distractors
from analysis.errors import FlorpError
from analysis.fault_locations import file_fault
from analysis.formats.added_columns import with_columns
from analysis.formats.tables import parse_table
from analysis.formats.yaml_file import YamlFile
from analysis.pydantic_faults import parse
from experiments.lists.table_file import CONDITION, TableFile, Wide
from experiments.spec.build.deck_tables import read_deck
from experiments.spec.build.drawing import fill_drawn
from experiments.spec.build.reshaping import lengthen, own_column
from experiments.spec.files.folder import STUDY_FILE, StudyFolder, normal_name
from experiments.spec.files.sheets import with_sheet
from experiments.spec.schema.blocks import parse_task_block
from experiments.task_types.base import File
from experiments.task_types.markup import without_markup

TASK = "maze"
KINDS = {"items": "target", "fillers": "filler", "checks": "check", "practice": "practice"}


class _Source(NamedTuple):
    path: str
    file: File
    rows: pd.DataFrame
    """As the file has them."""
    table: SentenceTable
    """With a row for each sentence, as people read it."""
    wide: Wide | None

    def as_in_file(self, columns: pd.DataFrame) -> pd.DataFrame:
        if not self.wide:
            return columns
        conditions = self.table.rows[CONDITION].to_numpy()
        return pd.DataFrame(
            {
                own_column(str(name), condition): cells[conditions == condition]
                for name, cells in columns.items()
                for condition in self.wide.columns
            }
        )


def fill_study(
    folder: StudyFolder,
    settings: DistractorSettings,
    progress: Progress = ignore_progress,
    *,
    paths: bool = False,
) -> tuple[dict[str, bytes], Filled]:
    """Return the files that change, by their names in the folder, and what was chosen. Nothing is saved."""
    study = YamlFile(folder.read(STUDY_FILE), folder.label(STUDY_FILE)).data
    by_language: dict[Any, dict[Any, _Source]] = defaultdict(dict)
    for block in _mappings(study, "blocks"):
        language = settings.language or block.get("language") or study.get("language")
        for source in _sources(folder, block):
            by_language[language and str(language)][source.path, source.file.sheet, source.table.into] = (
                source
            )
    if not by_language:
        raise file_fault(
            folder.label(STUDY_FILE),
            "no block has {key task:maze}. Add one, or name a table of sentences in place of the folder.",
            code="no_maze",
        )
    if len({language and language.split("-")[0] for language in by_language}) > 1:
        raise FlorpError(
            "The study's mazes are in several languages, which need different models. Name each table in "
            "place of the folder.",
            code="several_languages",
        )
    sources = list({key: each for own in by_language.values() for key, each in own.items()}.values())
    settings = settings.model_copy(update={"language": next(iter(by_language))})
    for path, file, rows, *_ in sources:
        # Try the writing first, so that a file which cannot take columns is refused at once.
        with_columns(folder.read(path), file.name, rows, rows[[]], file.encoding, file.sheet)
    filled = fill_distractors([source.table for source in sources], settings, progress, paths=paths)
    changed: dict[str, bytes] = {}
    for source, columns in zip(sources, filled.columns, strict=True):
        path, file, rows, table, _ = source
        if table.into not in table.rows or not columns[table.into].equals(table.rows[table.into]):
            file, columns = file._replace(content=changed.get(path, file.content)), source.as_in_file(columns)
            rows = _rows(file, [*rows.columns, *columns.columns])
            changed[path] = with_columns(file.content, file.name, rows, columns, file.encoding, file.sheet)
    return changed, filled


def _mappings(owner: Any, key: str) -> list[dict[str, Any]]:
    listed = owner.get(key) if isinstance(owner, dict) else None
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _sources(folder: StudyFolder, block: dict[str, Any]) -> Iterator[_Source]:
    screens = [block, *_mappings(block, "trial")]
    asking = [each for screen in screens for each in (screen, *_mappings(screen, "questions"))]
    lists = block["lists"] if isinstance(block.get("lists"), dict) else {}
    for options in (each.get("options") for each in asking if each.get("task") == TASK):
        text = _column(folder, options, "text", "sentence")
        into = _column(folder, options, "distractors", "distractors")
        for key in filter(block.get, KINDS):
            source = _table_file(folder, block, key)
            item = str(lists["item"]) if key == "items" and lists.get("item") else None
            expected = [text, item or "item", into, f"weak_{into}"]
            versions = source.wide.columns if source.wide else []
            expected += [*versions, *(own_column(name, each) for name in expected[2:] for each in versions)]
            sheet = source.sheet or (block.get("sheet") if key == "items" else None)
            file = folder.file(source.file, source.encoding or block.get("encoding"), sheet and str(sheet))
            file = with_sheet(file, KINDS[key], versions or [text], expected)
            rows = _rows(file, expected)
            long = lengthen(rows, source.wide, file.name, item or "item") if source.wide else rows
            if text in long:
                long = long.assign(**{text: _as_read(folder, block, long[text])})
            table = SentenceTable(file.name, long, text, item, into)
            yield _Source(normal_name(source.file), file, rows, table, source.wide)


def _as_read(folder: StudyFolder, keys: dict[str, Any], sentences: pd.Series) -> list[str]:
    """The sentences without markup, and with the first entry of each table that is drawn from."""
    if not (keys.get("draw") or keys.get("markup")):
        return list(sentences)
    block = parse_task_block(keys)
    firsts = {name: row for name in block.draw for row in read_deck(folder, block, name)[:1]}
    drawn = {name + ending: cell for name, row in firsts.items() for ending, cell in row.items()}
    filled = (fill_drawn(each, drawn) for each in sentences)
    return list(map(without_markup, filled) if block.markup else filled)


def _rows(file: File, expected: list[str]) -> pd.DataFrame:
    return parse_table(file.content, file.name, expected=expected, encoding=file.encoding, sheet=file.sheet)


def _column(folder: StudyFolder, options: Any, key: str, usual: str) -> str:
    template = options.get(key) if isinstance(options, dict) else None
    if template is None:
        return usual
    if not (found := re.fullmatch(r"\s*\{([^{}]+)\}\s*", str(template))):
        raise file_fault(
            folder.label(STUDY_FILE),
            "to have distractors chosen, the maze's option '{option}' must be one whole column, in quotes, "
            'as in "{{{usual}}}".',
            code="not_one_column",
            option=key,
            usual=usual,
        )
    return found[1]


def _table_file(folder: StudyFolder, block: dict[str, Any], key: str) -> TableFile:
    source = block[key]
    if isinstance(source, dict) and source.keys() & {"generate", "words"}:
        raise file_fault(
            folder.label(STUDY_FILE),
            "distractors need a table of sentences, and '{table}' is generated. Write the sentences out.",
            code="no_row_for_sentence",
            table=key,
        )
    return parse(TableFile, source if isinstance(source, dict) else {"file": source}, at=(key,))
