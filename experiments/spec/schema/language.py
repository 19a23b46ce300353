"""Language tags, and which way their scripts run."""

import re
from typing import Annotated

from pydantic import AfterValidator

from analysis.errors import InvalidValue

RIGHT_TO_LEFT_LANGUAGES = {
    *("ar", "acm", "aeb", "apc", "arc", "arq", "ary", "arz", "bal", "ckb", "dv", "fa", "he", "iw"),
    *("ks", "lrc", "mzn", "nqo", "pnb", "prs", "ps", "sd", "syr", "ug", "ur", "yi"),
}
RIGHT_TO_LEFT_SCRIPTS = {"adlm", "arab", "aran", "hebr", "mand", "nkoo", "rohg", "samr", "syrc", "thaa"}


def _check_tag(tag: str) -> str:
    tag = tag.replace("_", "-")
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,4}", tag):
        raise InvalidValue(
            "'{tag}' is not a language code. Write one such as en, he or pt-BR.", code="bad_language", tag=tag
        )
    return tag


Language = Annotated[str, AfterValidator(_check_tag)]


def direction_of(language: str) -> str:
    primary, *rest = language.lower().split("-")
    if rest and len(rest[0]) == 4:
        return "rtl" if rest[0] in RIGHT_TO_LEFT_SCRIPTS else "ltr"
    return "rtl" if primary in RIGHT_TO_LEFT_LANGUAGES else "ltr"
