"""A study's report: one file that needs nothing else. Word and LaTeX are converted from the HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone

from analysis.base import Progress, ignore_progress
from analysis.errors import suggestion
from analysis.prose import counted
from analysis.registry import ANALYSES, get_analysis
from experiments.models.study import Study
from experiments.operations.display.tables import Table
from experiments.operations.judgments.default_sources import default_sources
from experiments.operations.places.assigning_lists import Places
from experiments.operations.refusals import NotFound
from experiments.operations.reporting.commitments import Difference, analyses_beside_the_rules
from experiments.operations.reporting.design import DesignInWords
from experiments.operations.reporting.findings import Finding, Findings
from experiments.operations.reporting.intentions import rules_in_words
from experiments.operations.reporting.methods import Methods
from experiments.operations.reporting.preregistering import (
    binding_preregistration,
    changes_since,
    preregistrations_of,
)
from experiments.operations.reporting.sample import Sample
from experiments.operations.results.stored import DataVersion, rests_on_data
from experiments.operations.study_lock_and_log import log_change
from experiments.operations.validation.verdicts import validate_if_due

PATIENCE_SECONDS = 40
"""The time limit for a web request, which a proxy commonly cuts off after a minute."""
ATTEMPTS = 3
ENDINGS = {"html": "html", "docx": "docx", "latex": "tex"}
"""The formats, with their files' endings."""


@dataclass(frozen=True)
class Report:
    html: str
    cautions: list[str]
    content: bytes
    """The file, in the format that was asked for."""
    name: str


def write_report(
    study: Study,
    by: str = "",
    *,
    format: str = "html",
    seconds: float = PATIENCE_SECONDS,
    progress: Progress = ignore_progress,
) -> Report:
    """Write the report. Start again if the data changes meanwhile, so all sections count the same people."""
    if format not in ENDINGS:
        raise NotFound(f"There is no format '{format:.40}'. {suggestion(format, ENDINGS)}")
    findings = Findings(seconds, progress, "png" if format == "docx" else "svg")
    for _ in range(ATTEMPTS):
        validate_if_due(study)
        basis = DataVersion.of(study)
        context = _contents(Study.objects.get(pk=study.pk), basis, findings)
        if basis.is_settled and DataVersion.of(study) == basis:
            break
    else:
        context["cautions"].append(
            "Data kept arriving while this report was written, so its parts may count different people."
        )
    log_change(study, "Exported the report.", by)
    html = render_to_string("documents/report.html", context)
    return Report(
        html, context["cautions"], _converted(html, format), f"{study.slug}-report.{ENDINGS[format]}"
    )


def _converted(html: str, format: str) -> bytes:
    if format == "docx":
        from experiments.operations.reporting.word import word_of

        return word_of(html)
    if format == "latex":
        from experiments.operations.reporting.latex import latex_of

        return latex_of(html)
    return html.encode()


def _contents(study: Study, basis: DataVersion, source: Findings) -> dict[str, Any]:
    sample, design = Sample(study, default_sources(study)), DesignInWords(study)
    findings = list(source.of(study, basis, is_simulated=sample.is_simulated))
    others = analyses_beside_the_rules(study.spec)
    exclusions = next((each for each in findings if each.is_planned and each.name not in others), None)
    sections: dict[str, list[Finding]] = {"responses": [], "agreement": [], "models": [], "others": []}
    for finding in findings:
        if finding is not exclusions:
            sections[_section_of(finding)].append(finding)
    # Verdicts are given within each source, so an analysis that pools two may not match them.
    if exclusions and exclusions.result.get("summary", {}).get("kept") != len(sample.usable):
        exclusions = None
    registered = binding_preregistration(study)
    changes = [*changes_since(registered), *_departures(study, basis, sample, findings)] if registered else []
    return sections | {
        "study": study,
        "at": timezone.now(),
        "florp": version("florp"),
        "cautions": list(_cautions(basis, sample, findings)),
        "methods": Methods(sample, design, exclusions, findings, registered, len(changes), basis.is_final),
        "design": design,
        "design_text": " ".join(design.as_taken_by(sample)),
        "sample": sample,
        "sample_text": " ".join([*sample.sentences(), *sample.background, *sample.duration()]),
        "rules": rules_in_words(study.spec, design.design),
        "exclusions": exclusions,
        "appended": [each for each in findings if each.has_appendix],
        "registered": registered,
        "other_exports": list(preregistrations_of(study).exclude(pk=registered.pk)) if registered else [],
        "changes": Table("What changed afterwards", ["Subject", "Change"], changes),
    }


def _section_of(finding: Finding) -> str:
    if finding.analysis not in ANALYSES:
        return "others"
    analysis = get_analysis(finding.analysis)
    if analysis.hypothesis_test:
        return "models"
    return analysis.topic if analysis.topic in ("responses", "agreement") else "others"


def _cautions(basis: DataVersion, sample: Sample, findings: list[Finding]) -> Iterator[str]:
    if sample.is_simulated:
        yield "These are simulated data. No person gave these judgments, and they are no evidence."
    elif not sample.finished:
        yield "Nobody has finished this study yet."
    elif not basis.is_final:
        yield "This is an interim report: the study is neither full nor closed."
    for finding in findings:
        if finding.is_overdue and sample.finished:
            yield f"The analysis “{finding.name}” is missing. {finding.gap}"


def _departures(
    study: Study, basis: DataVersion, sample: Sample, findings: list[Finding]
) -> Iterator[Difference]:
    """Yield the departures from the commitments that come from no edit."""
    places = Places(study)
    if basis.is_final and not sample.is_simulated:
        planned, usable = places.quota * len(places.lists), len(sample.usable)
        if usable != planned or not places.quotas_met:
            short = sum(each.load.usable < places.quota for each in places.lists)
            lists = f", and {counted(short, 'list')} short of the quota" if short and sample.recruited else ""
            text = f"It ended with {counted(usable, 'usable participation')} of {planned:,} planned{lists}."
            yield Difference("Sample size", text)
    for finding in findings:
        # A result from simulated data, or from the design alone, does not count as a look at the data.
        if not finding.is_planned and not sample.is_simulated and rests_on_data(finding.result):
            yield Difference("Analyses", f"The analysis “{finding.name}” was run, but was not planned.")
