"""A study's design as a paper describes it. Every number is counted from the lists."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import prod

from analysis.columns import natural_order
from analysis.lazy_imports import pd
from analysis.prose import counted, listed
from experiments.lists.settings import Order
from experiments.models.study import Study
from experiments.operations.display.tables import Table
from experiments.operations.reporting.procedure import extent, procedure
from experiments.operations.reporting.sample import Sample
from experiments.operations.study_design import design_of
from experiments.operations.version_content import loaded_version
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.blocks import (
    Block,
    ConsentBlock,
    PageBlock,
    QuestionnaireBlock,
    TaskBlock,
    TrialBlock,
)
from experiments.spec.schema.questionnaire import AnyQuestion, Question

NOUNS = {"target": "target", "filler": "filler", "check": "attention check", "practice": "practice trial"}
SPREAD = {
    "latin_square": "distributed in a Latin square over",
    "given": "assigned to",
    "split": "divided into",
}
MOST_LEVELS = 6
MOST_EXAMPLES = 8


class DesignInWords:
    def __init__(self, study: Study) -> None:
        self.spec, self.design = study.spec, design_of(study)
        loaded = loaded_version(study.version)
        self.script, self.stimuli = loaded.script, list(loaded.stimuli.values())
        self.tasks = {block.name: TaskInWords(block, self) for block in self.script.task_blocks}

    def sentences(self, *, past: bool) -> Iterator[str]:
        for task in self.tasks.values():
            said = list(task.sentences(past=past))
            if len(self.tasks) > 1:
                said[0] = f"In the block “{task.block.name}”, {said[0][0].lower()}{said[0][1:]}"
            yield from said
        for group in self.spec.counterbalance:
            names = listed([f"“{name}”" for name in group])
            yield f"The order of the blocks {names} {'was' if past else 'is'} counterbalanced over the lists."
        were = "were" if past else "are"
        for group in self.spec.interleave:
            names = listed([f"“{name}”" for name in group])
            yield f"The trials of the blocks {names} {were} shuffled together, under the constraints of each."
        if self.spec.devices:
            devices = {"desktop": "computers", "tablet": "tablets", "phone": "phones"}
            yield f"Only {listed([devices[each] for each in self.spec.devices])} {were} admitted."

    def as_taken_by(self, sample: Sample) -> Iterator[str]:
        """Describe the design for this sample. For imported people, Florp knows only the stimuli."""
        if sample.is_imported:
            for task in self.tasks.values():
                block = f" of the block “{task.block.name}”" if len(self.tasks) > 1 else ""
                yield f"The materials{block} were {task.materials()}."
            return
        if sample.imported:
            yield "The lists, order and procedure described here are those of the people we recruited."
        yield from self.sentences(past=True)

    @property
    def blocks(self) -> Table:
        return Table("The study, in order", ["Block", "What it is"], list(map(self._row, self.script.blocks)))

    def _row(self, block: Block) -> list[str]:
        if isinstance(block, ConsentBlock | PageBlock):
            return [block.name, "A consent form" if isinstance(block, ConsentBlock) else "A page to read"]
        if isinstance(block, QuestionnaireBlock):
            return [block.name, f"A questionnaire: {'; '.join(map(_question, block.questions))}"]
        task = f"The {block.main.task.replace('_', ' ')} task"
        if isinstance(block, TrialBlock):
            task = f"Trials of {counted(len(block.trial), 'screen')}"
        return [block.name, f"{task}: {self.tasks[block.name].per_list(NOUNS)} on each list"]

    @property
    def examples(self) -> list[Table]:
        return [example for task in self.tasks.values() if (example := task.example)]

    @property
    def screeners(self) -> list[str]:
        blocks = [block for block in self.script.blocks if isinstance(block, QuestionnaireBlock)]
        return [
            _question(question) for block in blocks for question in block.questions if question.screens_out
        ]


def _question(question: AnyQuestion) -> str:
    accepted = [" or ".join(f"“{answer}”" for answer in question.accept)]
    if isinstance(question, Question):
        accepted += [f"at least {question.accept_min:g}"] if question.accept_min is not None else []
        accepted += [f"at most {question.accept_max:g}"] if question.accept_max is not None else []
    needs = f" (to go on: {' and '.join(filter(None, accepted))})" if question.screens_out else ""
    return f"“{question.text}”{needs}"


@dataclass
class TaskInWords:
    block: TaskBlock
    whole: DesignInWords

    @cached_property
    def trials(self) -> pd.DataFrame:
        lists = self.whole.design.lists
        return lists[lists["block"] == self.block.name]

    @cached_property
    def targets(self) -> list[Stimulus]:
        return [each for each in self.whole.stimuli if (each.block, each.kind) == (self.block.name, "target")]

    def sentences(self, *, past: bool) -> Iterator[str]:
        were, saw = ("were", "saw") if past else ("are", "sees")
        yield f"The materials {were} {self.materials()}."
        lists, design = self.whole.design.list_count, self.block.lists.design
        seen = self.per_list({"target": "target"}) + self._per_condition()
        if others := self.per_list({kind: NOUNS[kind] for kind in ("filler", "check")}):
            seen += f" with {others}"
        if practice := self.per_list({"practice": NOUNS["practice"]}):
            seen += f", after {practice}"
        spread = (
            f"They {were} {SPREAD[design]} {counted(lists, 'list')}, and each" if design in SPREAD else ""
        )
        yield f"{spread or 'Each'} participant {saw} {seen}."
        for between, names in [
            ("participants", self.block.lists.between_participants),
            ("items", self.block.lists.between_items),
        ]:
            if names:
                factors = "factors" if len(names) > 1 else "factor"
                varied = "varied" if past else "vary" if len(names) > 1 else "varies"
                yield f"The {factors} {listed(names)} {varied} between {between}."
        yield f"The order of trials {'was' if past else 'is'} {self._order(self.block.order)}."
        yield from procedure(self.whole.script, self.block, self.targets, past=past)

    def materials(self) -> str:
        items, factors = (
            counted(len({each.item for each in self.targets}), "item"),
            self.block.lists.all_factors,
        )
        if not factors:
            versions = len(self.targets) > len({each.item for each in self.targets})
            return f"{items} ({counted(len(self.targets), 'stimulus', 'stimuli')})" if versions else items
        levels = {
            name: natural_order({each.cells[name].strip() for each in self.targets}) for name in factors
        }
        named = listed([f"{name} ({_levels(values)})" for name, values in levels.items()])
        conditions, sizes = len({each.condition for each in self.targets}), list(map(len, levels.values()))
        filled = Counter(item for item, _ in {(each.item, each.condition) for each in self.targets})
        each = ", each in" if set(filled.values()) == {conditions} else " over"
        if len(factors) > 1 and prod(sizes) == conditions:
            shape = " × ".join(map(str, sizes))
            return f"{items}{each} the {conditions} conditions of a {shape} design crossing {named}"
        return f"{items}{each} {counted(conditions, 'condition')} of {named}"

    def per_list(self, nouns: dict[str, str]) -> str:
        counts = pd.crosstab(self.trials["list"], self.trials["kind"])
        return listed([extent(counts[kind], noun) for kind, noun in nouns.items() if kind in counts])

    def _per_condition(self) -> str:
        targets = self.trials[self.trials["kind"] == "target"]
        counts = pd.crosstab(targets["list"], targets["condition"]).to_numpy()
        is_even = self.block.lists.all_factors and counts.shape[1] > 1 and counts.min() == counts.max()
        return f" ({counts.min():,} in each condition)" if is_even else ""

    def _order(self, order: Order) -> str:
        limits = [
            order.fillers_first and f"at least {counted(order.fillers_first, 'filler')} first",
            order.fillers_between and f"at least {counted(order.fillers_between, 'filler')} between targets",
            order.max_run and f"at most {counted(order.max_run, 'target')} of one condition in a row",
            order.break_every and f"a break after every {counted(order.break_every, 'trial')}",
        ]
        stated = listed([limit for limit in limits if limit])
        how = "fixed" if order.fixed else "randomised for each participant"
        return f"{how}, with {stated}" if stated else how

    @property
    def example(self) -> Table | None:
        """The first item, with the columns that participants see."""
        factors = self.block.lists.all_factors
        first = [each for each in self.targets if each.item == self.targets[0].item][:MOST_EXAMPLES]
        shown = {name for each in self.block.steps[0] for name in (*each.columns(), *each.optional_columns())}
        # Put the columns in the order of the researcher's own table.
        named = dict.fromkeys(
            [*factors, *(name for name in first[0].cells if name in shown)] if first else []
        )
        if not (columns := [name for name in named if any(each.cells.get(name) for each in first)]):
            return None
        rows = dict.fromkeys(tuple(each.cells.get(name, "") for name in columns) for each in first)
        return Table(f"The first item of “{self.block.name}”", columns, list(map(list, rows)))


def _levels(values: list[str]) -> str:
    return " vs. ".join(values) if len(values) <= MOST_LEVELS else counted(len(values), "level")
