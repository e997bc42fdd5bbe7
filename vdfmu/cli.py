"""The command line. Each command imports what it needs when it runs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import vdfmu

app = typer.Typer(
    help="One vehicle file, a ladder of checked vehicle-dynamics FMUs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Vehicle = Annotated[str, Argument(help="A vehicle file, or a preset such as sedan.")]
Json = Annotated[bool, Option("--json", help="Print the figures as JSON.")]
Names = list[str] | None


@app.command()
def build(
    vehicle: Vehicle,
    rung: Annotated[Names, Option(help="Default: every rung that the file has keys for.")] = None,
    format: Annotated[Names, Option(help="fmi2 (the default) or python.")] = None,
    platform: Annotated[Names, Option(help="host, x86_64-linux, ... Default: all.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="Folder to write to.")] = Path("out"),
    checked: Annotated[bool, Option("--check/--no-check", help="Check what is built.")] = True,
    as_json: Json = False,
) -> None:
    """Build a vehicle's FMUs, and check them. --rung, --format and --platform can be repeated."""
    paths = vdfmu.build(
        vehicle,
        rung=rung or (),
        format=format or "fmi2",
        platform=platform or (),
        output=output,
        check=False,
        verbose=True,
    )
    if checked:
        check(paths, as_json)
    elif as_json:
        _print_json([{"fmu": str(path)} for path in paths])


@app.command()
def check(
    fmus: Annotated[list[Path], Argument(metavar="FMU...", help="Archives from vdfmu build.")],
    as_json: Json = False,
) -> None:
    """Run FMUs in fmpy against closed-form results."""
    from vdfmu import checking

    reports = checking.check(*fmus)
    if as_json:
        _print_json([checking.as_data(report) for report in reports])
    else:
        checking.show(reports)
    if not all(report.passed for report in reports):
        raise typer.Exit(1)


@app.command()
def new(
    file: Annotated[Path, Argument(help="The vehicle file to write.")],
    source: Annotated[str, Option("--from", help="A preset or a vehicle file.")] = "sedan",
) -> None:
    """Write a commented vehicle file to edit."""
    typer.echo(f"Wrote {vdfmu.new(file, source)}. Edit it, then build it with 'vdfmu build'.")


def _print_json(data: object) -> None:
    # JSON has no NaN, so a figure that could not be measured becomes null.
    typer.echo(json.dumps(json.loads(json.dumps(data), parse_constant=lambda _: None), indent=2))


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 when done, 1 when a check failed and 2 on bad input."""
    try:
        app(arguments, prog_name="vdfmu")
    except vdfmu.InputError as error:
        typer.echo(f"error: {error}", err=True)
        raise SystemExit(2) from None
