"""Turning away the devices that a study does not allow."""

import re

from experiments.models.study import Study
from experiments.operations.refusals import Refusal
from experiments.spec.schema.page_words import WORDS
from experiments.spec.schema.study import Device


def device_of(user_agent: str, claimed: Device | None = None) -> Device:
    """An iPad calls itself a desktop, so there only the page's script can tell."""
    if re.search(r"iPad|Tablet|Android(?!.*Mobi)", user_agent):
        return "tablet"
    return "phone" if "Mobi" in user_agent else claimed or "desktop"


def check_device(study: Study, device: Device) -> None:
    if study.spec.devices and device not in study.spec.devices:
        raise Refusal("wrong_device", WORDS["wrong_device"])
