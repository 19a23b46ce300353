"""Exporting a study as a Psych-DS data set, to be made public: its judgments, files and codebook."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from tempfile import TemporaryFile
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from django.utils import timezone

from analysis.formats.writers import FORMATS, Column
from analysis.sources import PEOPLE
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.judgments.default_sources import default_sources
from experiments.operations.judgments.table import JudgmentsTable, Row
from experiments.operations.judgments.typed_answers import typed_in
from experiments.operations.media_store import media_of, require_stored
from experiments.operations.reporting.design import DesignInWords
from experiments.operations.study_lock_and_log import log_change
from experiments.operations.validation.verdicts import validate_if_due
from experiments.operations.version_content import script_of
from experiments.spec.files.folder import STUDY_FILE
from experiments.spec.files.media import MediaFile, has_media_ending
from experiments.spec.files.rewriting import read_definition, write_definition
from experiments.spec.schema.blocks import QuestionnaireBlock
from experiments.spec.schema.columns import scales_of

Files = Iterator[tuple[str, Iterable[bytes]]]
WORD = re.compile(r"[A-Za-z0-9]{4,}(?:[-_.@][A-Za-z0-9]+)*")
WORD_PIECE = re.compile(r"[A-Za-z0-9]{4,}")
PROLIFIC_ID = re.compile(r"[0-9a-f]{24,}", re.IGNORECASE)
SHORTEST_IMPORTED_ID = 12
LEMMA = "response_lemma"
"""This column holds a coder's verb, not a participant's own words."""
TYPED_TEXT_LEFT_OUT = """\
- What people typed is left out, so those cells are empty: answers in text boxes, annotators' notes, and the
  researchers' reasons for excluding someone.
"""
README = """# {title}

{description}

- `data/` has one row for each judgment. Rows of people who did not finish or were excluded are kept, and
  flagged in `status` and `excluded`.
