"""What a study's annotators have said of each item, and what has been ruled on it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from experiments.models.annotation import How, Ruling
from experiments.models.participation import Answer, Status
from experiments.models.study import Study
from experiments.models.version import Stimulus
from experiments.operations.judgments.default_sources import default_sources
from experiments.operations.refusals import Refusal
from experiments.operations.version_content import script_of
from experiments.spec.schema.blocks import TaskBlock
from experiments.task_types.capabilities import Adjudication
from experiments.task_types.parts import Partition, Parts

ITEMS_PER_QUERY = 500


@dataclass(frozen=True)
class Item:
    stimulus: Stimulus
    block: TaskBlock
    responses: dict[str, Any]
    """Each annotator's response, by their name."""
    rulings: dict[str, Ruling]
    """The current ruling on each part."""

    @cached_property
    def partition(self) -> Partition:
        return Adjudication(self.block.task_type).partition(self.stimulus.cells)

    @cached_property
    def said(self) -> dict[str, Parts]:
        return {name: self.partition.split(response) for name, response in sorted(self.responses.items())}

    def adjudicated(self) -> Parts:
        """Return the ruled parts, and the corpus's own labels for the cases with no ruling."""
        given = self.partition.given()
        cases = self.partition.cases({*given, *self.rulings})
        kept = {name: given[name] for case in cases if self.rulings.keys().isdisjoint(case) for name in case}
        return kept | {name: each.value for name, each in self.rulings.items() if each.value is not None}


class Labels:
    """The usable answers to the items of the study's latest version, whichever version they were given in."""

    def __init__(self, study: Study, sources: tuple[str, ...] = ()) -> None:
        self.study, self.blocks = study, script_of(study.version).annotation_blocks
        if not self.blocks:
            raise Refusal("no_annotation", f"'{study.slug}' has no annotation block.")
        self.sources = sources or default_sources(study)
        self.are_simulated = set(self.sources) == {"simulated"}
        counted = study.participations.filter(status__in=[Status.STARTED, Status.COMPLETED], excluded=False)
        counted = counted.filter(source__in=self.sources, withdrawn_at=None)
        self._people = {each.pk: each for each in counted.defer("plan")}

    def annotators(self) -> list[str]:
        return sorted({each.participant for each in self._people.values()})

    def left_behind(self) -> int:
        """How many answered items an edit has since changed or removed."""
        answers = Answer.objects.filter(participation__in=list(self._people), stimulus__kind="target")
        earlier = answers.filter(stimulus__block__in=self.blocks).exclude(
            stimulus__version=self.study.version
        )
        gone = earlier.exclude(stimulus__name__in=self.study.version.stimuli.values("name"))
        return gone.values("stimulus__name").distinct().count()

    def item(self, name: str) -> Item | None:
        return next(self.items(name=name), None)

    def items(self, *, after: int = -1, name: str | None = None) -> Iterator[Item]:
        """Yield in order the items that have an answer or a ruling, from the one after number `after`."""
        stimuli = self.study.version.stimuli.filter(block__in=self.blocks, kind="target", number__gt=after)
        answers = Answer.objects.filter(participation__in=list(self._people))
        rulings = self.study.rulings.filter(simulated=self.are_simulated)
        if name is not None:
            stimuli, rulings = stimuli.filter(name=name), rulings.filter(stimulus=name)
            answers = answers.filter(
                stimulus__in=Stimulus.objects.filter(version__study=self.study, name=name)
            )
        answered = defaultdict(list)
        for pk, its_name, person, at in answers.values_list(
            "pk", "stimulus__name", "participation", "position"
        ):
            if str(at) not in self._people[person].excluded_trials:
                answered[its_name].append(pk)
        touched = {*answered, *rulings.values_list("stimulus", flat=True)}
        wanted = [row for row in stimuli.order_by("number").values_list("pk", "name") if row[1] in touched]
        for first in range(0, len(wanted), ITEMS_PER_QUERY):
            names = dict(wanted[first : first + ITEMS_PER_QUERY])
            responses = self._responses([pk for each in names.values() for pk in answered[each]])
            current = defaultdict[str, dict[str, Ruling]](dict)
            for ruling in rulings.filter(stimulus__in=names.values()).order_by("pk"):
                current[ruling.stimulus][ruling.part] = ruling
            for stimulus in Stimulus.objects.filter(pk__in=names).order_by("number"):
                # A ruling accepted in bulk rests only on the annotators' answers, and is void without any.
                void = (How.UNDONE,) if responses[stimulus.name] else (How.UNDONE, How.ACCEPTED)
                ruled = {part: each for part, each in current[stimulus.name].items() if each.how not in void}
                yield Item(stimulus, self.blocks[stimulus.block], responses[stimulus.name], ruled)

    def _responses(self, ids: list[int]) -> dict[str, dict[str, Any]]:
        responses: dict[str, dict[str, Any]] = defaultdict(dict)
        found = Answer.every.filter(pk__in=ids).order_by("pk")
        for stimulus, person, response in found.values_list("stimulus__name", "participation", "response"):
            # A model's reply may have been unreadable.
            if response != "":
                responses[stimulus][self._people[person].participant] = response
        return responses


def decided_parts(study: Study) -> dict[str, Parts]:
    """Return the values of the current rulings, by stimulus and part."""
    if not (study.spec.has_annotation and study.rulings.exists()):
        return {}
    return {
        item.stimulus.name: {part: ruling.value for part, ruling in item.rulings.items()}
        for item in Labels(study).items()
        if item.rulings
    }
