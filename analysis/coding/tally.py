"""A study's distinct answers, with how often and where each was given."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from analysis.coding.codes import distinct_form
from analysis.design import Blank


class Tally:
    def __init__(self, given: Iterable[tuple[str, Blank, int]]) -> None:
        """`given` holds each text as it was typed, with its blank and how often it was given there."""
        by_answer = defaultdict[str, Counter[Blank]](Counter)
        by_blank = defaultdict[Blank, Counter[str]](Counter)
        for text, blank, times in given:
            if answer := distinct_form(text):
                by_answer[answer][blank] += times
                by_blank[blank][answer] += times
        self.blanks_of, self.answers_to = dict(by_answer), dict(by_blank)
        totals = {answer: blanks.total() for answer, blanks in by_answer.items()}
        self.counts = dict(sorted(totals.items(), key=lambda pair: (-pair[1], pair[0])))
        """How often each distinct answer was given, commonest first."""
        self.total = sum(totals.values())

    def commonest_blanks(self, answer: str, most: int) -> list[Blank]:
        blanks = self.blanks_of[answer]
        return sorted(blanks, key=lambda blank: (-blanks[blank], blank))[:most]
