"""The methods paragraph of a paper."""

import re
from collections.abc import Iterator
from importlib.metadata import version

from analysis.agreement.report import NAMES
from experiments.operations.reporting.design import DesignInWords
from experiments.operations.reporting.findings import Finding
from experiments.operations.reporting.sample import Sample

SIMULATED = "[Simulated data]"
INTERIM = "[Interim: the study is neither full nor closed.]"


def methods_paragraph(
    sample: Sample,
    design: DesignInWords,
    exclusions: Finding | None,
    findings: list[Finding],
    *,
    is_final: bool,
) -> str:
    said = [SIMULATED] if sample.is_simulated else [] if is_final else [INTERIM]
    said += sample.sentences()
    if sample.recruited:
        people = [each for each in sample.finished if each.source == "human"]
        has_consent = people and all(each.consented_at for each in people)
        consent = ", and everyone who finished had given informed consent" if has_consent else ""
        said.append(f"The study ran in participants' own browsers on Florp {version('florp')}{consent}.")
    said += design.sentences(past=True)
    if earlier := sample.earlier_versions:
        said.append(
            f"This describes the study as last edited; {earlier:,} of those kept took an earlier version."
        )
    if sample.finished:
        said += [_unmarked(exclusions) if exclusions else sample.exclusions_in_brief(), *sample.duration()]
    planned = [each for each in findings if each.is_planned and each.result]
    said += dict.fromkeys(sentence for each in planned for sentence in _analysis(each))
    return " ".join(said)


def _analysis(finding: Finding) -> Iterator[str]:
    if finding.analysis == "agreement":
        measure = finding.result["summary"]["measure"]
        yield f"Agreement was measured by {'the ' * (measure == 'percent')}{NAMES[measure]}."
    if finding.analysis == "mixed":
        # A model's paragraph gives its method, which ends with how terms were tested, and then its findings.
        paragraph = _unmarked(finding)
        method = re.match(r".*?Terms were tested by [^.]*\.", paragraph, re.DOTALL)
        yield method[0] if method else paragraph


def _unmarked(finding: Finding) -> str:
    return finding.result["paragraph"].removeprefix("[Interim] ").removeprefix(f"{SIMULATED} ")
