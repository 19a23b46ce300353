"""Having language models take a study."""

from collections.abc import Iterator
from typing import Any, get_args

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path

from analysis.base import Declaration
from analysis.errors import FlorpError
from analysis.formats.text import decode
from analysis.language_models.prompting.endpoints import allowed_models, endpoint_names
from analysis.pydantic_faults import parse
from analysis.sources import PEOPLE
from experiments.admin.pages import show, study_view
from experiments.api.files import export_reply
from experiments.models.model_run import ModelCall
from experiments.models.participation import Status
from experiments.models.study import Study
from experiments.operations.access import Right, reach, rights_of
from experiments.operations.data.exporting import read_filters
from experiments.operations.judgments.filtered_export import KINDS
from experiments.operations.model_respondents.grid import Grid
from experiments.operations.model_respondents.job import KIND, request_answers, require_endpoint_permission
from experiments.operations.model_respondents.listing import export_calls, model_rows
from experiments.operations.model_respondents.request import AskSettings, RequestedRuns, read_condition
from experiments.operations.monitoring.job_list import needs_a_worker, watched_jobs
from experiments.task_types.model_answers.prompted import Prompted

MAX_TRAINING_BYTES = 30_000_000
METHODS = {
    "": "Whichever suits the study and the model",
    "score": "By its probabilities for the words",
    "prompt": "By reading the instructions and replying",
}


def _lines(label: str, help_text: str, *, required: bool = False) -> forms.CharField:
    widget = forms.Textarea({"rows": 2, "spellcheck": "false"})
    return forms.CharField(label=label, help_text=help_text, widget=widget, required=required)


class AskForm(forms.Form):
    models = _lines(
        "Models",
        "One on each line: a name on Hugging Face, such as FacebookAI/roberta-base or openai-community/gpt2, "
        "or the baseline trigram or lstm.",
        required=True,
    )
    method = forms.ChoiceField(label="How they answer", choices=list(METHODS.items()), required=False)
    conditions = _lines(
        "Conditions (optional)",
        "Each model answers in each. Write one on each line, such as context=left,sentence, where a comma "
        "asks for both.",
    )
    where = _lines("Only stimuli with (optional)", "One on each line, such as kind=target.")
    sample = forms.IntegerField(
        label="Only a sample of (optional)",
        min_value=1,
        required=False,
        help_text="So many stimuli, to try it out.",
    )
    training = forms.FileField(
        label="Text for the baselines (optional)",
        required=False,
        help_text=f"Plain text of up to {MAX_TRAINING_BYTES // 10**6} MB, to train trigram and lstm on.",
    )

    def asked(self) -> RequestedRuns:
        typed = self.cleaned_data
        models, conditions, where = (
            [line for line in typed[name].splitlines() if line.strip()]
            for name in ("models", "conditions", "where")
        )
        asked = {
            "models": models,
            "settings": {"method": typed["method"]} if typed["method"] else {},
            "conditions": list(map(read_condition, conditions)),
            "where": read_filters(where),
            "sample": typed["sample"],
        }
        return parse(RequestedRuns, asked)

    def training_text(self) -> str:
        if not (file := self.cleaned_data["training"]):
            return ""
        if file.size > MAX_TRAINING_BYTES:
            raise FlorpError(
                "{name} is over {megabytes} MB. Use a part of it.",
                code="file_too_large",
                name=file.name,
                megabytes=MAX_TRAINING_BYTES // 10**6,
            )
        if "\0" in (text := decode(file.read(), file.name)):
            raise FlorpError("{name} is not plain text. Save it as that.", code="not_text", name=file.name)
        return text


@study_view(Right.READ, "GET", "POST")
def models(request: HttpRequest, study: Study) -> HttpResponse:
    """Show the Models tab. Calls may cost money, so the user must first confirm their number."""
    form, said = AskForm(label_suffix=""), dict[str, Any]()
    if request.method == "POST":
        reach(request.user, Right.EDIT, pk=study.pk)
        form = AskForm(request.POST, request.FILES, label_suffix="")
    if form.is_valid():
        try:
            asked, training = form.asked(), form.training_text()
            require_endpoint_permission(request.user, asked)
            grid = Grid(study, asked, training=training)
            estimate = grid.estimate()
            if estimate.most_calls and request.POST.get("agreed") != estimate.in_words():
                said = {"estimate": estimate, "prompts": grid.first_prompts(), "had_text": bool(training)}
            else:
                request_answers(study, asked, training=training, by=request.user.get_username())
                messages.success(request, " ".join([estimate.in_words(), *estimate.warnings]))
                return redirect("admin:models", study.slug)
        except FlorpError as error:
            said = {"fault": str(error)}
    return show(
        request,
        "running/models",
        "Models",
        study=study,
        tab="models",
        status=400 if form.errors or "fault" in said else 200,
        form=form,
        rows=model_rows(study),
        may_compare=Right.ANALYSE in rights_of(request.user, study)
        and study.participations.filter(status=Status.COMPLETED, source__in=PEOPLE).exists(),
        kinds=KINDS,
        jobs=watched_jobs(study, KIND),
        needs_a_worker=needs_a_worker(study),
        has_calls=ModelCall.objects.filter(run__participation__study=study).exists(),
        endpoints=[
            f"{name}:{model}" for name in endpoint_names() for model in allowed_models(name) or ["MODEL"]
        ],
        known_settings=list(dict.fromkeys(_settings(study))),
        **said,
    )


def _settings(study: Study) -> Iterator[tuple[str, str, str]]:
    """Yield each setting's name, values and help, with the tasks' own settings first."""
    tasks = (each.task_type for block in study.spec.task_blocks for each in block.askings)
    every: list[type[Declaration]] = [task.prompt_settings for task in tasks if isinstance(task, Prompted)]
    every.append(AskSettings)
    for declared in every:
        for name, field in declared.model_fields.items():
            words = [each for each in get_args(field.annotation) if isinstance(each, str)]
            default = "" if field.default is None else str(field.default).lower()
            yield name, ", ".join(words) or default, field.description or ""


@study_view(Right.READ)
def calls(request: HttpRequest, study: Study) -> HttpResponseBase:
    return export_reply(
        export_calls(study, "csv", by=request.user.get_username()), f"{study.slug}-calls", "csv"
    )


urlpatterns = [
    path("studies/<slug:slug>/models/", models, name="models"),
    path("studies/<slug:slug>/models/calls.csv", calls, name="model-calls"),
]
