import pkgutil
from importlib import import_module

from django.apps import AppConfig, apps


def _import_modules_of(name: str) -> None:
    for module in pkgutil.iter_modules(import_module(name).__path__):
        import_module(f"{name}.{module.name}")


class Experiments(AppConfig):
    """Imports the modules of `models` and `admin`, since their `__init__` files are empty."""

    name = "experiments"
    verbose_name = "Florp"

    def import_models(self) -> None:
        super().import_models()
        _import_modules_of("experiments.models")

    def ready(self) -> None:
        if apps.is_installed("django.contrib.admin"):
            _import_modules_of("experiments.admin")