- `documentation/codebook.csv` says what each column holds.
- `materials/` has the study's files, without its recruitment settings. A folder with an earlier number
  has what people saw under that `version`, except for pictures, audio and video that are still the same.
{typed}
Exported from Florp {florp} on {day}.
"""


def psych_ds_files(
    study: Study, sources: Collection[str] = (), by: str = "", *, typed_text: bool = False
) -> Files:
    """Yield the files. Typed text can identify people, so it is left out unless `typed_text` is set."""
    validate_if_due(study)
    sources = tuple(sources) or default_sources(study)
    table = JudgmentsTable(study, sources)
    # Psych-DS treats a column called `row_id` as a key.
    columns = [replace(each, name="item_row_id") if each.name == "row_id" else each for each in table.columns]
    description = " ".join(DesignInWords(study).sentences(past=True))
    if study.participations.filter(source="simulated").exists() and "simulated" in sources:
        description = f"Rows whose source is 'simulated' come from no person. {description}"
    log_change(study, f"Exported a Psych-DS data set{', with typed text' if typed_text else ''}.", by)
    meanings = [(each.name, each.type, each.meaning or "From the study's items or task.") for each in columns]
    facts = {"title": study.title, "description": description, "florp": version("florp")}
    facts["typed"] = "" if typed_text else TYPED_TEXT_LEFT_OUT
    yield "README.md", [README.format(**facts, day=timezone.now().date()).encode()]
    yield "dataset_description.json", [_description(study, description, meanings)]
    codebook = [Column(name, "text", typed=True) for name in ("column", "type", "meaning")]
    yield "documentation/codebook.csv", FORMATS["csv"].write(codebook, [meanings])
    anonymous = _anonymiser(study, columns)
    batches = table.batches() if typed_text else _without_typed_text(study, columns, table.batches())
    rows = ([anonymous(row) for row in batch] for batch in batches)
    name = re.sub(r"[^A-Za-z0-9]", "", study.slug) or "florp"
    yield f"data/study-{name}_data.csv", FORMATS["csv"].write(columns, rows)
    yield from _study_files(study)


def _description(study: Study, description: str, meanings: Sequence[tuple[str, str, str]]) -> bytes:
    facts = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": study.title,
        "description": description,
        "inLanguage": study.language,
        "variableMeasured": [
            {"@type": "PropertyValue", "name": name, "description": meaning} for name, _, meaning in meanings
        ],
    }
    return json.dumps(facts, indent=2, ensure_ascii=False).encode()


def _without_typed_text(
    study: Study, columns: list[Column], batches: Iterable[Iterable[Row]]
) -> Iterator[list[Row]]:
    at = {each.name: place for place, each in enumerate(columns)}
    typed = [place for name, place in at.items() if columns[place].typed and name not in ("response", LEMMA)]
    text_boxes = typed_in(study) | {
        (block.name, question.name)
        for each in study.versions.defer("frozen")
        for block in script_of(each).blocks
        if isinstance(block, QuestionnaireBlock)
        for question in block.questions
        if question.is_typed
    }
    text_boxes |= {
        (block.name, name)
        for each in study.versions.defer("frozen")
        for block in script_of(each).task_blocks
        if not block.task_type.annotates
        for name, scale in scales_of(block).items()
        if scale.is_words
    }
    by_hand = set(study.participations.filter(decision__excluded=True).values_list("number", flat=True))

    def emptied(row: Row) -> Row:
        cells = list(row)
        if row[at["source"]] in PEOPLE:
            for place in typed:
                cells[place] = None
            if (row[at["block"]], row[at["question"]] or "") in text_boxes:
                cells[at["response"]] = None
        if row[at["participation"]] in by_hand:
            cells[at["exclusion_reason"]] = "researcher"
        return tuple(cells)

    return (list(map(emptied, batch)) for batch in batches)


def _anonymiser(study: Study, columns: list[Column]) -> Callable[[Row], Row]:
    """Return a function that hides the names of imported people and annotators, and ids typed as answers."""
    renamed: dict[tuple[str, str], str] = {}
    for source, name, number, annotator in study.participations.order_by("-number").values_list(
        "source", "participant", "number", "annotator"
    ):
        if source == "imported" or annotator:
            renamed[source, name] = f"{'A' if annotator else 'I'}{number:04}"
    recruits = Recruit.objects.filter(participation__study=study).values_list("person_id", "submission_id")
    ids = {each.lower() for pair in recruits for each in pair}
    outside = [*(name for _, name in renamed), *study.participations.values_list("imported_name", flat=True)]
    ids |= {name.lower() for name in outside if len(name) >= SHORTEST_IMPORTED_ID}
    names = [each.name for each in columns]
    who, source_at, *texts = map(names.index, ("participant", "source", "exclusion_reason"))
    texts += [place for place, each in enumerate(columns) if each.typed]

    def hide(word: re.Match[str]) -> str:
        # An id may be part of a longer word, as in the email address that Prolific gives each person.
        folded = word[0].lower()
        is_id = not ids.isdisjoint([folded, *WORD_PIECE.findall(folded)]) or PROLIFIC_ID.search(folded)
        return "[id]" if is_id else word[0]

    def anonymous(row: Row) -> Row:
        cells = list(row)
        cells[who] = renamed.get((row[source_at], row[who]), row[who])
        for place in texts:
            cells[place] = cells[place] and WORD.sub(hide, cells[place])
        return tuple(cells)

    return anonymous


def _study_files(study: Study) -> Files:
    """Yield the study's files without the recruitment settings, which hold completion codes and tokens."""
    latest = dict(study.version.media.values_list("path", "medium"))
    for each in study.versions.defer("frozen").order_by("-number"):
        is_latest = each.pk == study.version.pk
        folder = "materials" if is_latest else f"materials/version-{each.number}"
        for file in each.files.order_by("path").iterator(1):
            content = bytes(file.content)
            if file.path == STUDY_FILE:
                content = write_definition(_without_recruitment(content))
            yield f"{folder}/{file.path}", [content]
        require_stored(media := media_of(each))
        for path in sorted(media.keys() - set(each.files.values_list("path", flat=True))):
            if is_latest or latest.get(path) != media[path].medium.digest:
                yield f"{folder}/{path}", _pieces(media[path])


def _pieces(file: MediaFile) -> Iterator[bytes]:
    with file.open() as source:
        yield from iter(lambda: source.read(2**20), b"")


def _without_recruitment(content: bytes) -> dict[str, object]:
    return {key: value for key, value in read_definition(content).items() if key != "recruitment"}


def zipped(files: Files, folder: str) -> Iterator[bytes]:
    """Write the whole zip before returning any of it, so that a fault raises and leaves no half file."""
    spool = TemporaryFile()  # noqa: SIM115
    with ZipFile(spool, "w", ZIP_DEFLATED) as archive:
        for name, pieces in files:
            archive.compression = ZIP_STORED if has_media_ending(name) else ZIP_DEFLATED
            with archive.open(f"{folder}/{name}", "w", force_zip64=True) as file:
                file.writelines(pieces)

    def read() -> Iterator[bytes]:
        with spool:
            spool.seek(0)
            yield from iter(lambda: spool.read(2**20), b"")

    return read()
