"""How an instruction-tuned model answers a task: the extension point for `florp ask --method prompt`.

In place of `TaskType`, a task inherits `Prompted` (or `Templated`, of templated.py), and writes `converse`:

    class Asked(Declaration):
        hints: bool = False
        '''Whether to ask for the verb first.'''

    class Roles(Prompted):
        prompt_settings = Asked

        def converse(self, interview: Interview) -> Conversation:
            if interview.settings.hints:
                yield from interview.ask("Which word is the verb?", read_word)
            rows = []
            for argument in arguments_of(interview.cells):
                heard = yield from interview.ask(f"What is {argument.text}?", read_role, most_tokens=8)
                correct = int(heard.value == argument.gold)
                row = Judgment("role", heard.value or "", correct=correct, details={"span": argument.span})
                rows.append(heard.onto(row))
            return rows

`florp ask` does the rest: grids, samples, counting the calls, keeping each reply, and resuming. It resumes by
running `converse` again on the stored replies, so the same replies must always lead to the same prompts.
Readers for replies are in analysis/language_models/prompting/parsing_replies.py.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any, ClassVar, Generic, TypeVar

from analysis.base import Declaration
from analysis.errors import FlorpError
from analysis.formats.writers import Column
from analysis.language_models.prompting.chat import Message, Prompt, Reply
from analysis.language_models.prompting.parsing_replies import is_refusal, read_label, usable_text
from experiments.task_types.base import BadResponse, Cells, Judgment, Layout, TaskType
from experiments.task_types.model_answers.columns import OUTCOME, REPLY, REVISION, Outcome, option_scores

T = TypeVar("T")
Conversation = Generator[Prompt, Reply, list[Judgment]]
"""A generator that yields a prompt for each call, is sent the reply, and returns any number of rows for the
stimulus. If it returns no rows, nothing is stored."""
SHORT_REPLY = 48


@dataclass(frozen=True)
class Heard(Generic[T]):
    """A model's reply, and the answer that was read from it."""

    value: T | None
    """The answer. None unless the outcome is `answered`."""
    outcome: Outcome
    reply: Reply
    scores: dict[str, float] = field(default_factory=dict)
    """The log-probability of each label, where it is known."""
    label: str = ""
    """The label that was chosen."""

    def onto(self, judgment: Judgment, *, unreadable: bool = False) -> Judgment:
        """Add this reply, its outcome and its score to a row. To count a malformed reply as wrong, pass a row
        with no response and `correct=0`. Set `unreadable` for a row that a readable reply left out."""
        outcome = "unreadable" if unreadable and self.outcome == "answered" else self.outcome
        said = {OUTCOME.name: outcome, REPLY.name: self.reply.text, REVISION.name: self.reply.revision}
        score = self.scores.get(self.label) if outcome == "answered" else None
        return judgment._replace(score=score, details=said | dict(judgment.details or {}))

    def scores_of(self, labels: Sequence[str]) -> dict[str, float | None]:
        """Return the labels' scores, in this order, as the details score_1, score_2 and so on."""
        return option_scores(map(self.scores.get, labels))


