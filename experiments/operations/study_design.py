from dataclasses import replace

from analysis.design import StudyDesign
from experiments.models.participation import Decision, Status
from experiments.models.study import Study
from experiments.operations.version_content import loaded_version
from experiments.spec.build.list_table import study_design


def design_of(study: Study) -> StudyDesign:
    loaded = loaded_version(study.version)
    lists = list(study.version.lists.order_by("number").values_list("contents", flat=True))
    design = study_design(study.spec, loaded.script, list(loaded.stimuli.values()), lists)
    decisions = Decision.objects.filter(participation__study=study, participation__status=Status.COMPLETED)
    validation = {
        "rules": study.definition.get("validation", []),
        "decisions": [
            {"participation": str(number), "excluded": excluded, "reason": reason}
            for number, excluded, reason in decisions.values_list(
                "participation__number", "excluded", "reason"
            )
        ],
    }
    return replace(design, settings={**design.settings, "validation": validation})
