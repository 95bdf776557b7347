"""The `adam` command."""

import sys
from importlib.metadata import version
from io import TextIOWrapper
from typing import Annotated

import typer

from adam_label.cli.display import plain
from adam_label.cli.eval import eval_
from adam_label.cli.inspect import inspect
from adam_label.cli.label import label
from adam_label.errors import AdamError, UsageError

FAILED, WRONG_CALL = 1, 2

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(label)
app.command()(inspect)
app.command("eval")(eval_)


def _show_version(asked: bool) -> None:
    if asked:
        print(version("adam-label"))
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Name the objects in a detection dataset, with no training and no class list."""


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal can show every name.
    try:
        app(prog_name="adam")
    except AdamError as error:
        print(f"adam: {plain(str(error))}", file=sys.stderr)
        sys.exit(WRONG_CALL if isinstance(error, UsageError) else FAILED)
