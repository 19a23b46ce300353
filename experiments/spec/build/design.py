"""Builds a study's stimuli and lists from its folder."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from analysis.coding import codes
from analysis.errors import FlorpError, fault_message, suggestion
from analysis.lazy_imports import pd
from analysis.messages import Message, as_message
from analysis.prose import some
from analysis.pydantic_faults import Fault, KeyPath, parse
from analysis.validation.rules import Checks
from experiments.lists.balance import balance_table
from experiments.lists.between import Group, groups_of_lists, is_for, refuse_rows_for_nobody
from experiments.lists.combine import combine
from experiments.lists.making_lists import list_warnings, make_lists
from experiments.spec.build.blanks import asks_for_words
from experiments.spec.build.deck_tables import read_deck
from experiments.spec.build.drawing import Deck, drawn_columns, undrawn
from experiments.spec.build.item_tables import ItemTable, read_items, repeated_fillers
from experiments.spec.build.list_checks import list_faults
from experiments.spec.build.row_checks import refuse_undeclared_markup
from experiments.spec.build.script import ListContents, Script
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.files.faults import FaultFinder
from experiments.spec.files.folder import STUDY_FILE, Files, FolderInMemory, FolderOnDisk, StudyFolder
from experiments.spec.files.media import MediaFile
from experiments.spec.files.pages import render_page
from experiments.spec.schema.blocks import (
    TABLE_KEYS,
    AskingBlock,
    ConsentBlock,
    PageBlock,
    QuestionnaireBlock,
    TaskBlock,
)
from experiments.spec.schema.columns import RESERVED, added_columns, export_names
from experiments.spec.schema.study import StudySpec
from experiments.task_types.capabilities import DesignHelp, OwnFiles

MAX_JUDGMENTS = 10_000_000


@dataclass(frozen=True)
class BlockLists:
    """A task block, its tables by kind of stimulus, and for each list the offsets of its targets."""

    block: TaskBlock
    tables: dict[str, ItemTable]
    lists: list[list[int]]
    decks: dict[str, Deck]

    @cached_property
    def groups(self) -> list[Group]:
        """The group of participants that each list is for."""
        return groups_of_lists(self.tables["target"].frame, self.block.lists, self.lists)

    def balance(self) -> pd.DataFrame:
        targets = self.tables["target"]
        return balance_table(targets.frame, self.block.lists, self.lists, word_columns=targets.word_columns)

    def trials(self) -> int:
        """Count the trials on all lists together."""
        others = sum(len(table.stimuli) for kind, table in self.tables.items() if kind != "target")
        return sum(map(len, self.lists)) + others * len(self.lists)

    def judgments(self) -> int:
        """About how many rows one person on each list gives, going by the first item."""
        cells = undrawn(self.tables["target"].stimuli[0].cells, self.decks)
        asked = (each for screen in self.block.screens if screen.comes_in(cells) for each in screen.askings)
        return self.trials() * max(1, sum(DesignHelp(each.task_type).row_count(cells) for each in asked))

    def on_list(self, offset: int) -> list[Stimulus]:
        targets = self.tables["target"].stimuli
        others = (each for kind, table in self.tables.items() if kind != "target" for each in table.stimuli)
        others = (each for each in others if is_for(self.groups[offset], each.cells))
        return [*(targets[row] for row in self.lists[offset]), *others]


@dataclass(frozen=True)
class Design:
    """Everything that is built from a study's folder. `files` holds only the files that the study uses."""

    spec: StudySpec
    script: Script
    stimuli: list[Stimulus]
    """A stimulus's number is its offset here."""
    lists: list[ListContents]
    blocks: list[BlockLists]
    files: dict[str, bytes]
    warnings: list[str]
    media: dict[str, MediaFile] = field(default_factory=dict)
    """The files behind `script.media`, by their paths in the folder."""


