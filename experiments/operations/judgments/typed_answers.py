"""A study's distinct typed answers, counted from the stored answers."""

import json
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import islice

from django.db.models import Count, Max, QuerySet, TextField
from django.db.models.functions import Cast

from analysis.coding.codes import Code, distinct_form
from analysis.coding.tally import Tally
from analysis.design import Blank
from analysis.sources import PEOPLE, SOURCES
from experiments.models.participation import Answer, Status
from experiments.models.study import Study
from experiments.models.version import Stimulus
from experiments.operations.version_content import script_of
from experiments.spec.build.blanks import blanks_of, typed_questions
from experiments.task_types.base import Judgment

ROWS_AT_ONCE = 5000


def typed_in(study: Study) -> set[tuple[str, str]]:
    """Return the block and name of each question, in any version, whose responses are typed words."""
    scripts = map(script_of, study.versions.defer("frozen"))
    return {
        (block.name, name)
        for each in scripts
        for block in each.task_blocks
        for name in typed_questions(block)
    }


def sources_to_code(study: Study) -> tuple[str, ...]:
    """Return every source, but leave out simulated answers once a person has finished."""
    has_people = study.participations.filter(status=Status.COMPLETED, source__in=PEOPLE).exists()
    return tuple(source for source in SOURCES if source != "simulated" or not has_people)


def tally_of(study: Study, sources: Collection[str] = ()) -> Tally:
    """Count the typed answers. Excluded and unfinished people count, as they do in an export."""
    sources = tuple(sorted(sources or sources_to_code(study)))
    stamp = _answers(study, sources).aggregate(count=Count("pk"), last=Max("pk"))
    return _tally(study, study.created_at, sources, stamp["count"], stamp["last"], withdrawals(study))


def withdrawals(study: Study) -> int:
    return study.participations.filter(withdrawn_at__isnull=False).count()


def _answers(study: Study, sources: Collection[str]) -> QuerySet[Answer]:
    return Answer.objects.filter(participation__study=study, participation__source__in=sources)


# The unused arguments are the cache key. Answers never change, so they cover all that can alter a tally.
@lru_cache(maxsize=4)
def _tally(study: Study, created_at: datetime, sources: tuple[str, ...], *stamp: int | None) -> Tally:
    return Tally(given_in(study, _answers(study, sources)))


def given_in(study: Study, answers: QuerySet[Answer]) -> Iterator[tuple[str, Blank, int]]:
    """Yield each text as it was typed, with its blank and the number of times."""
    scripts = {version.pk: script_of(version) for version in study.versions.defer("frozen")}
    typed = answers.filter(stimulus__block__in={block for block, _ in typed_in(study)})
    alike = typed.annotate(text=Cast("judgments", TextField())).values_list("stimulus", "text")
    rows, blanks = iter(alike.annotate(times=Count("pk"))), dict[int, dict[str, Blank]]()
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        for row in Stimulus.objects.filter(pk__in={pk for pk, *_ in batch if pk not in blanks}):
            # A version may have been loaded since the scripts were read.
            script = scripts.get(row.version_id) or script_of(row.version)
            blanks[row.pk] = blanks_of(script, row.as_designed())
        for stimulus, text, times in batch:
            for judgment in (Judgment(*fields) for fields in json.loads(text)):
                if blank := blanks[stimulus].get(judgment.question):
                    yield judgment.response, blank, times


def codes_of(study: Study) -> dict[str, Code]:
    fields = study.codings.values_list("answer", "corrected", "lemma", "nonword", "nonverb")
    return {answer: Code(*code) for answer, *code in fields}  # type: ignore[arg-type]


def uncoded_answers(study: Study, sources: Collection[str] = ()) -> list[str]:
    """Return the answers without a coding, commonest first."""
    coded = set(study.codings.values_list("answer", flat=True))
    return [answer for answer in tally_of(study, sources).counts if answer not in coded]


def count_uncoded(study: Study, sources: Collection[str] = ()) -> int:
    return len(uncoded_answers(study, sources))


def erase_unused_codings(study: Study) -> None:
    """Delete the codings of texts that no answer has any more. They are the last copy of erased answers."""
    if stored := dict(study.codings.values_list("pk", "answer")):
        left = {distinct_form(text) for text, *_ in given_in(study, _answers(study, SOURCES))}
        unused = [pk for pk, answer in stored.items() if answer not in left]
        for first in range(0, len(unused), ROWS_AT_ONCE):
            study.codings.filter(pk__in=unused[first : first + ROWS_AT_ONCE]).delete()
    _tally.cache_clear()
