"""How the OpenAPI schema groups and titles the routes."""

from drf_spectacular.openapi import AutoSchema


class Schema(AutoSchema):
    def get_tags(self) -> list[str]:
        """Most routes begin with `studies`, so their modules tell them apart better."""
        return [type(self.view).__module__.rpartition(".")[2]]

    def get_summary(self) -> str:
        return " ".join(self.get_description().split()).partition(". ")[0].removesuffix(".")
