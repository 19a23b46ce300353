from analysis.base import Analysis
from analysis.roles.settings import RoleAgreementSettings


class SrlAgreement(Analysis[RoleAgreementSettings]):
    """How far annotators agree on predicates' senses, on arguments' spans and on their roles."""

    settings = RoleAgreementSettings
    title = "Agreement on semantic roles"
    topic = "agreement"
