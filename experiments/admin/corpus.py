"""Beginning a missing-word study from a corpus."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from analysis.errors import FlorpError
from analysis.faults import InvalidDeclaration, parse
from analysis.formats.corpus import parse_corpus
from analysis.formats.tables import unpack
from experiments.admin.pages import page_view, show
from experiments.materials.sampling import Corpus
from experiments.materials.settings import MOST_SENTENCES, MaterialsSettings
from experiments.materials.study import EXAMPLE_CORPUS, EXAMPLE_VERBS
from experiments.operations import drafts
from experiments.operations.authoring import require_author

MAX_BYTES = 30_000_000
"""Of all the files together, unpacked, since the browser waits while they are read."""
DEFAULTS = {name: field.default for name, field in MaterialsSettings.model_fields.items() if name != "verbs"}


class CorpusForm(forms.Form):
    verbs = forms.CharField(help_text="Their bare forms, such as: think, know, want")
    sentences = forms.IntegerField(
        label="Sentences for each verb",
        min_value=2,
        max_value=MOST_SENTENCES,
        help_text="In each context. The study gets as many lists.",
    )
    min_words = forms.IntegerField(label="Fewest words in a sentence", min_value=2)
    max_words = forms.IntegerField(label="Most words in a sentence", min_value=2)
    placeholder = forms.CharField(
        label="Made-up verb", help_text="It stands in the box, with the true verb's ending."
    )
    seed = forms.IntegerField(help_text="Another number draws other sentences.")
    pool = forms.BooleanField(label="Treat all files and contexts as one", required=False)


@page_view("GET", "POST")
def from_corpus(request: HttpRequest) -> HttpResponse:
    require_author(request.user)
    form, fault = CorpusForm(_typed(request), initial=DEFAULTS, label_suffix=""), ""
    if form.is_valid():
        try:
            settings = parse(MaterialsSettings, form.cleaned_data)
            corpora = _example() if "example" in request.POST else _uploaded(request.FILES.getlist("file"))
            draft, made = drafts.begin_from_corpus(request.user, corpora, settings)
        except InvalidDeclaration as error:
            for each in error.faults:
                form.add_error(
                    str(each.path[0]) if each.path else None, each.message[0].upper() + each.message[1:]
                )
        except FlorpError as error:
            fault = str(error)
        else:
            messages.success(request, f"Made {made.summary}. Read them before you open the study.")
            for warning in made.warnings:
                messages.warning(request, warning)
            return redirect("admin:draft", draft.pk)
    status = 400 if form.is_bound else 200
    return show(
        request, "corpus", "From a corpus", status=status, form=form, fault=fault, limit=MAX_BYTES // 10**6
    )


def _typed(request: HttpRequest) -> dict[str, Any] | None:
    if request.method != "POST":
        return None
    typed = request.POST.dict()
    if "example" in typed and not request.POST.get("verbs", "").strip():
        typed["verbs"] = ", ".join(EXAMPLE_VERBS)
    return typed


def _example() -> list[Corpus]:
    return [Corpus(EXAMPLE_CORPUS.name, parse_corpus(EXAMPLE_CORPUS.read_bytes(), EXAMPLE_CORPUS.name))]


def _uploaded(files: list[UploadedFile]) -> list[Corpus]:
    if not files:
        raise FlorpError("Choose a file first.")
    corpora, size = [], 0
    for file in files:
        name = str(file.name)
        content = unpack(file.read(MAX_BYTES + 1), name, MAX_BYTES)
        if (size := size + len(content)) > MAX_BYTES:
            raise FlorpError(
                f"Together the files hold more than {MAX_BYTES // 10**6} MB, which is the limit. Use fewer."
            )
        corpora.append(Corpus(name, parse_corpus(content, name, max_bytes=MAX_BYTES)))
    return corpora


urlpatterns = [path("new/corpus/", from_corpus, name="corpus")]
