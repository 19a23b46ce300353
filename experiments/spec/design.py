"""From a study's folder to its stimuli and lists."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis.errors import FlorpError
from analysis.faults import Fault, InvalidDeclaration, parse
from analysis.formats.yaml_file import YamlFile
from experiments.lists.allocate import list_warnings, make_lists
from experiments.lists.balance import balance_table
from experiments.lists.combine import combine
from experiments.lists.order import Trial, check_order
from experiments.spec.blocks import ConsentBlock, PageBlock, QuestionnaireBlock, TaskBlock
from experiments.spec.columns import export_names
from experiments.spec.folder import STUDY_FILE, StudyFolder
from experiments.spec.item_tables import ItemTable, read_block
from experiments.spec.pages import render_page
from experiments.spec.schema import StudySpec
from experiments.spec.script import ListContents, Script
from experiments.spec.stimuli import Stimulus


@dataclass(frozen=True)
class BlockLists:
    """A task block's tables, and for each of its lists the offsets of its targets."""

    block: TaskBlock
    tables: dict[str, ItemTable]
    lists: list[list[int]]

    def balance(self) -> pd.DataFrame:
        targets = self.tables["target"]
        return balance_table(targets.frame, self.block.lists, self.lists, word_columns=targets.word_columns)

    def on_list(self, offset: int) -> list[Stimulus]:
        targets = self.tables["target"].stimuli
        others = (each for kind, table in self.tables.items() if kind != "target" for each in table.stimuli)
        return [*(targets[row] for row in self.lists[offset]), *others]


@dataclass(frozen=True)
class Design:
    spec: StudySpec
    script: Script
    stimuli: list[Stimulus]
    """A stimulus's number is its offset here."""
    lists: list[ListContents]
    blocks: list[BlockLists]
    files: dict[str, bytes]
    warnings: list[str]


def read_design(path: str | Path) -> Design:
    folder = StudyFolder(path)
    study_file = YamlFile(folder.read(STUDY_FILE), folder.label(STUDY_FILE))
    try:
        spec = parse(StudySpec, study_file.data)
    except InvalidDeclaration as error:
        raise study_file.explain(error) from None
    pages = {name: render_page(folder, name) for name in _page_names(spec)}
    blocks = {block.name: _make_block_lists(folder, spec, block) for block in spec.task_blocks}
    if faults := [fault for each in blocks.values() for fault in _order_faults(spec, each)]:
        raise study_file.explain(InvalidDeclaration(faults))
    combination = combine({name: len(each.lists) for name, each in blocks.items()}, spec.counterbalance)

    questionnaires = {
        block.name: Stimulus(block.name, block.name, "questionnaire", block.name, "", {})
        for block in spec.blocks
        if isinstance(block, QuestionnaireBlock)
    }
    stimuli = [one for each in blocks.values() for table in each.tables.values() for one in table.stimuli]
    stimuli += questionnaires.values()
    numbers = {stimulus.key: number for number, stimulus in enumerate(stimuli)}
    if len(numbers) < len(stimuli):
        key = next(each.key for number, each in enumerate(stimuli) if numbers[each.key] != number)
        raise FlorpError(f"{study_file.name}: two stimuli would both be called '{key}'. Rename one's item.")

    lists: list[ListContents] = []
    for entry in combination.lists:
        lists.append([])
        for name in (entry.swaps.get(block.name, block.name) for block in spec.blocks):
            shown = [questionnaires[name]] if name in questionnaires else []
            shown += blocks[name].on_list(entry.block_lists[name]) if name in blocks else []
            lists[-1].append((name, [numbers[stimulus.key] for stimulus in shown]))

    script = Script(
        language=spec.language,
        seed=spec.seed,
        blocks=spec.blocks,
        pages=pages,
        columns={name: _own_columns(each, len(lists)) for name, each in blocks.items()},
    )
    warnings = [*(warning for each in blocks.values() for warning in _warnings(each)), *combination.warnings]
    if spec.max_participants and spec.max_participants < (quota := spec.participants_per_list * len(lists)):
        warnings.append(f"max_participants is below the total quota of {quota}, so the lists cannot fill.")
    return Design(spec, script, stimuli, lists, list(blocks.values()), folder.used, warnings)


def _page_names(spec: StudySpec) -> Iterator[str]:
    for block in spec.blocks:
        if isinstance(block, ConsentBlock):
            yield block.consent
        elif isinstance(block, PageBlock):
            yield block.page
        elif isinstance(block, TaskBlock) and block.order.break_page:
            yield block.order.break_page


def _make_block_lists(folder: StudyFolder, spec: StudySpec, block: TaskBlock) -> BlockLists:
    tables = read_block(folder, block)
    items = tables["target"]
    lists = make_lists(
        items.frame, block.lists, seed=spec.seed, name=items.label, word_columns=items.word_columns
    )
    return BlockLists(block, tables, lists)


def _order_faults(spec: StudySpec, made: BlockLists) -> list[Fault]:
    for offset in range(len(made.lists)):
        trials = [
            Trial(each.kind, each.condition) for each in made.on_list(offset) if each.kind != "practice"
        ]
        try:
            check_order(trials, made.block.order)
        except FlorpError as error:
            return [
                Fault(("blocks", spec.blocks.index(made.block), "order"), f"on list {offset + 1}, {error}")
            ]
    return []


def _own_columns(made: BlockLists, study_lists: int) -> list[tuple[str, str]]:
    design, items = made.block.lists, made.tables["target"].frame
    supplied = {"item"} if design.item in (None, "item") else set()
    if design.factors == ["condition"]:
        supplied.add("condition")
    if design.column == "list" and set(items["list"]) == {str(n + 1) for n in range(study_lists)}:
        supplied.add("list")
    own = dict.fromkeys(column for table in made.tables.values() for column in table.frame.columns)
    return export_names(own, supplied)


def _warnings(made: BlockLists) -> Iterator[str]:
    block, items = made.block, made.tables["target"].frame
    warnings = list_warnings(items, block.lists, made.lists)
    warnings += [warning for table in made.tables.values() for warning in table.warnings]
    others = sum(len(made.tables[kind].stimuli) for kind in ("filler", "check") if kind in made.tables)
    if (every := block.order.break_every) and every >= (longest := max(map(len, made.lists)) + others):
        warnings.append(f"'break_every: {every}' gives no break, since no list has over {longest} trials.")
    if "condition" in items.columns and not block.lists.factors:
        warnings.append("To analyse by the column 'condition', add `factors: [condition]` under `lists`.")
    return (f"Block '{block.name}': {warning}" for warning in warnings)
