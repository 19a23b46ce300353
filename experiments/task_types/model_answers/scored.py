"""How a masked or causal model answers a task: by the probabilities that it gives to text."""

from collections.abc import Sequence
from typing import ClassVar

from analysis.formats.writers import Column
from analysis.language_models.requests import Answer, Choice, Request, Score
from analysis.passages import Passage
from experiments.task_types.base import Cells, Judgment, TaskType

CUT = Column("passage_cut", "integer", meaning="1 if the passage was cut to fit the model.")
UNKNOWN = Column("unknown_token", "integer", meaning="1 if the model's vocabulary lacks some of the text.")
TOKENS = Column("scored_tokens", "integer", meaning="How many tokens the score is summed over.")
PER_TOKEN = Column("score_per_token", "number", meaning="The score, divided by the number of tokens.")
PER_WORD = Column("score_per_word", "number", meaning="The score, divided by the number of words.")
TEXT_COLUMNS = (TOKENS, PER_TOKEN, PER_WORD, CUT, UNKNOWN)


class Scored(TaskType):
    """A task that a masked or causal model can answer."""

    score_columns: ClassVar[tuple[Column, ...]] = TEXT_COLUMNS
    """The detail columns of a model's judgment, apart from the outcome and the options' scores."""

    @property
    def can_be_scored(self) -> bool:
        """False where the task's options leave nothing to score."""
        return True

    def requests(self, cells: Cells) -> list[Request]:
        raise NotImplementedError

    def passage(self, item: str, cells: Cells) -> Passage | None:
        """Return the trial's passage for the analysis hidden_states, if it has a blank with choices."""
        return None

    def judge_scores(self, cells: Cells, answers: Sequence[Answer]) -> Judgment | list[Judgment]:
        """Judge the requests' answers, none of which is `Unscorable`. By default, give one text's score."""
        (score,) = scores_in(answers)
        return Judgment(score=score.log_probability, details=text_details(score))


def scores_in(answers: Sequence[Answer]) -> list[Score]:
    flat = (one for each in answers for one in (each.scores if isinstance(each, Choice) else [each]))
    return [one for one in flat if isinstance(one, Score)]


def text_details(score: Score) -> dict[str, float]:
    values = (score.tokens, score.per_token, score.per_word, int(score.cut), int(score.unknown))
    return {column.name: value for column, value in zip(TEXT_COLUMNS, values, strict=True)}
