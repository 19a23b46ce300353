"""Semantic role labelling: a predicate's PropBank sense, and a role for each of its arguments."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

from analysis.design import Scale
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.roles.frames import MODIFIERS, Frames, Roleset, allows, read_frames
from analysis.roles.predicates import NONE, ROLE, SENSE, parse_roles, predicate_from_cells, spelled_role
from experiments.task_types.base import BadItem, BadResponse, Cells, File, Inclination, Judgment, Layout, Read
from experiments.task_types.model_answers.prompted import Conversation, Interview
from experiments.task_types.roles import labelling
from experiments.task_types.roles.base import AboutArguments
from experiments.task_types.roles.conditions import RoleCondition
from experiments.task_types.roles.designs import RoleInterview
from experiments.task_types.roles.labelling import ByPredicate, Labelling
from experiments.task_types.roles.prompts import TEMPLATES
from experiments.task_types.roles.rows import predicate_rows
from experiments.task_types.templates import Input

if TYPE_CHECKING:
    import pandas as pd

SECONDS_PER_DECISION = 6


class Srl(AboutArguments):
    """Annotators choose a predicate's PropBank sense, and give each of its arguments a role."""

    frames: Annotated[str | list[str] | None, Input("files")] = None
    """The rolesets: PropBank frame files, a folder or a zip archive of them, or JSON Lines."""
    spans: Literal["given", "marked"] = "given"
    """Whether the items give the arguments' words, or annotators mark them."""

    title = "Label semantic roles (PropBank)"
    items_help = (
        "JSON Lines, or a table with the columns tokens (the sentence), predicate (one of its words) and "
        "arguments (as in: The cook; two eggs). The frames come next."
    )
    detail_columns = labelling.DETAILS
    prompt_settings = RoleCondition
    default_templates = TEMPLATES

    def read_resources(self, read: Read) -> dict[str, Any]:
        if not self.frames:
            raise FlorpError(
                "The task needs its rolesets. Give PropBank's frame files in {key frames}.",
                code="no_rolesets",
            )
        names = [self.frames] if isinstance(self.frames, str) else self.frames
        files = (read(name, folder_of=".xml") for name in names)
        rolesets = (each for file in files for each in read_frames(file.content, file.name, file.encoding))
        return super().read_resources(read) | {
            "rolesets": [[*each[:-1], list(each.aliases)] for each in rolesets]
        }

    @cached_property
    def rolesets(self) -> Frames:
        stored = (Roleset(*each) for each in self._resources.get("rolesets", ()))
        # A database need not keep an object's keys in order.
        return Frames(each._replace(roles=dict(sorted(each.roles.items()))) for each in stored)

    def read_rows(self, file: File) -> pd.DataFrame:
        return predicate_rows(
            file,
            lambda predicate: self.rolesets.lemma_of(predicate.word, predicate.roleset),
            spans=self.spans == "given",
        )

    def columns(self) -> list[str]:
        return ["tokens", "predicate", "lemma", "arguments", *super().columns()]

    def secret_columns(self) -> list[str]:
        return ["roleset", "arguments", "ratings"]

    def check_item(self, cells: Cells) -> None:
        predicate = predicate_from_cells(cells)
        for role in filter(None, (each.role for each in predicate.arguments)):
            if not allows(Roleset("", "", {f"ARG{number}": "" for number in range(10)}), role):
                raise BadItem(
                    "'{role:.40}' is no PropBank role. Write one such as ARG0 or ARGM-TMP.",
                    code="no_such_role",
                    role=role,
                )

    def item_warnings(self, cells: Cells) -> Iterator[str]:
        predicate = predicate_from_cells(cells)
        sense = predicate.roleset
        if predicate.lemma not in self.rolesets:
            yield Message(
                "the frames have no roleset for '{lemma}'. Add its file, or a column 'lemma'.",
                code="no_roleset",
                lemma=predicate.lemma,
            )
        elif sense and sense not in (each.id for each in self.rolesets.senses(predicate.lemma)):
            yield Message(
                "{sense} is not among the senses of '{lemma}', so nobody can choose it.",
                code="no_such_sense",
                sense=sense,
                lemma=predicate.lemma,
            )
        elif sense:
            for each in predicate.arguments:
                if each.role and not allows(self.rolesets.roleset(sense), each.role):
                    yield Message(
                        "{sense} has no role {role}, so nobody can give it.",
                        code="no_such_role",
                        sense=sense,
                        role=each.role,
                    )

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        predicate = predicate_from_cells(cells)
        senses = (self.rolesets.roleset(each.id) for each in self.rolesets.senses(predicate.lemma))
        return super().show(cells, layout) | {
            "tokens": predicate.tokens,
            "predicate": predicate.position,
            "senses": [{"id": each.id, "name": each.name, "roles": each.roles} for each in senses],
            "modifiers": MODIFIERS,
            "spans": [list(each.span) for each in predicate.arguments] if self.spans == "given" else None,
        }

    def _read(self, cells: Cells, response: Any) -> Labelling:
        predicate = predicate_from_cells(cells)
        return labelling.read_labelling(
            response, predicate, self.rolesets, marks_spans=self.spans == "marked"
        )

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        return labelling.judgments_of(self._read(cells, response), predicate_from_cells(cells))

    def judge_part(self, cells: Cells, name: str, value: Any) -> list[Judgment]:
        predicate = predicate_from_cells(cells)
        if name == SENSE:
            return [labelling.sense_row(value, predicate)]
        return [labelling.role_row(labelling.read_span(name, predicate), value, predicate)]

    def answer_key(self, cells: Cells) -> str:
        roles = cells["arguments"] if "=" in cells["arguments"] else ""
        return "; ".join(filter(None, [cells["roleset"], roles]))

    def explain(self, cells: Cells, response: Any) -> str:
        return "\n".join(labelling.differences(self._read(cells, response), predicate_from_cells(cells)))

    def read_response(self, cells: Cells, text: str) -> Any:
        sense, _, roles = text.partition(";")
        try:
            response = Labelling(sense.strip(), parse_roles(roles, cells["tokens"].split())).as_response()
        except FlorpError as error:
            raise BadResponse(error.message.as_clause()) from None
        return self._read(cells, response).as_response()

    def read_row(self, cells: Cells, question: str, row: Cells) -> tuple[Any, list[Judgment]]:
        """A whole answer, as in `eat.01; 1..2=ARG0`, or one row of an export."""
        predicate, text = predicate_from_cells(cells), row["response"].strip()
        if not question:
            response = self.read_response(cells, text)
            return response, self.judge(cells, (), response)
        senses = self.rolesets.senses(predicate.lemma)
        if question == SENSE:
            name, is_allowed = SENSE, text in (each.id for each in senses)
        else:
            name, text = str(labelling.read_span(row.get("span", ""), predicate)), spelled_role(text)
            is_allowed = any(allows(each, text) for each in senses)
        if not is_allowed:
            raise BadResponse(
                "'{lemma}' has no such {question}",
                code="no_such_question",
                lemma=predicate.lemma,
                question=question,
            )
        return {name: text}, self.judge_part(cells, name, text)

    def comparable(self, response: Any) -> Any:
        return labelling.respelled(response)

    def partition(self, cells: Cells) -> ByPredicate:
        return ByPredicate(predicate_from_cells(cells), self.rolesets)

    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        predicate = predicate_from_cells(cells)

        def pick(about: str, choices: list[str], right: str) -> str:
            return max(
                choices, key=lambda each: inclination(f"{about} {each}") + (2.5 if each == right else 0)
            )

        senses = [each.id for each in self.rolesets.senses(predicate.lemma)]
        sense = pick(SENSE, senses[:-2] or [NONE], predicate.roleset)
        roleset, roles = self.rolesets.roleset(sense), {}
        for each in predicate.arguments:
            choices = [role for role in (*roleset.roles, each.role) if allows(roleset, role)]
            if self.spans == "given" or not each.span.first <= predicate.position <= each.span.last:
                roles[each.span] = pick(str(each.span), choices, each.role)
        return Labelling(sense, roles).as_response()

    def scale(self) -> Scale:
        return Scale("nominal")

    def questions(self) -> dict[str, Scale]:
        return dict.fromkeys([SENSE, ROLE], self.scale())

    def seconds_to_answer(self, cells: Cells) -> float:
        return SECONDS_PER_DECISION * (1 + len(predicate_from_cells(cells).arguments))

    def procedure(self, *, past: bool) -> str:
        choose, mark, give = ("chose", "marked", "gave") if past else ("choose", "mark", "give")
        marking = f", {mark} its arguments" if self.spans == "marked" else ""
        return f"{choose} a predicate's PropBank sense{marking} and {give} each argument a role"

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        return ["srl_agreement"]

    def further_analyses(self) -> list[str]:
        return ["role_scores", "property_effect", "role_properties"]

    def _asking(self, interview: Interview) -> RoleInterview:
        predicate = predicate_from_cells(interview.cells)
        return RoleInterview(interview, self.template, predicate, self.begin(interview), frames=self.rolesets)

    def converse(self, interview: Interview) -> Conversation:
        return self._asking(interview).run()

    def count_calls(self, interview: Interview) -> tuple[int, int]:
        counts = super().count_calls(interview)
        is_open = counts[1] and interview.settings.design == "pipeline"
        return self._asking(interview).count_calls() if is_open else counts
