import pkgutil
from importlib import import_module

from django.apps import AppConfig


class Experiments(AppConfig):
    """Imports the modules of `models`, since its `__init__` file is empty."""

    name = "experiments"
    verbose_name = "Florp"

    def import_models(self) -> None:
        super().import_models()
        for module in pkgutil.iter_modules(import_module("experiments.models").__path__):
            import_module(f"experiments.models.{module.name}")
