"""Where participants come from, and what they get at the end."""

from typing import Literal

from analysis.base import Declaration


class Recruitment(Declaration):
    platform: Literal["link", "prolific"] = "link"
    completion_code: str | None = None
    screened_out_code: str | None = None
    declined_code: str | None = None
