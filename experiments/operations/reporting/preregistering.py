"""Exporting a study's commitments, and listing what has changed since."""

from __future__ import annotations

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from analysis.prose import counted
from experiments.models.participation import Status
from experiments.models.preregistration import Preregistration
from experiments.models.study import Event, State, Study
from experiments.operations.places.assigning_lists import Places
from experiments.operations.refusals import Refusal
from experiments.operations.reporting.commitments import (
    SETTINGS,
    Commitments,
    Difference,
    commitments_of,
    differences,
)
from experiments.operations.reporting.identifiers import id_hider
from experiments.operations.reporting.sample import PLATFORMS, decision_reasons
from experiments.operations.study_lock_and_log import locked, log_change

NOT_PEOPLE = ("simulated", "model")
LOGGED_KEYS = SETTINGS | {"validation": "The set of exclusion rules", "analyses": "The set of analyses"}


def preregistrations_of(study: Study) -> QuerySet[Preregistration]:
    return study.preregistrations.defer("plan", "document").order_by("pk")


def binding_preregistration(study: Study) -> Preregistration | None:
    """Return the last export before any data, or else the first, so exporting again hides no change."""
    return preregistrations_of(study).filter(begun=0).last() or preregistrations_of(study).first()


def count_begun(study: Study) -> int:
    """Count by the numbers given out, so that people who have since been erased still count."""
    return study.participations_made - study.participations.filter(source__in=NOT_PEOPLE).count()


def preregister(study: Study, by: str = "") -> Preregistration:
    """Export a preregistration. If nothing has changed, return the last one."""
    study = Study.objects.get(pk=study.pk)
    commitments, begun, now = commitments_of(study), count_begun(study), timezone.now()
    latest = preregistrations_of(study).last()
    if latest and (latest.fingerprint, latest.begun) == (commitments.fingerprint, begun):
        return latest
    document = draw_up(study, commitments)
    with locked(study) as current:
        if (current.definition, current.version.pk) != (study.definition, study.version.pk):
            raise Refusal("changed", "The study was edited just now. Look it over, and export again.")
        late = f", after {counted(begun, 'participation')} had begun" if begun else ""
        log_change(study, f"Exported a preregistration{late}.", by)
        return study.preregistrations.create(
            at=now,
            by=by,
            begun=begun,
            plan=commitments.model_dump(mode="json"),
            fingerprint=commitments.fingerprint,
            document=document,
        )


def draw_up(study: Study, commitments: Commitments) -> str:
    context = contents(study) | {
        "at": timezone.now(),
        "florp": version("florp"),
        "fingerprint": commitments.fingerprint,
        "earlier": list(preregistrations_of(study)),
    }
    return render_to_string("documents/preregistration.html", context)


def contents(study: Study) -> dict[str, Any]:
    """Return the template context of a preregistration exported now."""
    from experiments.operations.reporting.design import DesignInWords
    from experiments.operations.reporting.intentions import analyses_in_words, rules_in_words

    spec, words = study.spec, DesignInWords(study)
    finished = study.participations.filter(status=Status.COMPLETED).exclude(source__in=NOT_PEOPLE)
    return {
        "study": study,
        "begun": count_begun(study),
        "finished": finished.count(),
        "models_asked": study.participations.filter(source="model").count(),
        "was_opened": study.state != State.DRAFT,
        "design": words,
        "design_text": " ".join(words.sentences(past=False)),
        "sample_text": " ".join(_sample_size(study)),
        "rules": rules_in_words(spec, words.design),
        "analyses": analyses_in_words(spec, words.design),
    }


def _sample_size(study: Study) -> Iterator[str]:
    places, recruitment = Places(study), study.spec.recruitment
    lists, each = len(places.lists), getattr(recruitment, "lists_per_person", 1)
    noun = "usable participant" if each == 1 else "usable participation"
    spread = f", {places.quota:,} on each of {lists:,} lists," if lists > 1 else ""
    platform = PLATFORMS.get(recruitment.platform, recruitment.platform)
    yield f"We will collect {counted(places.quota * lists, noun)}{spread} through {platform}."
    if each > 1:
        yield f"One person may take up to {each:,} lists, no two of which share an item."
    if earlier := getattr(recruitment, "exclude_studies", ()):
        yield f"People who took part in {' or '.join(earlier)} are turned away."
    yield "Whoever drops out or is excluded is replaced on the same list."
    limit = f"{places.limit:,} have finished, usable or not"
    yield f"Collection stops when every list has its quota, or once {limit}."
    if not any(rule.rule == "first_per_list" for rule in study.spec.validation):
        yield "Someone who returns after being replaced may finish and is kept, so a list can pass its quota."


def changes_since(registered: Preregistration) -> list[Difference]:
    study = Study.objects.get(pk=registered.study_id)
    old, new = Commitments.model_validate(registered.plan), commitments_of(study)
    found = list(differences(old, new, decision_reasons(study)))
    log = study.changes.filter(at__gt=registered.at)
    before, after = (
        each.settings | {"validation": each.rules, "analyses": each.analyses} for each in (old, new)
    )
    for key, label in LOGGED_KEYS.items():
        if before[key] == after[key] and log.filter(event=Event.SETTING_CHANGED, key=key).count() > 1:
            found.append(Difference("Settings", f"{label} was changed, and later changed back."))
    taken = study.participations.filter(started_at__gt=registered.at, source="human").values("version")
    if (versions := taken.distinct().count()) > 1:
        found.append(Difference("Design", f"Participants took {versions} different versions of the study."))
    if looks := log.filter(event=Event.EARLY_LOOK).count():
        times = "once" if looks == 1 else f"{looks} times"
        found.append(
            Difference("Analyses", f"A test was asked for {times} before the study was full or closed.")
        )
    if deleted := log.filter(event=Event.DELETED_LOOK).count():
        results = counted(deleted, "unplanned analysis was", "unplanned analyses were")
        found.append(Difference("Analyses", f"{results} run on the data, and then deleted."))
    hide = id_hider(study)
    return [Difference(subject, hide(text)) for subject, text in found]