def read_design(source: str | Path | Files | StudyFolder) -> Design:
    """Read a folder or its files. Raises FaultyStudy, with the faults of every page and table at once."""
    if isinstance(source, str | Path):
        source = FolderOnDisk(source)
    folder = source if isinstance(source, StudyFolder) else FolderInMemory(source)
    faults = FaultFinder(folder)
    with faults.at():
        spec = parse(StudySpec, faults.study_file.data)
    faults.raise_any()
    pages, blocks, resources = {}, {}, {}
    for path, name in _page_names(spec):
        with faults.at(*path):
            pages[name] = render_page(folder, name)
    for place, block in enumerate(spec.blocks):
        if isinstance(block, TaskBlock):
            own_files = OwnFiles(block.task_type)
            for asking in block.askings:
                OwnFiles(asking.task_type).use_language(block.language or spec.language)
            with faults.at("blocks", place, "options"):
                if read := own_files.read_resources(partial(folder.file, encoding=block.encoding)):
                    resources[block.name] = read
                    own_files.use_resources(read)
                if made := _make_block_lists(folder, spec, block, faults, place):
                    blocks[block.name] = made
    faults.raise_any()
    with faults.at("blocks"):
        counts = {name: len(each.lists) for name, each in blocks.items()}
        given = [name for name, each in blocks.items() if each.block.lists.design == "given"]
        between = {name: each.groups for name, each in blocks.items()}
        combination = combine(counts, spec.counterbalance, given, between)
        rounds = len(combination.lists)
        trials = sum(each.judgments() * rounds // len(each.lists) for each in blocks.values())
        _check_trials(trials)
    faults.raise_any()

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
        faults.add(
            Fault(
                ("blocks",),
                fault_message(
                    "two stimuli would both be called '{key}'. Rename one's item.",
                    code="stimulus_twice",
                    key=key,
                ),
            )
        )
        faults.raise_any()

    lists: list[ListContents] = []
    for entry in combination.lists:
        lists.append([])
        for name in (entry.swaps.get(block.name, block.name) for block in spec.blocks):
            shown = [questionnaires[name]] if name in questionnaires else []
            shown += blocks[name].on_list(entry.block_lists[name]) if name in blocks else []
            lists[-1].append((name, [numbers[stimulus.key] for stimulus in shown]))

    taken = codes.NAMES if asks_for_words(spec.task_blocks) else ()
    asking_blocks = (block for block in spec.blocks if isinstance(block, AskingBlock))
    taken += tuple(column.name for column in added_columns(asking_blocks))
    drawn = tuple(name for each in blocks.values() for name in drawn_columns(each.decks))
    script = Script(
        language=spec.language,
        seed=spec.seed,
        # Without the key, tags are shown as typed too, so stating that makes no new version.
        blocks=[
            each.model_copy(update={"markup": each.markup or None}) if isinstance(each, TaskBlock) else each
            for each in spec.blocks
        ],
        interleave=spec.interleave,
        decks={name: each.decks for name, each in blocks.items() if each.decks},
        pages=pages,
        columns={name: _own_columns(each, len(lists), taken + drawn) for name, each in blocks.items()},
        resources=resources,
        media=folder.media,
    )
    for fault in list_faults(script, stimuli, lists, (*RESERVED, *taken)):
        faults.add(fault)
    faults.raise_any()
    alone = {name: len(script.interleaved_with(name)) == 1 for name in blocks}
    warnings = [one for name, each in blocks.items() for one in _warnings(each, is_alone=alone[name])]
    warnings += combination.warnings
    warnings += _study_warnings(spec, len(lists), trials)
    return Design(
        spec, script, stimuli, lists, list(blocks.values()), folder.used, warnings, folder.media_files
    )


def _page_names(spec: StudySpec) -> Iterator[tuple[KeyPath, str]]:
    for place, block in enumerate(spec.blocks):
        if isinstance(block, ConsentBlock):
            yield ("blocks", place, "consent"), block.consent
        elif isinstance(block, PageBlock):
            yield ("blocks", place, "page"), block.page
        elif isinstance(block, TaskBlock) and block.order.break_page:
            yield ("blocks", place, "order", "break_page"), block.order.break_page


def _make_block_lists(
    folder: StudyFolder, spec: StudySpec, block: TaskBlock, faults: FaultFinder, place: int
) -> BlockLists | None:
    tables, lists, decks, known = {}, [], {}, len(faults.found)
    with faults.at("blocks", place):
        refuse_undeclared_markup(block, folder.label(STUDY_FILE), [block.model_dump_json()])
    for name, source in block.draw.items():
        with faults.at("blocks", place, "draw", name):
            decks[name] = read_deck(folder, block, name)
            cells = (cell for row in decks[name] for cell in row.values())
            refuse_undeclared_markup(block, folder.label(block.with_encoding(source).file), cells)
    if len(faults.found) > known:
        return None
    for kind, key in TABLE_KEYS.items():
        if getattr(block, key) is not None:
            with faults.at("blocks", place, key):
                tables[kind] = read_items(folder, block, kind, decks)
    if block.undecided:
        message = fault_message(
            "Florp could only guess at the roles of {columns}. Check them, and remove {key undecided}.",
            code="roles_undecided",
            columns=some(map(repr, block.undecided)),
        )
        faults.add(Fault(("blocks", place, "undecided"), message))
    if items := tables.get("target"):
        if "filler" in tables and (repeats := repeated_fillers(block, items, tables["filler"])):
            if repeats.severity == "fault":
                faults.add(Fault(("blocks", place, "fillers"), repeats))
            tables["filler"] = replace(tables["filler"], warnings=[*tables["filler"].warnings, repeats])
        with faults.at("blocks", place, "lists"):
            lists = make_lists(
                items.frame,
                block.lists,
                seed=spec.seed,
                name=items.label,
                word_columns=items.word_columns,
                in_passages=block.is_annotation and block.order.fixed,
            )
    if len(faults.found) > known:
        return None
    made = BlockLists(block, tables, lists, decks)
    with faults.at("blocks", place):
        _check_columns_exist(made)
    with faults.at("blocks", place, "lists"):
        _check_trials(made.judgments())
        for table in (table for kind, table in tables.items() if kind != "target"):
            refuse_rows_for_nobody(table.frame, made.groups, table.label)
    return None if len(faults.found) > known else made


def _check_columns_exist(made: BlockLists) -> None:
    """A column that only some rows need must be in some table, or its name is a typo."""
    present = [name for each in made.tables.values() for name in each.frame.columns]
    present += drawn_columns(made.decks)
    for screen in made.block.screens:
        for name in (*screen.when, *screen.columns(), *screen.optional_columns()):
            if name not in present:
                raise FlorpError(
                    "No table of block '{block}' has a column '{column}'. {hint}",
                    code="no_such_column",
                    block=made.block.name,
                    column=name,
                    hint=suggestion(name, dict.fromkeys(present)),
                )


def _check_trials(trials: int) -> None:
    if trials > MAX_JUDGMENTS:
        raise FlorpError(
            "One person on each list would give {trials:,} judgments, and a study's limit is "
            "{limit:,}. Make fewer or shorter lists.",
            code="too_many_judgments",
            trials=trials,
            limit=MAX_JUDGMENTS,
        )


def _study_warnings(spec: StudySpec, lists: int, trials: int) -> Iterator[str]:
    if (judgments := trials * spec.participants_per_list) > MAX_JUDGMENTS:
        yield Message(
            "Full lists would give {judgments:,} judgments, past a study's limit of {limit:,}.",
            code="too_many_judgments",
            judgments=judgments,
            limit=MAX_JUDGMENTS,
        )
    if spec.max_participants and spec.max_participants < (quota := spec.participants_per_list * lists):
        yield Message(
            "{key max_participants} is below the total quota of {quota}, so the lists cannot fill.",
            code="limit_below_quota",
            quota=quota,
        )
    yield from _ineffective_check_warnings(spec)


def _ineffective_check_warnings(spec: StudySpec) -> Iterator[Message]:
    rules = [
        rule for rule in spec.validation if isinstance(rule, Checks) and not (rule.column or rule.question)
    ]
    checked = [block.name for block in spec.task_blocks if block.checks]
    if not checked and any(not rule.where for rule in rules):
        yield Message(
            "The rule 'checks' will exclude nobody, since no block has attention checks.",
            code="rule_without_checks",
        )
    for name in checked:
        row = {"block": name, "kind": "check"}
        # A filter on any other column may well keep some of the checks.
        if not any(all(row[key] in rule.where[key] for key in row.keys() & rule.where) for rule in rules):
            yield Message(
                "The attention checks of '{block}' exclude nobody until "
                "{key validation} has a rule for them.",
                code="checks_without_rule",
                block=name,
            )


def _own_columns(made: BlockLists, study_lists: int, taken: tuple[str, ...]) -> list[tuple[str, str]]:
    design, items = made.block.lists, made.tables["target"].frame
    supplied = {"item"} if design.item in (None, "item") else set()
    if design.all_factors == ["condition"]:
        supplied.add("condition")
    if design.column == "list" and set(items["list"]) == {str(n + 1) for n in range(study_lists)}:
        supplied.add("list")
    own = dict.fromkeys(column for table in made.tables.values() for column in table.frame.columns)
    return export_names(own, supplied, taken)


def _warnings(made: BlockLists, *, is_alone: bool) -> Iterator[str]:
    block, items = made.block, made.tables["target"].frame
    warnings = list_warnings(items, block.lists, made.lists)
    warnings += [warning for table in made.tables.values() for warning in table.warnings]
    others = sum(len(made.tables[kind].stimuli) for kind in ("filler", "check") if kind in made.tables)
    if (
        is_alone
        and (every := block.order.break_every)
        and every >= (longest := max(map(len, made.lists)) + others)
    ):
        warnings.append(
            Message(
                "{key break_every:{every}} gives no break, since no list has over {longest} trials.",
                code="no_break",
                every=every,
                longest=longest,
            )
        )
    if "condition" in items.columns and not block.lists.all_factors:
        warnings.append(
            Message(
                "To analyse by the column 'condition', add {key factors:[condition]} under {key lists}.",
                code="condition_unused",
            )
        )
    return (as_message(each).within("Block '{block}': {message}", block=block.name) for each in warnings)
