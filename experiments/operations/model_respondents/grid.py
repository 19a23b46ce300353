"""Estimating and running a grid of models and conditions."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, groupby

from django.conf import settings
from pydantic import BaseModel

from analysis.base import Progress, ignore_progress
from analysis.costs import Expect, allow_any, steady
from analysis.language_models.loading import ModelFiles, find_model
from analysis.language_models.prompting.chat import Chat, Prompt
from analysis.language_models.prompting.endpoints import endpoint_for
from analysis.language_models.settings import BASELINES
from analysis.pretrained_models import own_model, require_models
from analysis.prose import counted, listed
from experiments.models.study import Study
from experiments.operations.model_respondents.outcomes import Outcomes, outcomes_of
from experiments.operations.model_respondents.prompting import conversation, count_calls, prompt_stimuli
from experiments.operations.model_respondents.questions import Questions
from experiments.operations.model_respondents.request import RequestedRuns
from experiments.operations.model_respondents.respondents import Respondent, respondents_of
from experiments.operations.model_respondents.runs import Run
from experiments.operations.model_respondents.scoring import score_stimuli
from experiments.operations.refusals import Invalid
from experiments.operations.size_limit import require_room
from experiments.spec.steps.as_text import skipped_screens
from experiments.task_types.model_answers.prompted import Prompted
from experiments.task_types.model_answers.scored import Scored

MOST_ANSWERS = 2_000_000


class Estimate(BaseModel):
    respondents: list[str]
    """Each model in each condition."""
    stimuli: int
    scorings: int
    """The most stimuli that are still to be scored, over all respondents."""
    fewest_calls: int
    """The prompts that are still to be answered, without any retries."""
    most_calls: int
    """This exceeds `fewest_calls` where replies decide what is asked next."""
    warnings: list[str]

    def in_words(self) -> str:
        calls = counted(self.most_calls, "call")
        calls = calls if self.fewest_calls == self.most_calls else f"{self.fewest_calls:,} to {calls}"
        work = [f"make {calls}"] if self.most_calls else []
        if self.scorings:
            work.append(f"score up to {counted(self.scorings, 'stimulus', 'stimuli')}")
        size = (
            f"{counted(len(self.respondents), 'respondent')}, {counted(self.stimuli, 'stimulus', 'stimuli')}"
        )
        return f"{size}. This will {listed(work)}." if work else f"{size}. Nothing is left to ask."

    def for_the_log(self) -> str:
        return f"Asked {listed(self.respondents):.500} about {counted(self.stimuli, 'stimulus', 'stimuli')}."


class Grid:
    def __init__(
        self, study: Study, asked: RequestedRuns, *, training: str = "", paths: bool = False
    ) -> None:
        """Check the request without loading a model. `paths` lets the command line name any folder."""
        self.questions, self._training, self._paths = Questions(study.version), training, paths
        if not self.questions.stimuli:
            raise Invalid("invalid", "This study has no trials for a model to answer.")
        self.respondents = respondents_of(asked, self.questions, paths=paths)
        self._named = dict.fromkeys(chain(asked.settings, *asked.conditions))
        self.stimuli = self.questions.choose(asked.where, asked.sample)
        if len(self.respondents) * len(self.stimuli) > MOST_ANSWERS:
            raise Invalid("too_many", f"That makes over {MOST_ANSWERS:,} answers. Ask for fewer at a time.")
        require_room(study, len(self.respondents) * len(self.stimuli))
        baselines = [name for name in asked.models if name in BASELINES]
        if baselines and not training.strip():
            raise Invalid("invalid", f"The {baselines[0]} baseline needs a text to be trained on. Give one.")
        if training and not baselines:
            raise Invalid("invalid", f"Only the baselines {listed(BASELINES)} are trained on a text.")
        for each in self._pretrained() if not paths else ():
            own_model(each.model)
        self._files: dict[tuple[str, str | None], ModelFiles] = {}

    def _pretrained(self) -> Iterator[Respondent]:
        return (each for each in self.respondents if not each.is_remote and each.model not in BASELINES)

    def find_models(self) -> None:
        """Fetch every model first, so that a typo in the last name does not show only hours later."""
        for each in self._pretrained():
            if (key := _source(each)) not in self._files:
                self._files[key] = find_model(*key, paths=self._paths)

    def estimate(self) -> Estimate:
        scorings = fewest = most = 0
        counts: dict[tuple[str, int], tuple[int, int]] = {}
        labels = []
        for each in self.respondents:
            files = self._files.get(_source(each))
            # A baseline's revision is known only after training, so assume that it is a new one.
            unknown = "" if each.model in BASELINES else None
            run = Run(self.questions, each, files.revision if files else unknown)
            labels.append(each.label(each.stated(defaults=False)))
            pending = run.pending(self.stimuli)
            if not each.is_prompted:
                scorings += len(pending)
                continue
            made, condition = run.unfinished_calls(), repr(each.task_settings)
            for number in pending:
                if (condition, number) not in counts:
                    counts[condition, number] = count_calls(self.questions, each, number)
                low, high = (max(0, n - len(made.get(number, ()))) for n in counts[condition, number])
                fewest, most = fewest + low, most + high
        return Estimate(
            respondents=labels,
            stimuli=len(self.stimuli),
            scorings=scorings,
            fewest_calls=fewest,
            most_calls=most,
            warnings=list(dict.fromkeys([*self._skipped_blocks(), *self._unused_settings()])),
        )

    def _skipped_blocks(self) -> Iterator[str]:
        chosen = dict.fromkeys(self.questions.stimuli[each].block for each in self.stimuli)
        for each in self.respondents:
            able = [block.name for block in each.blocks(self.questions)]
            how = "prompted" if each.is_prompted else "scored"
            for name in chosen:
                block, ability = self.questions.blocks[name], Prompted if each.is_prompted else Scored
                why = "; ".join(skipped_screens(block, ability))
                if name not in able:
                    detail = f": {why}" if len(block.screens) > 1 or block.screens[0].show else ""
                    yield f"The block '{name}' cannot be {how}, and is passed over{detail}."
                elif why:
                    yield f"A model that is {how} skips part of the block '{name}': {why}."

    def _unused_settings(self) -> Iterator[str]:
        used = {"method", "revision"}.union(*(each.stated(defaults=True) for each in self.respondents))
        how = "prompted" if self.respondents[0].is_prompted else "scored"
        for name in self._named:
            if name not in used:
                yield f"The setting '{name}' does nothing for a model that is {how}."

    def first_prompts(self) -> list[Prompt]:
        """Return the first prompt of each condition, without duplicates."""
        prompts = []
        for each in (each for each in self.respondents if each.is_prompted):
            able = {block.name for block in each.blocks(self.questions)}
            numbers = (number for number in self.stimuli if self.questions.stimuli[number].block in able)
            firsts = (next(conversation(self.questions, each, number), None) for number in numbers)
            prompts.append(next(filter(None, firsts), None))
        return list(dict.fromkeys(filter(None, prompts)))

    def run(self, progress: Progress = ignore_progress, expect: Expect = allow_any) -> Iterator[Outcomes]:
        """Ask whatever has no answer yet, and yield each respondent's outcomes as it finishes."""
        progress(0, "Fetching the models")
        self.find_models()
        for files in self._files.values():
            expect(files.least_cost())
        # Conditions that differ only in settings that this model ignores are one respondent.
        given = set[str]()
        for outcomes in self._run_each_model(progress, expect):
            if outcomes.label not in given:
                given.add(outcomes.label)
                yield outcomes

    def _run_each_model(self, progress: Progress, expect: Expect) -> Iterator[Outcomes]:
        places = groupby(enumerate(self.respondents), lambda each: (_source(each[1]), each[1].is_prompted))
        for (_, is_prompted), alike in places:
            turns = [(each, partial(self._report, progress, place)) for place, each in alike]
            yield from self._prompt(turns) if is_prompted else (self._score(*turn, expect) for turn in turns)

    def _report(self, progress: Progress, place: int, fraction: float, message: str) -> None:
        count = len(self.respondents)
        which = f" ({place + 1} of {count})" if count > 1 else ""
        progress((place + fraction) / count, f"{self.respondents[place].name}{which}: {message}")

    def _score(self, respondent: Respondent, progress: Progress, expect: Expect) -> Outcomes:
        from analysis.language_models.scorers import Training, load_scorer

        progress(0, "loading")
        store = settings.FLORP_HOME / "baselines"
        scorer = load_scorer(
            respondent.model,
            respondent.scoring_settings(),
            training=Training(self._training, store) if respondent.model in BASELINES else None,
            paths=self._paths,
            progress=steady(progress, expect),
        )
        run = Run(self.questions, respondent, scorer.revision, scorer.facts)
        warnings = score_stimuli(run, scorer, run.pending(self.stimuli), progress)
        run.finish()
        return outcomes_of(run, self.stimuli, warnings)

    def _prompt(self, turns: Sequence[tuple[Respondent, Progress]]) -> Iterator[Outcomes]:
        first = turns[0][0]
        files = self._files.get(_source(first))
        with closing(_chat(first, files)) as chat:
            for respondent, progress in turns:
                run = Run(self.questions, respondent, files.revision if files else "")
                prompt_stimuli(run, chat, run.pending(self.stimuli), progress)
                run.finish()
                yield outcomes_of(run, self.stimuli, chat.warnings)


def _source(respondent: Respondent) -> tuple[str, str | None]:
    return respondent.model, respondent.settings.revision


def _chat(respondent: Respondent, files: ModelFiles | None) -> Chat:
    if files:
        require_models(f"The model '{files.name}'")
        from analysis.language_models.prompting.local import LocalChat

        return LocalChat(files)
    from analysis.language_models.prompting.remote import RemoteChat

    found = endpoint_for(respondent.model)
    assert found
    return RemoteChat(*found)
