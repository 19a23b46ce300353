"""SNACS: a scene role and a function for every adposition and possessive of a sentence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from analysis.base import Progress
from analysis.design import Scale
from analysis.errors import FlorpError, InvalidValue
from analysis.snacs import inventory as inventories
from analysis.snacs.sentences import Sentence, parse_targets, sentence_from_cells
from experiments.task_types.base import BadResponse, Cells, File, Inclination, Judgment, Layout, Read
from experiments.task_types.capabilities import Proposes, WritesCorpus
from experiments.task_types.model_answers.prompted import Conversation, Interview, Prompted
from experiments.task_types.parts import Parts
from experiments.task_types.supersenses import prompts, proposals, responses
from experiments.task_types.supersenses.partition import ByTarget, targets_in
from experiments.task_types.supersenses.rows import CANDIDATES, cached_corpus, corpus_in, rows_of
from experiments.task_types.supersenses.simulation import simulated_target
from experiments.task_types.templates import FileName

if TYPE_CHECKING:
    import pandas as pd

SECONDS_PER_TARGET = 10


class Snacs(Prompted, WritesCorpus, Proposes):
    """Annotators give each preposition and possessive a scene role and a function, as in SNACS."""

    inventory: Literal["2.0", "2.6"] = "2.6"
    """The version of the SNACS hierarchy."""
    hierarchy: FileName | None = Field(default=None, title="Your own hierarchy")
    """A hierarchy of your own: a table with the columns label and parent."""
    targets: Literal["marked", "candidates", "none"] = "marked"
    """The targets that annotators start from. If the corpus marks none, Florp offers likely candidates."""
    learn_from: FileName | None = None
    """A labelled corpus. It shows the editor each lemma's usual labels, and trains the proposing tagger."""
    proposals: Literal["corpus", "most_frequent", "features", "bilstm", "transformer"] | None = None
    """Propose the corpus's labels, or those of a tagger that keeps learning. Proposals bias annotators."""
    tagger: FileName | None = Field(default=None, title="A saved tagger")
    """Propose the labels of this saved tagger. It does not learn from the annotators."""

    title = "Label prepositions (SNACS)"
    annotates = True
    detail_columns = responses.DETAILS
    document_columns = ("document", "text")
    corpus_formats: ClassVar[tuple[str, ...]] = ("conllulex", "conllu")

    @field_validator("inventory", mode="before")
    @classmethod
    def _allow_a_number(cls, version: object) -> object:
        return f"{version:.1f}" if isinstance(version, int | float) else version

    @model_validator(mode="after")
    def _one_proposer(self) -> Self:
        if self.proposals and self.tagger:
            raise InvalidValue(
                "{key proposals} and {key tagger} both say what to propose. Keep one.", code="two_proposers"
            )
        return self

    def read_resources(self, read: Read) -> dict[str, Any]:
        from analysis.formats.tables import parse_table

        resources: dict[str, Any] = {}
        inventory = inventories.built_in(self.inventory)
        if self.hierarchy:
            content, name, encoding, _ = read(self.hierarchy)
            table = parse_table(content, name, expected=inventories.COLUMNS, encoding=encoding)
            inventory = inventories.inventory_from_rows(table.rename(columns=str).to_dict("records"))
            if not any(label.can_be_function for label in inventory.labels):
                raise FlorpError(
                    "In {name}, no label can be a function. Write yes in can_be_function.",
                    code="no_functions",
                    name=name,
                )
            resources["labels"] = inventory.rows()
        if self.learn_from:
            resources["uses"] = proposals.tally(
                proposals.uses_in(corpus_in(read(self.learn_from)).sentences), inventory
            )
            if not resources["uses"]:
                raise FlorpError(
                    "{learn_from} has no labels of {title} to learn from.",
                    code="nothing_to_learn",
                    learn_from=self.learn_from,
                    title=inventory.title,
                )
        if self.tagger:
            from analysis.snacs.tagging.tagger import saved_pairs

            if not any(
                proposals.is_allowed(*pair, inventory) for pair in saved_pairs(read(self.tagger).content)
            ):
                raise FlorpError(
                    "{tagger} knows no labels of {title}. Train one that does.",
                    code="tagger_inventory",
                    tagger=self.tagger,
                    title=inventory.title,
                )
        return resources

    @cached_property
    def _own_hierarchy(self) -> inventories.Inventory:
        return inventories.inventory_from_rows(self._resources["labels"])

    @property
    def labels(self) -> inventories.Inventory:
        return self._own_hierarchy if "labels" in self._resources else inventories.built_in(self.inventory)

    def read_rows(self, file: File) -> pd.DataFrame:
        return rows_of(file, self.labels, self.targets, self._language)

    def columns(self) -> list[str]:
        return ["tokens", *super().columns()]

    def secret_columns(self) -> list[str]:
        return ["targets"]

    def check_item(self, cells: Cells) -> None:
        """Do nothing, since `read_rows` has checked every sentence."""

    def _spans(self, cells: Cells) -> list[tuple[int, ...]]:
        return [target.tokens for target in parse_targets(cells.get(CANDIDATES, cells["targets"]))]

    def show_practice(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        sentence = sentence_from_cells(cells)
        return super().show(cells, layout) | {
            "sent_id": sentence.id,
            "tokens": [word.form for word in sentence.words],
            "lemmas": [sentence.lemma([number + 1]).lower() for number in range(len(sentence.words))],
            "targets": [list(span) for span in self._spans(cells)],
        }

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        shown = self.show_practice(cells, layout)
        if self.proposals == "corpus":
            given = parse_targets(cells["targets"])
            labels = proposals.as_proposal(given, [[(t.role, t.function)] for t in given], self.labels)
            shown["proposal"] = {"finds": False, "targets": labels}
        return shown

    def reference(self, earlier: Sequence[Judgment]) -> dict[str, Any]:
        return {
            "labels": [asdict(label) for label in self.labels.labels],
            "specials": self.labels.specials,
            "uses": [
                *self._resources.get("uses", []),
                *proposals.tally(proposals.uses_by(earlier), self.labels),
            ],
        }

    def _read(self, cells: Cells, response: Any) -> tuple[responses.Annotation, Sentence]:
        sentence = sentence_from_cells(cells)
        return responses.read_annotation(response, sentence, self.labels), sentence

    def answer_key(self, cells: Cells) -> str:
        return cells["targets"] if "=" in cells["targets"] else ""

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        return responses.judgments_of(*self._read(cells, response))

    def explain(self, cells: Cells, response: Any) -> str:
        return "\n".join(responses.differences(*self._read(cells, response)))

    def read_response(self, cells: Cells, text: str) -> Any:
        try:
            response = responses.as_response(parse_targets(text))
        except FlorpError as error:
            raise BadResponse(error.message.as_clause()) from None
        self._read(cells, response)
        return response

    def read_answer(self, cells: Cells, question: str, text: str) -> tuple[Any, list[Judgment]]:
        if question or not text.strip():
            raise BadResponse(
                "a sentence takes one row with no question, as in 4 5=Locus; 9=Goal>Locus",
                code="wrong_response_shape",
            )
        response = self.read_response(cells, text)
        return response, self.judge(cells, (), response)

    def comparable(self, response: Any) -> Any:
        return ByTarget(Sentence("", "", []), self.labels).split(response)

    def partition(self, cells: Cells) -> ByTarget:
        return ByTarget(sentence_from_cells(cells), self.labels)

    def judge_part(self, cells: Cells, name: str, value: Any) -> list[Judgment]:
        (target,) = responses.as_response(targets_in({name: value}))["targets"]
        return list(responses.label_rows(responses.Marked(**target), sentence_from_cells(cells)))

    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        sentence = sentence_from_cells(cells)
        spans = self._spans(cells) or [target.tokens for target in sentence.targets]
        return responses.as_response([simulated_target(s, sentence, self.labels, inclination) for s in spans])

    def converse(self, interview: Interview) -> Conversation:
        spans = None if self.targets == "none" else self._spans(interview.cells)
        return prompts.annotate(interview, sentence_from_cells(interview.cells), spans, self.labels)

    def count_calls(self, interview: Interview) -> tuple[int, int]:
        if self.targets == "none":
            return 1, 1 + len(sentence_from_cells(interview.cells).words)
        return (calls := len(self._spans(interview.cells))), calls

    def scale(self) -> Scale:
        return Scale("nominal")

    def questions(self) -> dict[str, Scale]:
        return dict.fromkeys([responses.TARGETS, responses.ROLE, responses.FUNCTION], self.scale())

    def seconds_to_answer(self, cells: Cells) -> float:
        return 1 + SECONDS_PER_TARGET * len(self._spans(cells))

    def procedure(self, *, past: bool) -> str:
        labels = "a hierarchy of the study's own" if self.hierarchy else f"SNACS {self.inventory}"
        aid = ", and were shown proposals" if past else ", and are shown proposals"
        return (
            f"{'gave' if past else 'give'} each adposition and possessive of a sentence a scene role and a "
            f"function from {labels}{aid if self.proposals or self.tagger else ''}"
        )

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        return ["snacs_agreement", "snacs_corpus"]

    def further_analyses(self) -> list[str]:
        return ["snacs_tagger"]

    def analysis_settings(self) -> dict[str, dict[str, Any]]:
        settings = {"labels": self.labels.rows()} if self.hierarchy else {"inventory": self.inventory}
        return dict.fromkeys([*self.default_analyses(has_factors=False), "snacs_tagger"], settings)

    def write_corpus(self, file: File, format: str, parts: Mapping[int, Parts]) -> bytes:
        from analysis.snacs.corpus_files.writing import write_corpus

        targets = {row: targets_in(each) for row, each in parts.items()}
        return write_corpus(
            file.content, file.name, format, targets, encoding=file.encoding, sheet=file.sheet
        )

    def learns(self) -> bool:
        return bool(self.tagger) or self.proposals not in (None, "corpus")

    def propose(
        self,
        file: File,
        labelled: Mapping[int, Parts],
        wanted: Sequence[int],
        practice: Sequence[Cells],
        *,
        read: Read,
        progress: Progress,
    ) -> dict[int, Any]:
        from analysis.snacs.tagging.tagger import can_learn_from, load_tagger, train_tagger

        sentences = cached_corpus(file)
        if self.tagger:
            tagger = load_tagger(read(self.tagger).content)
        else:
            examples = cached_corpus(read(self.learn_from)).sentences() if self.learn_from else []
            examples += [each for each in map(sentence_from_cells, practice) if each.targets]
            examples += [
                replace(sentences[row], targets=targets_in(parts)) for row, parts in labelled.items()
            ]
            if not any(can_learn_from(target, self.labels) for each in examples for target in each.targets):
                return {}
            tagger = train_tagger(self.proposals or "", examples, self.labels, progress=progress)
        finds = self.targets != "marked" or not sentences.is_marked
        asked = {row: sentences[row] for row in wanted}
        return proposals.tagged(tagger, asked, self.labels, finds=finds, progress=progress)
