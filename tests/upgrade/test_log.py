"""The log's entries from earlier releases get their events."""

from importlib import import_module

from django.apps import apps

ENTRIES = {
    "Asked for an interim test: mixed.": ("early_look", ""),
    "Asked for an analysis: describe.": ("", ""),
    "Deleted an unplanned result: mixed.": ("deleted_look", ""),
    "Changed abandon_after from its default to 60.": ("setting_changed", "abandon_after"),
    'Changed validation from [{"rule": "checks"}] to [].': ("setting_changed", "validation"),
    "Changed validation from editor to owner.": ("", ""),
    "Changed the state from draft to open.": ("", ""),
}


def test_events_are_read_from_the_words_once(load_study):
    study = load_study()
    for description in ENTRIES:
        study.changes.create(description=description)
    import_module("experiments.migrations.0009_events_in_the_log").mark_events(apps, None)
    found = study.changes.filter(description__in=ENTRIES)
    assert {each.description: (each.event, each.key) for each in found} == ENTRIES