@dataclass
class Interview:
    """One stimulus, and all that has been said about it."""

    cells: Cells
    layout: Layout
    """The counterbalanced order of the choices, for `show` and `judge`."""
    settings: Any
    """An instance of the task's `prompt_settings`."""
    system: str
    """The system prompt, at first the pages that a participant has read. Change it before the first `ask`."""
    history: list[Message] = field(default_factory=list)
    preface: str = ""
    """What people have read on earlier screens. The first `ask` begins with it."""
    response: Any = None
    """A task with several rows may leave the whole answer here, as a browser would have sent it. That lets a
    model's annotation be adjudicated and exported as a corpus."""

    def ask(
        self,
        text: str,
        read: Callable[[str], T | None],
        *,
        labels: Sequence[str] = (),
        most_tokens: int = SHORT_REPLY,
        alone: bool = False,
    ) -> Generator[Prompt, Reply, Heard[T]]:
        """Call the model once. It sees the earlier questions and replies, unless `alone` is set.

        `read` makes a value of the reply. For a malformed one it gives None, or raises ValueError (as
        BadResponse and pydantic do) or FlorpError. `labels` are the one-token answers to get scores for, such
        as true and false: the value, as text in any case, says which was chosen. A local model reuses the
        work on whatever a prompt shares with the last one, so put what varies at the end.
        """
        system = [Message("system", self.system)] if self.system else []
        question = Message("user", paragraphs(self.preface, text) if self.preface else text)
        if not alone:
            self.preface = ""
        reply = yield Prompt((*system, *([] if alone else self.history), question), most_tokens, (*labels,))
        if not alone:
            self.history += [question, Message("assistant", reply.text.strip() or "…")]
        said = usable_text(reply)
        if reply.ending in ("refused", "too_long") or is_refusal(said):
            return Heard(None, "too_long" if reply.ending == "too_long" else "refused", reply)
        try:
            value = read(said) if said else None
        except (BadResponse, ValueError, FlorpError):
            value = None
        if value is None:
            return Heard(None, "cut_off" if reply.ending == "cut_off" else "unreadable", reply)
        is_scored = reply.scored.casefold() == str(value).casefold()
        return Heard(value, "answered", reply, reply.scores if is_scored else {}, reply.scored)

    def choose(
        self, text: str, shown: Sequence[str], written: Sequence[str], *, alone: bool = False
    ) -> Generator[Prompt, Reply, tuple[Heard[str], str, dict[str, float | None]]]:
        """Offer the `shown` choices. Return the reply, the choice or "", and scores in `written` order."""
        is_lettered = len(shown) > 9 or any(choice.strip(".").isdecimal() for choice in shown)
        labels = (
            list(ascii_uppercase[: len(shown)]) if is_lettered else [str(n + 1) for n in range(len(shown))]
        )
        choices = dict(zip(labels, shown, strict=True))
        listed = "\n".join(f"{label}. {choice}" for label, choice in choices.items())
        request = f"Answer with only the {'letter' if is_lettered else 'number'} of your choice."
        heard = yield from self.ask(
            paragraphs(text, listed, request),
            lambda said: read_label(said, choices),
            labels=labels,
            alone=alone,
        )
        label_of = dict(zip(shown, labels, strict=True))
        scores = heard.scores_of([label_of.get(choice, "") for choice in written])
        return heard, choices.get(heard.value or "", ""), scores


class NoSettings(Declaration):
    pass


class Prompted(TaskType):
    """A task that an instruction-tuned model can answer."""

    prompt_settings: ClassVar[type[Declaration]] = NoSettings
    """What a researcher can vary, as in `--condition "design=one_arg,all_args properties=none,all"`.

    Each field has a default and a docstring, and holds one plain value, since a list asks for a grid. It
    becomes the column prompt_NAME. A validator may reset a field that another makes pointless: conditions
    that come out equal run once. These names are taken: those of `florp ask --help`.
    """
    prompt_columns: ClassVar[tuple[Column, ...]] = ()
    """The details that only a model's rows have, beside the task's `detail_columns`."""

    def converse(self, interview: Interview) -> Conversation:
        """Ask about one stimulus. Raise FlorpError, before the first call, for settings that cannot work."""
        raise NotImplementedError

    def count_calls(self, interview: Interview) -> tuple[int, int]:
        """The fewest and most calls for one stimulus. Override this if replies decide what is asked next."""
        conversation, calls = self.converse(interview), 0
        try:
            next(conversation)
            while True:
                calls += 1
                conversation.send(Reply(""))
        except StopIteration:
            return calls, calls


def paragraphs(*texts: str) -> str:
    return "\n\n".join(text.strip() for text in texts if text.strip())


def unanswered(question: str = "", *, has_key: bool) -> Judgment:
    """Make the row for a reply with no answer. It counts as wrong if the item has a right answer."""
    return Judgment(question, correct=0 if has_key else None)
