"""Who took part in a study, and what became of them."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date
from functools import cached_property
from statistics import median

from django.db.models import Q

from analysis.prose import counted, listed
from experiments.models.participation import Decision, Participation, Status, lapse_time
from experiments.models.study import Study
from experiments.operations.display.tables import Table
from experiments.operations.judgments.participant_variables import (
    number_questions,
    questionnaire_frame,
    questions_asked,
    typed_questions,
)
from experiments.operations.reporting.identifiers import id_hider

PLATFORMS = {
    "prolific": "Prolific",
    "sona": "Sona",
    "connect": "CloudResearch Connect",
    "link": "a link to the study",
    "invitation": "personal invitations",
}
UNFINISHED_WORDS = {
    "declined": "declined consent",
    "screened_out": "did not pass the screening questions",
    "abandoned": "left before the end",
    "returned": "returned the submission",
    "rejected": "had their submission rejected",
    "withdrawn": "withdrew their data",
    "started": "had not yet finished",
}
MOST_LISTS = 50


class Sample:
    def __init__(self, study: Study, sources: Collection[str]) -> None:
        self.study, self.sources, self.is_simulated = study, sources, "simulated" in sources
        rows = study.participations.filter(source__in=sources).select_related("stimulus_list")
        self.everyone = list(rows.defer("plan", "stimulus_list__contents").order_by("number"))
        self.finished = [each for each in self.everyone if each.status == Status.COMPLETED]
        self.usable = [each for each in self.finished if not each.excluded]
        self.recruited = [each for each in self.everyone if each.source == "human"]
        self.imported = [each for each in self.everyone if each.source == "imported"]
        self.is_imported = bool(self.imported) and len(self.imported) == len(self.everyone)
        """Whether everyone was imported. Florp then knows nothing of lists, order or procedure."""
        lapse = lapse_time(study)
        self.fates = Counter(
            "withdrawn" if each.withdrawn_at else each.status_at(lapse)
            for each in self.everyone
            if each.status != Status.COMPLETED
        )

    @property
    def outcomes(self) -> Table:
        rows = [
            ["Began", len(self.everyone)],
            *([_status_in_words(key).capitalize(), n] for key, n in self.fates.items()),
        ]
        rows += [["Finished", len(self.finished)], ["Excluded", len(self.finished) - len(self.usable)]]
        return Table(
            "What became of each participation", ["Outcome", "Number"], [*rows, ["Usable", len(self.usable)]]
        )

    @property
    def lists(self) -> Table:
        """A list that has since been edited is a row of its own."""
        current = dict(self.study.version.lists.order_by("number").values_list("fingerprint", "number"))

        def label(each: Participation) -> str:
            if each.stimulus_list is None:
                return "none"
            is_current = each.stimulus_list.fingerprint in current
            return f"{each.stimulus_list.number}{'' if is_current else ' (since edited)'}"

        finished, usable = Counter(map(label, self.finished)), Counter(map(label, self.usable))
        quotas = dict.fromkeys(map(str, current.values()), self.study.spec.participants_per_list)
        rows = [
            [name, quotas.get(name), usable[name], finished[name] - usable[name]]
            for name in {**quotas, **finished}
        ]
        headings = ["List", "Quota", "Usable", "Excluded"]
        return Table("Participations by list", headings, rows[:MOST_LISTS], max(0, len(rows) - MOST_LISTS))

    @property
    def exclusions(self) -> Table | None:
        out = [each for each in self.finished if each.excluded]
        hide = id_hider(self.study)
        rows = [[str(each.number), *hide(each.exclusion_reason).partition(": ")[::2]] for each in out]
        return Table("Who was excluded", ["Participation", "Excluded by", "Reason"], rows) if rows else None

    @property
    def restorations(self) -> Table | None:
        numbers = {each.number for each in self.usable}
        rows = [
            [str(number), reason]
            for number, reason in decision_reasons(self.study).items()
            if number in numbers
        ]
        return (
            Table("Who was kept by a researcher's decision", ["Participation", "Reason"], rows)
            if rows
            else None
        )

    @property
    def earlier_versions(self) -> int:
        return sum(each.version_id != self.study.version.pk for each in self.usable)

    def sentences(self) -> Iterator[str]:
        """Describe the recruitment, and how many people finished."""
        if not self.everyone:
            yield "Nobody has taken part yet."
            return
        if self.is_simulated:
            yield f"We simulated {people(self.everyone)}."
        if self.recruited:
            platform = self.study.spec.recruitment.platform
            days = [(each.finished_at or each.last_seen).date() for each in self.recruited]
            when = _span(min(each.started_at.date() for each in self.recruited), max(days))
            yield f"We recruited {people(self.recruited)} through {PLATFORMS.get(platform, platform)} {when}."
        if self.imported:
            yield f"We imported the judgments of {people(self.imported)}, which were collected elsewhere."
        if self.fates:
            fates = [f"{count:,} {_status_in_words(key)}" for key, count in self.fates.items()]
            yield f"Of these, {listed([*fates, f'{len(self.finished):,} finished'])}."
        if self.study.spec.has_annotation and self.fates.keys() & {"started", "abandoned"}:
            yield "Annotation that was not handed in is analysed too."

    @cached_property
    def background(self) -> list[str]:
        """Sentences on how those who were kept answered the questionnaires, without any free text."""
        from analysis.participants.background import Wording, background

        typed, numbers = typed_questions(self.study), number_questions(self.study)
        questions = {
            key: Wording(question.text, key in numbers)
            for block, question in questions_asked(self.study)
            if (key := (block, question.name)) not in typed
        }
        if not (questions and self.usable):
            return []
        kept = Q(status=Status.COMPLETED, excluded=False)
        return list(background(questionnaire_frame(self.study, self.sources, kept), questions))

    def duration(self) -> Iterator[str]:
        timed = [each for each in self.usable if each.source == "human"]
        # An annotator's time runs over many sittings.
        timed = [each for each in timed if not each.annotator_id]
        if seconds := [
            (each.finished_at - each.started_at).total_seconds() for each in timed if each.finished_at
        ]:
            middle = median(seconds)
            length = counted(round(middle), "second") if middle < 90 else f"{middle / 60:.1f} minutes"
            yield f"The study took those who were kept a median of {length}."

    def exclusions_in_brief(self) -> str:
        grounds = Counter(each.exclusion_reason.partition(": ")[0] for each in self.finished if each.excluded)
        said = [
            f"{count:,} by the researcher's decision"
            if name == "researcher"
            else f"{count:,} because their list was later changed"
            if name == "edited_list"
            else f"{count:,} by the rule {name}"
            for name, count in grounds.items()
        ]
        left = f", which left {people(self.usable)}" if said else ""
        keys = [key for each in self.usable for key in each.excluded_trials]
        chunks = sum("/" in key for key in keys)
        amounts = [
            counted(n, noun) for n, noun in ((len(keys) - chunks, "trial"), (chunks, "reading time")) if n
        ]
        dropped = f" We dropped {listed(amounts)} of theirs." if amounts else ""
        excluded = listed(said) or "none"
        return f"Of the {people(self.finished)} who finished, we excluded {excluded}{left}.{dropped}"


def people(participations: list[Participation]) -> str:
    persons = len({(each.source, each.participant) for each in participations})
    total = f" ({counted(len(participations), 'participation')})" if len(participations) > persons else ""
    return counted(persons, "participant") + total


def _status_in_words(status: str) -> str:
    return UNFINISHED_WORDS.get(status, status.replace("_", " "))


def _span(first: date, last: date) -> str:
    start, end = (f"{day.day} {day:%B %Y}" for day in (first, last))
    return f"on {start}" if first == last else f"between {start} and {end}"


def decision_reasons(study: Study) -> dict[int, str]:
    decisions = Decision.objects.filter(participation__study=study).order_by("participation__number")
    hide = id_hider(study)
    return {
        number: hide(reason) for number, reason in decisions.values_list("participation__number", "reason")
    }
