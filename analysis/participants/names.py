"""What the columns of questionnaire answers are called."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple


class QuestionKey(NamedTuple):
    """One question of a questionnaire."""

    block: str
    question: str
    element: str = ""
    """Which option, where a question has a row for each."""

    @property
    def name(self) -> str:
        return "_".join(filter(None, [self.question, self.element]))

    @property
    def full_name(self) -> str:
        return "_".join(filter(None, self))


def names_for(questions: Iterable[QuestionKey], taken: Iterable[str]) -> dict[QuestionKey, str]:
    """A question's column has its name. Its block goes in front if another column or question has that."""
    questions = list(dict.fromkeys(questions))
    uses = Counter(map(str.casefold, [*taken, *(each.name for each in questions)]))
    return {each: each.name if uses[each.name.casefold()] == 1 else each.full_name for each in questions}
