"""Storing a model's answers, each of them once."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, astuple, replace
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from analysis.formats.writers import Column
from analysis.language_models.prompting.chat import Prompt, Reply
from experiments.models.model_run import ModelCall, ModelRun
from experiments.models.participation import Answer, Participation, Status
from experiments.models.study import Study
from experiments.operations.jobs.scheduling import data_changed
from experiments.operations.model_respondents.questions import Questions
from experiments.operations.model_respondents.respondents import Respondent
from experiments.operations.refusals import Refusal
from experiments.operations.study_lock_and_log import locked, take_numbers
from experiments.spec.build.fingerprints import digest
from experiments.spec.steps.kinds import NO_RESPONSE
from experiments.task_types.base import Judgment
from experiments.task_types.model_answers.columns import OUTCOME, REPLY, REVISION, SETTINGS, score_column
from experiments.task_types.model_answers.scored import Scored


class Answered(NamedTuple):
    stimulus: int
    response: Any
    judgments: list[Judgment]


class Run:
    """One respondent's answers. A run continues while the model's revision and its input stay the same."""

    def __init__(
        self,
        questions: Questions,
        respondent: Respondent,
        revision: str | None,
        facts: Mapping[str, Any] | None = None,
    ) -> None:
        """With no `revision`, use the one last asked. A scorer's `facts` name the settings that it uses."""
        self.questions, self.respondent, self.study = questions, respondent, questions.version.study
        self._facts = dict(facts or {})
        # Scores with and without the start token must not pool, whether the caller or the tokenizer chose.
        is_started = self._facts.get("start_token", respondent.settings.start_token)
        settings = respondent.settings.model_copy(update={"start_token": True if is_started else None})
        stated = replace(respondent, settings=settings).stated(defaults=False)
        relevant = stated if facts is None else {*facts, "top_words"}
        self._stated = {name: value for name, value in stated.items() if name in relevant}
        read = questions.as_read(respondent.blocks(questions), prompted=respondent.is_prompted)
        self._setup = digest([respondent.name, respondent.settings.method, self._stated, read])
        alike = _runs_of(self.study).filter(setup=self._setup)
        self.revision = (
            alike.values_list("revision", flat=True).last() or "" if revision is None else revision
        )
        self.in_every_version = alike.filter(revision=self.revision)
        self._here = self.in_every_version.filter(participation__version=questions.version)
        self._row: ModelRun | None = None

    @property
    def label(self) -> str:
        """The run's name. Another revision or wording gets another name, so their answers do not pool."""
        if known := self.in_every_version.values_list("participation__model", flat=True).first():
            return known
        taken = set(
            self.study.participations.filter(source="model", withdrawn_at=None).values_list(
                "model", flat=True
            )
        )
        label = usual = self.respondent.label(self._stated)
        copies = 1
        while label in taken:
            label = f"{usual} #{(copies := copies + 1)}"
        return label

    def answers(self) -> QuerySet[Answer]:
        return Answer.objects.filter(participation__model_run__in=self.in_every_version)

    def pending(self, numbers: Sequence[int]) -> list[int]:
        """Return the stimuli that the respondent can answer and has not, in this or an earlier version."""
        done, stimuli = set(self.answers().values_list("stimulus__name", flat=True)), self.questions.stimuli
        blocks = {block.name for block in self.respondent.blocks(self.questions)}
        return [each for each in numbers if stimuli[each].block in blocks and stimuli[each].key not in done]

    def unfinished_calls(self) -> dict[int, list[ModelCall]]:
        """Return by stimulus the stored calls of each conversation that has no answer yet."""
        answered = Answer.objects.filter(participation__model_run__in=self._here).values("position")
        calls = defaultdict(list)
        for call in (
            ModelCall.objects.filter(run__in=self._here).exclude(position__in=answered).order_by("number")
        ):
            calls[call.position - 1].append(call)
        return calls

    def keep_call(self, stimulus: int, number: int, prompt: Prompt, reply: Reply) -> Reply:
        """Store a call and return its reply. If another job stored the same call first, return that reply."""
        messages = [list(message) for message in prompt.messages]
        with self._under_way() as run:
            said = {"messages": messages, "reply": asdict(reply)}
            call, _ = run.calls.get_or_create(position=stimulus + 1, number=number, defaults=said)
            if call.messages != messages:
                run.calls.filter(pk=call.pk).update(**said)
                return reply
        return Reply(**call.reply)

    def keep_answers(self, answers: Sequence[Answered]) -> None:
        details = [row.details or {} for each in answers for row in each.judgments]
        with self._under_way() as run:
            rows = (
                Answer(
                    participation_id=run.participation_id,
                    position=each.stimulus + 1,
                    stimulus_id=self.questions.ids[each.stimulus],
                    response=NO_RESPONSE if each.response is None else each.response,
                    judgments=each.judgments,
                    answered_at=timezone.now(),
                )
                for each in answers
                if each.judgments
            )
            Answer.objects.bulk_create(rows, 500, ignore_conflicts=True)
            while any(score_column(run.options + 1).name in each for each in details):
                run.options += 1
                ModelRun.objects.filter(pk=run.pk, options__lt=run.options).update(options=run.options)

    def finish(self) -> None:
        with locked(self.study) as study:
            theirs = Participation.objects.filter(model_run__in=self.in_every_version, status=Status.STARTED)
            if theirs.update(status=Status.COMPLETED, finished_at=timezone.now()):
                data_changed(study)

    @contextmanager
    def _under_way(self) -> Iterator[ModelRun]:
        """Lock the study and yield the run's row, made at the first reply so a failed start leaves none."""
        with locked(self.study) as study:
            self._row = self._row or self._here.first() or self._create(study)
            ours = Participation.objects.filter(pk=self._row.participation_id, withdrawn_at=None)
            if not ours.update(status=Status.STARTED, finished_at=None, last_seen=timezone.now()):
                raise Refusal("withdrawn", f"{self.respondent.name} was withdrawn while it was answering.")
            yield self._row

    def _create(self, study: Study) -> ModelRun:
        version, respondent, label = self.questions.version, self.respondent, self.label
        # An edit replaces a draft version that nobody has answered, so this one may be gone.
        if not study.versions.filter(pk=version.pk, created_at=version.created_at).exists():
            raise Refusal("edited", "The study was edited while the model was starting. Ask again.")
        (number,) = take_numbers(study, 1)
        participation = study.participations.create(
            version=version, number=number, participant=label, source="model", model=label
        )
        stated = respondent.stated(defaults=True) if respondent.is_prompted else {}
        settings = {"method": respondent.settings.method} | stated | self._facts
        settings.pop("revision", None)
        varied = {f"prompt_{name}": value for name, value in respondent.of_tasks(defaults=True).items()}
        details = {name: "" if value is None else _as_typed(value) for name, value in varied.items()}
        details |= {
            OUTCOME.name: "answered",
            REVISION.name: self.revision,
            SETTINGS.name: json.dumps(settings),
        }
        of_settings = (Column(name, "text", meaning="A setting of the model's prompts.") for name in varied)
        return ModelRun.objects.create(
            participation=participation,
            setup=self._setup,
            revision=self.revision,
            settings=settings,
            details=details,
            columns=[astuple(each) for each in [*self._columns(), *of_settings]],
        )

    def _columns(self) -> Iterator[Column]:
        if self.respondent.is_prompted:
            yield REPLY
            yield from (
                each for task in self.questions.prompted_tasks().values() for each in task.prompt_columns
            )
        else:
            tasks = (each.task_type for block in self.questions.blocks.values() for each in block.askings)
            yield from (each for task in tasks if isinstance(task, Scored) for each in task.score_columns)


def _as_typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _runs_of(study: Study) -> QuerySet[ModelRun]:
    return ModelRun.objects.filter(participation__study=study).order_by("pk")
