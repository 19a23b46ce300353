"""Plausible answers from simulated participants, for trying a study out before anyone is paid."""

import random
from collections import Counter
from functools import cache, partial
from typing import Any

from django.utils import timezone

from analysis.base import Progress, ignore_progress
from experiments.models.participation import Answer, Participation, Status
from experiments.models.study import Study
from experiments.operations.jobs.scheduling import data_changed
from experiments.operations.judgments.staging import staged
from experiments.operations.size_limit import require_room
from experiments.operations.study_lock_and_log import locked, take_numbers
from experiments.operations.validation.verdicts import validate_if_due
from experiments.operations.version_content import loaded_list
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.steps.kinds import QuestionnaireStep, TrialStep
from experiments.spec.steps.stored_plan import pack

PASSES_A_CHECK = 0.97


def simulate(study: Study, participants: int, *, seed: int = 1, progress: Progress = ignore_progress) -> None:
    """Add all of the simulated participants, or none."""
    contents = study.version.lists.values_list("contents", flat=True)
    require_room(
        study, participants * min(sum(len(shown) for _, shown in each) for each in contents.iterator())
    )
    lists = list(study.version.lists.order_by("number").values_list("pk", "fingerprint"))
    earlier = study.participations.filter(source="simulated")
    loads = Counter(earlier.values_list("stimulus_list__fingerprint", flat=True))
    with locked(study) as current:
        numbers = take_numbers(current, max(0, participants))
    with staged(study) as stage:
        for done, number in enumerate(numbers):
            progress(done / participants, "Simulating")
            list_id, fingerprint = min(lists, key=lambda each: loads[each[1]])
            stage.add(*_simulated(study, number, list_id, loads[fingerprint], seed))
            loads[fingerprint] += 1
        stage.write()
        with locked(study) as study:
            stage.publish(study)
            data_changed(study)
    validate_if_due(study)


def _simulated(
    study: Study, number: int, list_id: int, turn: int, seed: int
) -> tuple[Participation, list[Answer]]:
    loaded, now = loaded_list(study.version, list_id), timezone.now()
    plan = loaded.plan(turn=turn, participation=number)
    participation = Participation(
        version=study.version,
        stimulus_list_id=list_id,
        number=number,
        participant=f"S{number:04}",
        source="simulated",
        turn=turn,
        plan=pack(plan),
        status=Status.COMPLETED,
        finished_at=now,
    )
    person, answers = _Person(f"{study.spec.seed}/{seed}", number), []
    for position, planned in enumerate(plan, 1):
        step = loaded.step(planned)
        if planned.stimulus is not None and isinstance(step, TrialStep | QuestionnaireStep):
            response = person.answer(step)
            answer = Answer(position=position, response=response)
            answer.stimulus_id, answer.judgments = loaded.ids[planned.stimulus], step.judge(response)
            answer.rt_ms, answer.answered_at = person.response_time(), now
            if any(
                (planned.block, each.question) in loaded.script.memory_questions for each in answer.judgments
            ):
                answer.memory_rt_ms = person.memory_time(position)
            answers.append(answer)
    return participation, answers


@cache
def _effect(seed: str, *of: object) -> float:
    """Return a standard normal draw that is the same whenever the arguments are."""
    return random.Random(repr((seed, *of))).gauss()


class _Person:
    def __init__(self, seed: str, number: int) -> None:
        self.seed, self.number, self.rng = seed, number, random.Random(f"{seed}/{number}")
        self.log_time = self.rng.gauss(7.9, 0.25)

    def answer(self, step: TrialStep | QuestionnaireStep) -> Any:
        if isinstance(step, QuestionnaireStep):
            return {question.name: question.simulate(self.rng) for question in step.block.questions}
        if step.accepted and self.rng.random() < PASSES_A_CHECK:
            return self.rng.choice(step.accepted)
        inclination = partial(self._inclination, step.asking.name, step.stimulus)
        return step.asking.task_type.simulate(step.stimulus.cells, inclination)

    def _inclination(self, question: str, stimulus: Stimulus, towards: str) -> float:
        effect = partial(_effect, self.seed, question, towards)
        if stimulus.condition:
            shared = 0.65 * effect(stimulus.condition) + 0.3 * effect("item", stimulus.item)
            shared += 0.2 * effect("stimulus", stimulus.key) + 0.2 * effect(self.number, stimulus.condition)
        else:
            shared = 0.8 * effect("stimulus", stimulus.key)
        return shared + 0.3 * effect(self.number) + self.rng.gauss(0, 0.5)

    def memory_time(self, position: int) -> float:
        return round(
            random.Random(f"{self.seed}/{self.number}/{position}").lognormvariate(self.log_time - 0.5, 0.4), 1
        )

    def response_time(self) -> float:
        return round(self.rng.lognormvariate(self.log_time, 0.4), 1)
