"""The example's rolesets, and a few predicates."""

from experiments.spec.files.examples import example_files

FRAMES = example_files("srl")["frames.xml"]
PREDICATES = (
    "tokens,predicate,roleset,arguments,ratings\n"
    "The cook broke two eggs today,broke,break.01,1..2=ARG0; two eggs=A1; 6=ARGM-TMP,"
    '"1..2: volition=5,4; change_of_state=1 | 4..5: volition=n/a; change_of_state=5"\n'
)
ARGUMENTS = "tokens,predicate,argument\nA storm flattened the barley,flattened,A storm\n"
TWO = ["volition", "change_of_state"]


def srl(items=PREDICATES, files=None, block=None, **options):
    """The arguments of `load_study`."""
    main = {
        "name": "main",
        "task": "srl",
        "items": "items.csv",
        "options": {"frames": "frames.xml"} | options,
    }
    return {
        "files": {"items.csv": items, "frames.xml": FRAMES} | (files or {}),
        "blocks": [main | (block or {})],
    }


def protoroles(items=ARGUMENTS, files=None, block=None, **options):
    main = {"name": "main", "task": "protoroles", "items": "items.csv", "options": options}
    return {"files": {"items.csv": items} | (files or {}), "blocks": [main | (block or {})]}
