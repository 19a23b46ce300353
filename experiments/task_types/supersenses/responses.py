"""What an annotator says of a sentence, and its rows in the judgments table."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from analysis.errors import FlorpError
from analysis.formats.writers import Column
from analysis.snacs.inventory import PREFIX, Inventory
from analysis.snacs.sentences import Sentence, Target, check_targets, format_span
from experiments.task_types.base import MAX_TYPED_CHARACTERS, BadResponse, Judgment

TARGETS, ROLE, FUNCTION = "targets", "role", "function"
DETAILS = (
    Column("span", "text", meaning="The numbers of the target's words, from 1."),
    Column("span_text", "text", meaning="The target's words."),
    Column("span_lemma", "text", meaning="Their lemmas."),
    Column("note", "text", typed=True, meaning="The annotator's note."),
    Column("flagged", "integer", meaning="1 if it is flagged for discussion, else 0."),
    Column("proposal_shown", "integer", meaning="1 if the annotator saw a proposal, else 0."),
)


class Marked(BaseModel, extra="forbid", strict=True):
    tokens: list[int]
    role: str = ""
    function: str = ""
    note: str = Field(default="", max_length=MAX_TYPED_CHARACTERS)
    flag: bool = False
    proposal_shown: bool = False

    @property
    def span(self) -> tuple[int, ...]:
        return tuple(sorted(self.tokens))


class Annotation(BaseModel, extra="forbid", strict=True):
    targets: list[Marked]
    proposal_shown: bool = False
    """Whether the targets themselves were proposed."""


def read_annotation(response: Any, sentence: Sentence, inventory: Inventory) -> Annotation:
    """Validate a response, sort its targets, and give their labels the inventory's spelling."""
    try:
        annotation = Annotation.model_validate(response)
        check_targets((Target(each.span) for each in annotation.targets), len(sentence.words))
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadResponse(
            "this trial takes {{targets: [{{tokens, role, function, note, flag}}]}}, but at "
            "'{place:.60}': {complaint}",
            code="wrong_response_shape",
            place=".".join(map(str, fault["loc"])),
            complaint=fault["msg"].lower(),
        ) from None
    except FlorpError as error:
        raise BadResponse(error.message.as_clause()) from None
    annotation.targets.sort(key=lambda each: each.span)
    for each in annotation.targets:
        if not each.role and (each.function or not each.flag):
            raise BadResponse(
                "'{words}' has no role. Label it, flag it or remove it",
                code="target_without_role",
                words=sentence.form(each.span),
            )
        each.role, each.function = _labels(each, inventory) if each.role else ("", "")
    return annotation


def _labels(target: Marked, inventory: Inventory) -> tuple[str, str]:
    role = _resolved(target.role, inventory)
    function = _resolved(target.function, inventory) if target.function else role
    if role not in inventory:
        if function != role:
            raise BadResponse(
                "the special label {role} takes no function", code="special_label_with_function", role=role
            )
        return role, ""
    if function not in inventory or not inventory[function].can_be_function:
        raise BadResponse(
            "{label} cannot be a function. Give another",
            code="not_a_function",
            label=function.removeprefix(PREFIX),
        )
    return role, function


def _resolved(typed: str, inventory: Inventory) -> str:
    if (label := inventory.resolve(typed)) is None:
        near = inventory.suggest(typed[:60])
        raise BadResponse(
            "'{typed:.40}' is not in {inventory}{hint}",
            code="no_such_supersense",
            typed=typed,
            inventory=inventory.title,
            hint=f". Try {near}" if near else "",
        )
    return label


def judgments_of(annotation: Annotation, sentence: Sentence) -> list[Judgment]:
    """The judgments get `correct` only where the corpus has labels of its own."""
    gold = {target.tokens: target for target in sentence.targets if target.role}
    spans = [each.span for each in annotation.targets]
    found = Judgment(
        TARGETS,
        "; ".join(map(format_span, spans)),
        correct=int(spans == [target.tokens for target in sentence.targets]) if gold else None,
        details={"proposal_shown": int(annotation.proposal_shown)},
    )
    rows = (row for each in annotation.targets for row in label_rows(each, sentence, gold.get(each.span)))
    return [found, *rows]


def label_rows(target: Marked, sentence: Sentence, gold: Target | None = None) -> Iterator[Judgment]:
    details = {
        "span": format_span(target.span),
        "span_text": sentence.form(target.span),
        "span_lemma": sentence.lemma(target.span),
        "note": target.note,
        "flagged": int(target.flag),
        "proposal_shown": int(target.proposal_shown),
    }
    yield Judgment(
        ROLE, target.role, correct=int(target.role == gold.role) if gold else None, details=details
    )
    if target.function:
        correct = int(target.function == gold.function) if gold else None
        yield Judgment(FUNCTION, target.function, correct=correct, details=details)


def as_response(targets: Sequence[Target]) -> dict[str, Any]:
    marked = [{"tokens": list(each.tokens), ROLE: each.role, FUNCTION: each.function} for each in targets]
    return {TARGETS: marked}


def written(role: str, function: str) -> str:
    """Write a construal as the SNACS guidelines do: Role ↝ Function."""
    return " ↝ ".join(label.removeprefix(PREFIX) for label in dict.fromkeys([role, function]) if label)


def differences(annotation: Annotation, sentence: Sentence) -> Iterator[str]:
    """Describe each difference between an annotator's labels and the corpus's own."""
    theirs, gold = {each.span: each for each in annotation.targets}, {t.tokens: t for t in sentence.targets}
    if not any(target.role for target in sentence.targets):
        return
    for span in sorted({*theirs, *gold}):
        words = f"“{sentence.form(span)}” ({format_span(span)})"
        if span not in gold:
            yield f"{words} is no target."
        elif not (right := written(gold[span].role, gold[span].function)):
            continue
        elif span not in theirs:
            yield f"{words} is a target: {right}."
        elif (said := written(theirs[span].role, theirs[span].function)) != right:
            yield f"{words} is {right}{f', not {said}' if said else ''}."
