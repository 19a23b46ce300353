"""Listing distinct answers for a coder, a page at a time. A coder never sees an item's true word."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from analysis.coding.codes import Code, distinct_form
from analysis.coding.suggesting import Suggester, Suggestion, likeliest_code
from analysis.coding.tally import Tally
from experiments.models.coding import Coding, How
from experiments.models.study import Study
from experiments.operations.coding.confirming import stored_codings
from experiments.operations.judgments.typed_answers import codes_of
from experiments.spec.build.fingerprints import digest

EXAMPLES = 4
Show = Literal["all", "uncoded", "coded", "accepted", "respelled", "nonword", "nonverb"]


class AnswerFilter(BaseModel):
    show: Show = "all"
    search: str = Field(default="", max_length=200)


class CodeRow(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    corrected: str
    lemma: str
    nonword: bool
    nonverb: bool


class CodingRow(CodeRow):
    how: Literal["confirmed", "accepted", "imported"]
    by: str
    at: datetime
    revision: int


class SuggestionRow(CodeRow):
    reason: str
    plain: bool
    others: list[CodeRow]

    @classmethod
    def of(cls, made: Suggestion) -> Self:
        others = list(map(CodeRow.model_validate, made.others))
        return cls(**made.code._asdict(), reason=made.reason, plain=made.is_plain, others=others)


class AnswerRow(BaseModel):
    id: str
    response: str
    count: int
    sentences: list[str]
    """The sentences for which this answer was given most often."""
    coding: CodingRow | None
    suggestion: SuggestionRow | None
    """Null for a language other than English."""


class CodingProgress(BaseModel):
    distinct: int
    coded: int
    answers: int
    answers_coded: int


def progress_of(study: Study, tally: Tally) -> CodingProgress:
    coded = [
        tally.counts[each] for each in study.codings.values_list("answer", flat=True) if each in tally.counts
    ]
    return CodingProgress(
        distinct=len(tally.counts), coded=len(coded), answers=tally.total, answers_coded=sum(coded)
    )


def matching_answers(study: Study, tally: Tally, wanted: AnswerFilter) -> list[str]:
    """Return the answers, commonest first. A search looks in the answer, its spelling and its lemma."""
    codes, search = codes_of(study), distinct_form(wanted.search)
    accepted = study.codings.filter(how=How.ACCEPTED).values_list("answer", flat=True)
    unread = set(accepted) if wanted.show == "accepted" else set()
    tests: Mapping[Show, Callable[[str, Code | None], object]] = {
        "all": lambda answer, code: True,
        "uncoded": lambda answer, code: code is None,
        "coded": lambda answer, code: code,
        "accepted": lambda answer, code: answer in unread,
        "respelled": lambda answer, code: code and code.corrected != answer,
        "nonword": lambda answer, code: code and code.nonword,
        "nonverb": lambda answer, code: code and code.nonverb,
    }

    def fits(answer: str) -> bool:
        code = codes.get(answer)
        is_found = search in answer or (code and (search in code.corrected or search in code.lemma))
        return bool(is_found and tests[wanted.show](answer, code))

    return list(filter(fits, tally.counts))


def following(answers: Sequence[str], tally: Tally, last_id: str) -> Sequence[str]:
    """Return the answers ranked below the one with `last_id`, even if that one has left the list."""
    passed = set()
    for answer in tally.counts if last_id else ():
        passed.add(answer)
        if digest(answer) == last_id:
            return [each for each in answers if each not in passed]
    return answers


def answer_rows(study: Study, tally: Tally, answers: Sequence[str]) -> list[AnswerRow]:
    stored, suggester = stored_codings(study, answers), Suggester(tally)
    return [_row(answer, tally, stored.get(answer), suggester.suggest(answer)) for answer in answers]


def _row(answer: str, tally: Tally, coding: Coding | None, suggestion: Suggestion | None) -> AnswerRow:
    sentences = dict.fromkeys(blank.sentence for blank in tally.commonest_blanks(answer, EXAMPLES))
    return AnswerRow(
        id=digest(answer),
        response=answer,
        count=tally.counts[answer],
        sentences=list(filter(None, sentences)),
        coding=CodingRow.model_validate(coding) if coding else None,
        suggestion=SuggestionRow.of(suggestion) if suggestion else None,
    )


def code_for_spelling(study: Study, spelling: str, *, guess: bool) -> CodeRow | None:
    """Suggest a coding for a spelling that a coder typed: its last coding, or else the lexicon's."""
    word = distinct_form(spelling.replace("\0", ""))
    if earlier := study.codings.filter(corrected=word, nonword=False).order_by("-at").first():
        return CodeRow.model_validate(earlier)
    return CodeRow.model_validate(likeliest_code(word)) if guess and word else None
