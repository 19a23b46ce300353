"""The grid: each model in each condition is one respondent."""

import re
from dataclasses import dataclass
from typing import Any

from analysis.errors import suggestion
from analysis.language_models.loading import folder_at
from analysis.language_models.prompting.endpoints import endpoint_for
from analysis.language_models.settings import BASELINES, ScoringSettings
from analysis.pydantic_faults import parse
from experiments.operations.model_respondents.questions import Questions, TaskSettings
from experiments.operations.model_respondents.request import PROMPTING, SCORING, AskSettings, RequestedRuns
from experiments.operations.refusals import Invalid
from experiments.spec.schema.blocks import TaskBlock
from experiments.task_types.model_answers.prompted import Prompted
from experiments.task_types.model_answers.scored import Scored

# Judged by name: calls are counted before a model is fetched, and untuned models have chat templates too.
_TUNED = re.compile(r"(?i)(?<![a-z])(instruct|chat|flan)(?![a-z])|gemma.*-it\b")


@dataclass(frozen=True)
class Respondent:
    model: str
    """The model as the request named it."""
    name: str
    """The same as `model`, except that a folder's path is cut to its last name."""
    is_remote: bool
    settings: AskSettings
    task_settings: TaskSettings

    @property
    def is_prompted(self) -> bool:
        return self.settings.method == "prompt"

    def blocks(self, questions: Questions) -> list[TaskBlock]:
        return questions.able(Prompted if self.is_prompted else Scored)

    def scoring_settings(self) -> ScoringSettings:
        return ScoringSettings(**self.settings.model_dump(include=set(ScoringSettings.model_fields)))

    def stated(self, *, defaults: bool) -> dict[str, Any]:
        """Return the settings that apply to the respondent's method."""
        own = {*PROMPTING, "seed"} if self.is_prompted else set(ScoringSettings.model_fields) - {"revision"}
        stated = self.settings.model_dump(mode="json", include=own, exclude_defaults=not defaults)
        return self.of_tasks(defaults=defaults) | stated

    def of_tasks(self, *, defaults: bool) -> dict[str, Any]:
        dumps = (
            each.model_dump(mode="json", exclude_defaults=not defaults)
            for each in self.task_settings.values()
        )
        return {name: value for dump in dumps for name, value in dump.items()}

    def label(self, stated: dict[str, Any]) -> str:
        """Return the respondent's name in the column `model`."""
        stated = {"method": "prompt"} | stated if self.is_prompted and not self.is_remote else stated
        said = " ".join(
            f"{name}={str(value).lower() if isinstance(value, bool) else value}"
            for name, value in stated.items()
        )
        return f"{self.name} ({said})" if said else self.name


def respondents_of(asked: RequestedRuns, questions: Questions, *, paths: bool) -> list[Respondent]:
    """List the respondents, grouped by model so that each model is loaded once."""
    respondents: dict[str, Respondent] = {}
    conditions = list(asked.cells_of_the_grid())
    is_mixed = any(":" in model or _TUNED.search(model) for model in asked.models)
    for model in asked.models:
        for condition in conditions:
            each = _respondent(model, condition, questions, paths=paths, is_mixed=is_mixed)
            identity = (model, each.settings.method, each.settings.revision, each.stated(defaults=True))
            respondents.setdefault(repr(identity), each)
    return list(respondents.values())


def _respondent(
    model: str, condition: dict[str, Any], questions: Questions, *, paths: bool, is_mixed: bool
) -> Respondent:
    """`is_mixed` means that another model is clearly prompted, so prompt settings imply nothing here."""
    declared = {name: task.prompt_settings for name, task in questions.prompted_tasks().items()}
    of_tasks = [name for each in declared.values() for name in each.model_fields]
    for name in condition:
        if name not in (known := [*AskSettings.model_fields, *of_tasks]):
            raise Invalid("invalid", f"There is no setting '{name:.60}'. {suggestion(name, known)}")

    def parse_own(settings: Any) -> Any:
        return parse(
            settings, {name: value for name, value in condition.items() if name in settings.model_fields}
        )

    settings, folder = parse_own(AskSettings), folder_at(model) if paths and model not in BASELINES else None
    is_remote = not folder and endpoint_for(model) is not None
    name = folder.resolve().name if folder else model
    is_tuned = _TUNED.search(name) and condition.keys().isdisjoint(SCORING)
    is_implied = not is_mixed and not condition.keys().isdisjoint([*PROMPTING, *of_tasks])
    wants_a_prompt = is_remote or is_tuned or is_implied
    method = settings.method or ("score" if questions.able(Scored) and not wants_a_prompt else "prompt")
    _check_method(model, method, questions, is_remote=is_remote)
    if is_remote and settings.revision:
        raise Invalid("invalid", f"An endpoint has no revisions. Name the exact model in place of '{model}'.")
    return Respondent(
        model,
        name,
        is_remote,
        settings.model_copy(update={"method": method}),
        {name: parse_own(each) for name, each in declared.items()} if method == "prompt" else {},
    )


def _check_method(model: str, method: str, questions: Questions, *, is_remote: bool) -> None:
    if method == "score" and is_remote:
        fault = f"An endpoint gives no probabilities for a stimulus, so '{model}' can only be prompted."
    elif method == "prompt" and model in BASELINES:
        fault = f"The {model} baseline cannot be prompted. It scores blanks and sentences."
    elif method == "score" and not questions.able(Scored):
        fault = "This study has no blanks or sentences to score. Prompt an instruction-tuned model instead."
    elif method == "prompt" and not questions.able(Prompted):
        fault = "This study has no task that a model can be prompted with."
    else:
        return
    raise Invalid("invalid", fault)
