"""Which stimuli of a study's versions count as one, so that their judgments pool."""

from collections.abc import Iterator
from itertools import pairwise

from django.db.models import Q

from experiments.models.study import Study
from experiments.models.version import Version
from experiments.operations.version_content import script_of
from experiments.spec.build.design import Design
from experiments.spec.build.fingerprints import Comparison
from experiments.spec.build.script import Script
from experiments.spec.build.stimuli import Stimulus


def _taken_versions(study: Study) -> list[Version]:
    """Return the current version and those that anyone took, newest first."""
    versions = study.versions.filter(Q(participations__isnull=False) | Q(pk=study.version.pk))
    return list(study.versions.filter(pk__in=versions.values("pk")).defer("frozen").order_by("-number"))


def _stimuli(version: Version) -> dict[str, tuple[str, Stimulus]]:
    """Return each stimulus's fingerprint and the stimulus, by key."""
    return {
        row.key: (row.fingerprint, Stimulus(row.key, row.block, row.kind, row.item, row.condition, row.cells))
        for row in version.stimuli.order_by("number")
    }


def inherited_fingerprints(study: Study, design: Design, *, correction: bool) -> dict[str, str]:
    """Return by key the stored fingerprint of each stimulus that an earlier version showed and asked alike.

    With `correction`, a stimulus keeps its fingerprint too if only its wording has changed.
    """
    # Dump and reload the script, so that it is built in the same way as the stored ones.
    new = Comparison(Script.model_validate(design.script.model_dump(mode="json")))
    inherited: dict[str, str] = {}
    for version in _taken_versions(study):
        old, earlier = Comparison(script_of(version)), _stimuli(version)
        for stimulus in design.stimuli:
            if stimulus.key not in inherited and stimulus.key in earlier:
                fingerprint, before = earlier[stimulus.key]
                is_corrected = (
                    correction
                    and version == study.version
                    and old.form(before) == new.form(stimulus)
                    and not _has_swap(old.shown(before), new.shown(stimulus))
                )
                if is_corrected or old.is_same(before, new, stimulus):
                    inherited[stimulus.key] = fingerprint
        if len(inherited) == len(design.stimuli):
            break
    return inherited


def _has_swap(old: object, new: object) -> bool:
    """Whether two texts have changed places, as a scale's ends may. Answers then mean something else."""
    changed = {(one, other) for one, other in zip(_texts(old), _texts(new), strict=False) if one != other}
    return any((other, one) in changed for one, other in changed)


def corrections_in(study: Study) -> dict[str, tuple[str, str]]:
    """Return by key the old and new words of each reworded stimulus whose judgments still pool."""
    found: dict[str, tuple[str, str]] = {}
    for later, earlier in pairwise(_taken_versions(study)):
        old, new, before = Comparison(script_of(earlier)), Comparison(script_of(later)), _stimuli(earlier)
        for key, (fingerprint, stimulus) in _stimuli(later).items():
            if (
                key in before
                and before[key][0] == fingerprint
                and not old.is_same(before[key][1], new, stimulus)
            ):
                texts = zip(_texts(old.shown(before[key][1])), _texts(new.shown(stimulus)), strict=False)
                found[key] = next(((one, other) for one, other in texts if one != other), ("", ""))
    return found


def _texts(shown: object) -> Iterator[str]:
    if isinstance(shown, dict | list):
        for each in shown.values() if isinstance(shown, dict) else shown:
            yield from _texts(each)
    else:
        yield str(shown)
