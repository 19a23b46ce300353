from analysis.base import Analysis
from analysis.roles.settings import GoldSettings


class RoleProperties(Analysis[GoldSettings]):
    """How proto-role properties and semantic roles go together, in gold and in predictions."""

    settings = GoldSettings
    title = "Properties by role"
    further_sources = ("model",)
