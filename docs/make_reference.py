"""Writes docs/commands.md from the commands' own help: python -m docs.make_reference"""

from collections.abc import Iterator
from pathlib import Path

import click

from florp.cli.main import florp

PAGE = Path(__file__).with_name("commands.md")
HEAD = """# Command reference

What `--help` says of each command. [Command line](command-line.md) is the guide, and
`florp analyze NAME --help` lists an analysis's own flags.
"""


def sections(command: click.Command, context: click.Context) -> Iterator[str]:
    yield f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group) and command.name != "analyze":
        for name in command.list_commands(context):
            inner = command.get_command(context, name)
            yield from sections(inner, click.Context(inner, context, name))


def reference() -> str:
    context = click.Context(florp, info_name="florp", terminal_width=110, **florp.context_settings)
    return HEAD + "".join(sections(florp, context))


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
