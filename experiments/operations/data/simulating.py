"""Plausible answers from simulated participants, for trying a study out before anyone is paid."""

import math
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
from experiments.spec.build.filling import FilledQuestion, FilledScreen
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.questionnaire import FormField
from experiments.spec.steps.kinds import NO_RESPONSE, TrialStep
from experiments.spec.steps.measures import ScreenReport
from experiments.spec.steps.stored_plan import pack
from experiments.task_types.base import CHANCE, OWN_PACE
from experiments.task_types.memory_questions import MEMORY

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
            participation, answers = _simulated(study, number, list_id, loads[fingerprint], seed)
            if not done:
                # Only now is it known how many rows an answer gives.
                require_room(study, participants * sum(len(each.judgments) for each in answers))
            stage.add(participation, answers)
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
        if planned.stimulus is not None and isinstance(step, TrialStep):
            answer = person.answer(step, position)
            answer.stimulus_id, answer.answered_at = loaded.ids[planned.stimulus], now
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

    def answer(self, step: TrialStep, position: int) -> Answer:
        responses = {asked.asking.name: self._response(step, asked) for asked in step.questions}
        time = self._time(self.rng, self.log_time)
        rng = random.Random(f"{self.seed}/{self.number}/{position}")
        reports = [self._report(step, screen, rng) for screen in step.screens]
        for screen, report in zip(step.screens, reports, strict=True):
            for asked in screen.questions:
                if asked.asking.name not in report.times:
                    del responses[asked.asking.name]
        response = next(iter(responses.values()), NO_RESPONSE) if step.is_single else responses
        if step.is_single and (step.screens[0].screen.keys or step.screens[0].screen.timeout):
            time = next(iter(reports[0].times.values()), time)
        judgments = step.judge(response, reports)
        return Answer(position=position, response=response, judgments=judgments, rt_ms=time, times_shown=1)

    def _response(self, step: TrialStep, asked: FilledQuestion) -> Any:
        if isinstance(asked.task, FormField):
            return asked.task.question.simulate(self.rng)
        if asked.accept and (step.is_questionnaire or self.rng.random() < PASSES_A_CHECK):
            return asked.accepted.example(self.rng)
        question = asked.asking.name or step.stimulus.block
        return asked.task.simulate(asked.cells, partial(self._inclination, question, step.stimulus))

    def _report(self, step: TrialStep, screen: FilledScreen, rng: random.Random) -> ScreenReport:
        memory_time, deadline = self._time(rng, self.log_time - 0.5), screen.time("timeout") or math.inf
        # People hurry for a deadline or with a finger on each key, and some stimuli take longer.
        usual = min(self.log_time - (1.3 if screen.screen.keys else 0), math.log(deadline) - 0.9)
        usual += 0.1 * _effect(self.seed, "time", step.stimulus.condition)
        usual += 0.05 * _effect(self.seed, "time", step.stimulus.item)
        goes_on_by_itself = screen.screen.is_timed or screen.is_played
        names = [each.asking.name for each in screen.questions] or ([] if goes_on_by_itself else [""])
        times = dict(zip(names, sorted(self._time(rng, usual) for _ in names), strict=True))
        has_memory = any(MEMORY in each.task.questions() for each in screen.questions)
        recalled = {MEMORY: memory_time} if has_memory else {}
        return ScreenReport(
            times={name: time for name, time in times.items() if time < deadline} | recalled,
            shown_ms=next(filter(None, map(screen.time, ("fixation", "pause", "duration"))), None),
            timed_out=any(time >= deadline for time in times.values()),
            plays=1 if screen.is_played else None,
        )

    def _time(self, rng: random.Random, log_median: float) -> float:
        return round(rng.lognormvariate(log_median, 0.4), 1)

    def _inclination(self, question: str, stimulus: Stimulus, towards: str) -> float:
        if towards in (OWN_PACE, CHANCE):
            return self.rng.gauss() if towards == CHANCE else _effect(self.seed, towards, self.number)
        effect = partial(_effect, self.seed, question, towards)
        if stimulus.condition:
            shared = 0.65 * effect(stimulus.condition) + 0.3 * effect("item", stimulus.item)
            shared += 0.2 * effect("stimulus", stimulus.key) + 0.2 * effect(self.number, stimulus.condition)
        else:
            shared = 0.8 * effect("stimulus", stimulus.key)
        return shared + 0.3 * effect(self.number) + self.rng.gauss(0, 0.5)
