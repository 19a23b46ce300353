import pytest

from tests.experiments.operations.coding.typed_study import ITEMS, KEYS, TYPED, take


@pytest.fixture
def typed_study(load_study, client):
    def typed_study(typed=TYPED, **keys):
        study = load_study({"items.csv": ITEMS}, **KEYS | keys)
        study.people = [take(client, words, study.slug) for words in typed]
        return study

    return typed_study


@pytest.fixture
def study(typed_study):
    return typed_study()
