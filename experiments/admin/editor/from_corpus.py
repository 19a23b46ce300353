"""Beginning a missing-word study from a corpus."""

from collections.abc import Callable, Iterable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from pydantic import BaseModel

from analysis.errors import FlorpError
from analysis.formats.conllu.sentences import Sentence
from analysis.formats.corpus import parse_corpus
from analysis.formats.tables import unpack
from analysis.prose import capitalised
from analysis.pydantic_faults import InvalidDeclaration, parse
from experiments.admin.editor.next_study import to_draft
from experiments.admin.pages import page_view, posted, show
from experiments.materials.passages.running_text import read_corpus
from experiments.materials.passages.settings import PassageSettings
from experiments.materials.passages.study import Passages
from experiments.materials.sampling import Corpus
from experiments.materials.settings import FEWEST_FOR_TRAINING, MOST_SENTENCES, MaterialsSettings
from experiments.materials.study import EXAMPLE_CORPUS, EXAMPLE_VERBS, Materials
from experiments.models.draft import Draft
from experiments.operations.studies import drafts
from experiments.operations.studies.publishing_as_user import require_author

MAX_BYTES = 30_000_000
"""The limit on all the files together, unpacked. The browser waits while they are read."""


class CorpusForm(forms.Form):
    verbs = forms.CharField(help_text="Their bare forms, such as: think, know, want")
    sentences = forms.IntegerField(
        label="Sentences for each verb",
        min_value=2,
        max_value=MOST_SENTENCES,
        help_text="In each context. The study gets as many lists. To go on to a spatial study, it takes "
        f"{FEWEST_FOR_TRAINING} or more.",
    )
    min_words = forms.IntegerField(label="Fewest words in a sentence", min_value=2)
    max_words = forms.IntegerField(label="Most words in a sentence", min_value=2)
    placeholder = forms.CharField(
        label="Made-up verb", help_text="It stands in the box, with the true verb's ending."
    )
    seed = forms.IntegerField(help_text="Another number draws other sentences.")
    pool = forms.BooleanField(label="Treat all files and contexts as one", required=False)


class PassagesForm(forms.Form):
    competing = forms.CharField(
        label="Competing verbs",
        widget=forms.Textarea({"rows": 3}),
        help_text="A set on each line, such as: come, go. A verb in several sets competes as in the first.",
    )
    passages = forms.IntegerField(label="Most passages for each verb", min_value=1)
    before = forms.IntegerField(label="Sentences before the verb's own", min_value=0)
    after = forms.IntegerField(label="Sentences after it", min_value=0)
    min_words = forms.IntegerField(label="Fewest words in a passage", min_value=2)
    max_words = forms.IntegerField(label="Most words in a passage", min_value=2)
    per_list = forms.IntegerField(label="Most passages for one person", min_value=1)
    seed = forms.IntegerField(help_text="Another number draws other passages.")
    overlap = forms.BooleanField(label="Let a passage show the word that another lacks", required=False)


@page_view("GET", "POST")
def from_corpus(request: HttpRequest) -> HttpResponse:
    def begin(chosen: dict[str, Any]) -> tuple[Draft, Materials]:
        settings = parse(MaterialsSettings, chosen)
        corpora = _example() if "example" in request.POST else _uploaded(request, parse_corpus)
        return drafts.begin_from_corpus(request.user, corpora, settings)

    form = CorpusForm(_typed(request), initial=_defaults(MaterialsSettings), label_suffix="")
    return _page(request, form, begin, "corpus", "From a corpus")


@page_view("GET", "POST")
def from_passages(request: HttpRequest) -> HttpResponse:
    def begin(chosen: dict[str, Any]) -> tuple[Draft, Passages]:
        settings = parse(PassageSettings, chosen)
        return drafts.begin_from_passages(request.user, _uploaded(request, read_corpus), settings)

    form = PassagesForm(posted(request), initial=_defaults(PassageSettings), label_suffix="")
    return _page(request, form, begin, "passages", "Competing verbs")


def _defaults(settings: type[BaseModel]) -> dict[str, Any]:
    return {name: field.default for name, field in settings.model_fields.items() if not field.is_required()}


def _page(
    request: HttpRequest,
    form: forms.Form,
    begin: Callable[[dict[str, Any]], tuple[Draft, Materials | Passages]],
    template: str,
    title: str,
) -> HttpResponse:
    require_author(request.user)
    fault = ""
    if form.is_valid():
        try:
            draft, made = begin(form.cleaned_data)
        except InvalidDeclaration as error:
            for each in error.faults:
                form.add_error(str(each.path[0]) if each.path else None, capitalised(each.message))
        except FlorpError as error:
            fault = str(error)
        else:
            news = f"Made {made.summary}. Read them before you open the study."
            return to_draft(request, draft, news, made.warnings)
    status = 400 if form.is_bound else 200
    return show(
        request, f"editor/{template}", title, status=status, form=form, fault=fault, limit=MAX_BYTES // 10**6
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


def _uploaded(request: HttpRequest, read: Callable[..., Iterable[Sentence]]) -> list[Corpus]:
    if not (files := request.FILES.getlist("file")):
        raise FlorpError("Choose a file first.", code="no_file")
    corpora, size = [], 0
    for file in files:
        name = str(file.name)
        content = unpack(file.read(MAX_BYTES + 1), name, MAX_BYTES)
        if (size := size + len(content)) > MAX_BYTES:
            raise FlorpError(
                "Together the files hold more than {megabytes} MB, which is the limit. Use fewer.",
                code="files_too_large",
                megabytes=MAX_BYTES // 10**6,
            )
        corpora.append(Corpus(name, read(content, name, max_bytes=MAX_BYTES)))
    return corpora


urlpatterns = [
    path("new/corpus/", from_corpus, name="corpus"),
    path("new/passages/", from_passages, name="passages"),
]
