"""The example studies, filled with simulated participants."""

from django.contrib.auth.models import User

from experiments.models.study import Study
from experiments.operations.data.simulating import simulate
from experiments.operations.jobs.scheduling import planned_analyses, queue_analysis
from experiments.operations.studies.publishing import load
from experiments.spec.build.design import read_design
from experiments.spec.files.examples import EXAMPLES
from experiments.task_types.registry import task_names


def demo_user() -> User:
    """Return the demo's superuser, who has no password and enters only by a sign-in link."""
    return User.objects.filter(username="demo").first() or User.objects.create_superuser("demo")


def load_examples() -> list[Study]:
    """Load and simulate each example. One that is already loaded keeps its user's changes."""
    studies = []
    for design in (read_design(EXAMPLES / task) for task in task_names() if (EXAMPLES / task).is_dir()):
        study = Study.objects.filter(slug=design.spec.slug).first() or load(design, open=True).study
        if not study.participations.exists():
            simulate(study, design.spec.participants_per_list * len(design.lists))
            for name, planned in planned_analyses(study.spec).items():
                queue_analysis(study, name, planned)
        studies.append(study)
    return studies
