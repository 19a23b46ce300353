from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version

from analysis.prose import counted, listed
from analysis.references import citations
from experiments.models.preregistration import Preregistration
from experiments.operations.judgments.pooling import corrections_in
from experiments.operations.reporting.design import DesignInWords
from experiments.operations.reporting.findings import SIMULATED, Finding
from experiments.operations.reporting.sample import Sample

INTERIM = "[Interim: the study is neither full nor closed.]"


@dataclass
class Methods:
    sample: Sample
    design: DesignInWords
    exclusions: Finding | None
    findings: list[Finding]
    registered: Preregistration | None
    changes: int
    is_final: bool

    @property
    def paragraphs(self) -> list[tuple[str, str]]:
        """Each paragraph's run-in heading and text."""
        mark = [SIMULATED] if self.sample.is_simulated else []
        sections: list[tuple[str, Iterable[str]]] = [
            ("Participants", self._participants()),
            ("Materials and procedure", self._procedure()),
            ("Analysis", self._analysis()),
            *((each.title, [*mark, *each.method]) for each in self._separate_models),
        ]
        return [(heading, text) for heading, said in sections if (text := " ".join(said))]

    @property
    def _planned(self) -> list[Finding]:
        return [each for each in self.findings if each.is_planned and each.result]

    @property
    def _separate_models(self) -> list[Finding]:
        """Several models get a paragraph each, so that no sentence is taken to be about another."""
        models = [each for each in self._planned if each.is_test and each.method]
        return models if len(models) > 1 else []

    @property
    def references(self) -> list[str]:
        cited = (each.result["references"] for each in self.findings if each.result)
        return sorted({reference for references in cited for reference in references})

    def _participants(self) -> Iterator[str]:
        sample = self.sample
        if sample.is_simulated or not self.is_final:
            yield SIMULATED if sample.is_simulated else INTERIM
        yield from sample.sentences()
        if (screeners := self.design.screeners) and not sample.is_imported:
            who = "Those we recruited" if sample.imported else "They"
            yield f"{who} were screened by {listed(screeners)}."
        if sample.finished:
            yield self.exclusions.unmarked if self.exclusions else sample.exclusions_in_brief()
        yield from sample.background
        if sample.recruited:
            lists, quota = self.design.design.list_count, self.design.spec.participants_per_list
            spread = f" ({quota:,} on each of {lists:,} lists)" if lists > 1 else ""
            yield (
                f"The target was {counted(quota * lists, 'usable participation')}{spread}, and the place of "
                "anyone who left or was excluded was offered again."
            )

    def _procedure(self) -> Iterator[str]:
        sample = self.sample
        yield from self.design.as_taken_by(sample)
        if earlier := sample.earlier_versions:
            yield f"This describes the study's last version; {earlier:,} of those kept took an earlier one."
        if corrected := corrections_in(sample.study):
            stimuli, (old, new) = (
                counted(len(corrected), "stimulus", "stimuli"),
                next(iter(corrected.values())),
            )
            example = f" (“{old}” became “{new}”)" if old or new else ""
            yield (
                f"During data collection we reworded {stimuli}{example}, and pooled the judgments from "
                "before and after."
            )
        if sample.recruited:
            people = [each for each in sample.finished if each.source == "human"]
            has_consent = people and all(each.consented_at for each in people)
            consent = ", and everyone who finished had given informed consent" if has_consent else ""
            where = (
                "For those we recruited, the study ran in their"
                if sample.imported
                else "The study ran in participants'"
            )
            yield f"{where} own browsers on Florp {version('florp')}{consent}."
        yield from sample.duration()

    def _analysis(self) -> Iterator[str]:
        if self._planned and self.sample.is_simulated:
            yield SIMULATED
        planned = [each for each in self._planned if each not in self._separate_models]
        yield from dict.fromkeys(sentence for each in planned for sentence in each.method)
        if cited := citations(self.references):
            yield f"We followed published methods for {listed(cited)}."
        if self.registered and not self.sample.is_simulated:
            day = f"{self.registered.at.day} {self.registered.at:%B %Y}"
            when = "after data collection had begun" if self.registered.begun else "before data collection"
            if self.registered.models_asked and not self.registered.begun:
                when = "before any person took part, but after language models had answered"
            since = f"we report {counted(self.changes, 'departure')}" if self.changes else "we did not depart"
            yield (
                f"The design, sample size, exclusion rules and analyses were recorded on {day}, {when}, and "
                f"{since} from that plan{'' if self.is_final else ' so far'}."
            )
