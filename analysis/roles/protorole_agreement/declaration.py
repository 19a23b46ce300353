from analysis.base import Analysis
from analysis.roles.settings import RoleAgreementSettings


class ProtoroleAgreement(Analysis[RoleAgreementSettings]):
    """How far raters agree on proto-role properties: as ratings, as true or false, and on what applies."""

    settings = RoleAgreementSettings
    title = "Proto-role agreement"
    usual_columns = (("applicable",),)
    topic = "agreement"
