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
Road = Annotated[str | None, Option(help="A road to build in: jump, bump or a file.")]
Ports = Annotated[
    Names, Option("--with", help="More inputs: wheel_torques, road, rear_steer, wind.")
]
Columns = Annotated[
    Names,
    Option("--column", metavar="NAME=COLUMN", help="A log's column, as in 'yaw_rate=-gz[deg/s]'."),
]


@app.command()
def build(
    vehicle: Vehicle,
    rung: Annotated[Names, Option(help="Default: every rung that the file has keys for.")] = None,
    format: Annotated[Names, Option(help="fmi2 (the default), fmi3 or python.")] = None,
    platform: Annotated[Names, Option(help="host, x86_64-linux, ... Default: all.")] = None,
    road: Road = None,
    ports: Ports = None,
    output: Annotated[Path, Option("--output", "-o", help="Folder to write to.")] = Path("out"),
    checked: Annotated[bool, Option("--check/--no-check", help="Check what is built.")] = True,
    as_json: Json = False,
) -> None:
    """Build a vehicle's FMUs, and check them. --rung, --format, --platform and --with repeat."""
    paths = vdfmu.build(
        vehicle,
        rung=rung or (),
        format=format or "fmi2",
        platform=platform or (),
        output=output,
        road=road,
        ports=_split(ports),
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
    source: Annotated[
        str, Option("--from", help="A preset, vehicle or CommonRoad file.")
    ] = "sedan",
) -> None:
    """Write a commented vehicle file to edit."""
    typer.echo(f"Wrote {vdfmu.new(file, source)}. Edit it, then build it with 'vdfmu build'.")


@app.command()
def run(
    vehicle: Annotated[str, Argument(help="A vehicle file, a preset such as sedan, or an FMU.")],
    inputs: Annotated[Path | None, Option(help="A CSV file with time, steer, ...")] = None,
    column: Columns = None,
    maneuver: Annotated[str | None, Option(help="steady_circle, step_steer, braking, ...")] = None,
    track: Annotated[Path | None, Option(help="A CSV file with a center line's x and y.")] = None,
    speed: Annotated[float | None, Option(help="m/s: a maneuver's, or a lap's highest.")] = None,
    amplitude: Annotated[float | None, Option(help="A maneuver's, such as steer in rad.")] = None,
    grip: Annotated[float | None, Option(help="The share that a lap uses. Default: 0.7.")] = None,
    rung: Annotated[str | None, Option(help="Default: the highest that suits.")] = None,
    road: Road = None,
    ports: Ports = None,
    settings: Annotated[
        Names, Option("--set", metavar="NAME=VALUE", help="A parameter or a constant input.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A CSV file to write.")] = None,
    plot: Annotated[Path | None, Option(help="An overview to draw: PNG, SVG or PDF.")] = None,
    animate: Annotated[Path | None, Option(help="An animation to draw: GIF or MP4.")] = None,
    view: Annotated[str | None, Option(help="side or top. Default: side on uneven roads.")] = None,
    rate: Annotated[float, Option(metavar="HZ", help="Samples a second.")] = 100,
    as_json: Json = False,
) -> None:
    """Drive a vehicle or an FMU through inputs, a maneuver or a track. --set and --with repeat."""
    from vdfmu import results
    from vdfmu.logs import columns
    from vdfmu.settings import assignments

    stop = None
    try:
        result = vdfmu.run(
            vehicle,
            inputs=inputs,
            column=columns.assignments(column or ()),
            maneuver=maneuver,
            track=track,
            speed=speed,
            amplitude=amplitude,
            grip=grip,
            rung=rung,
            road=road,
            ports=_split(ports),
            set=assignments(settings or ()),
            output=output,
            plot=plot,
            animate=animate,
            view=view,
            rate=rate,
            verbose=True,
        )
    except vdfmu.RunStopped as error:
        result, stop = error.run, error
    if as_json:
        _print_json(results.as_data(result))
    elif result.procedure:
        results.show_figures(result, result.procedure)
    elif not output:
        results.show(result)
    if stop:
        raise stop


@app.command()
def report(
    vehicles: Annotated[list[str], Argument(metavar="VEHICLE...", help="Files or presets.")],
    rung: Annotated[Names, Option(help="Default: every rung that a file has keys for.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="The page.")] = Path("report.html"),
    as_json: Json = False,
) -> None:
    """Put every maneuver and check on one HTML page, by vehicle and rung. --rung repeats."""
    from vdfmu import reporting

    studies = reporting.report(*vehicles, rung=rung or (), output=output, verbose=True)
    if as_json:
        _print_json([reporting.as_data(study) for study in studies])
    if failed := [study.name for study in studies if not study.passed]:
        typer.echo(f"A check failed on {', '.join(failed)}. See the page.", err=True)
        raise typer.Exit(1)


@app.command()
def linearize(
    vehicle: Vehicle,
    rung: Annotated[str, Option(help="Any rung, such as linear or full_car.")],
    speed: Annotated[float, Option(help="vx in m/s, negative in reverse.")],
    lateral_acceleration: Annotated[float, Option(help="Of a steady turn, in m/s2.")] = 0,
    curvature: Annotated[float, Option(help="Of a steady turn, in 1/m; left positive.")] = 0,
    lateral: Annotated[bool, Option("--lateral", help="Hold the speed constant.")] = False,
    path_error: Annotated[bool, Option("--path-error", help="Errors from a path.")] = False,
    dt: Annotated[float | None, Option(help="Sample time in s. Default: continuous.")] = None,
    method: Annotated[str, Option(help="For --dt: exact or euler.")] = "exact",
    ports: Ports = None,
    settings: Annotated[
        Names, Option("--set", metavar="NAME=VALUE", help="A parameter or a constant input.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A .mat or .npz file.")] = None,
    as_json: Json = False,
) -> None:
    """Trim a rung, straight or in a turn, and give A, B, C and D. --set and --with repeat."""
    from vdfmu import linearizing
    from vdfmu.settings import assignments

    system = linearizing.linearize(
        vehicle,
        rung,
        speed,
        lateral_acceleration=lateral_acceleration,
        curvature=curvature,
        lateral=lateral,
        path_error=path_error,
        dt=dt,
        method=method,
        ports=_split(ports),
        set=assignments(settings or ()),
        output=output,
    )
    if as_json:
        _print_json(linearizing.as_data(system))
    else:
        linearizing.show(system)
    if output:
        typer.echo(f"wrote {output}", err=True)


@app.command()
def tire(
    file: Annotated[Path, Argument(metavar="TIR", help="A Magic Formula .tir file.")],
    at: Annotated[
        Path | None, Option(help="A CSV file with Fz, kappa, alpha, gamma, Vx and pressure.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A CSV file to write, with Fx, Fy and Mz.")
    ] = None,
    plot: Annotated[Path | None, Option(help="The curves to draw: PNG, SVG or PDF.")] = None,
    as_json: Json = False,
) -> None:
    """Summarize a tire file, plot its curves, or evaluate it at given points."""
    from vdfmu import tires

    summary = tires.tire(file, at, output=output, plot=plot)
    if as_json:
        _print_json(tires.as_data(summary))
    elif at and not output:
        typer.echo(tires.as_csv(summary), nl=False)
    else:
        tires.show(summary)


@app.command()
def kc(
    vehicle: Vehicle,
    output: Annotated[Path | None, Option("--output", "-o", help="A CSV file to write.")] = None,
    plot: Annotated[Path | None, Option(help="Curves and drawings: PNG, SVG or PDF.")] = None,
    as_json: Json = False,
) -> None:
    """Measure the suspension's kinematics and compliance, as a test rig would."""
    from vdfmu import rig

    result = rig.kc(vehicle, output=output, plot=plot)
    if as_json:
        _print_json(rig.as_data(result))
    else:
        rig.show(result)


@app.command()
def replay(
    vehicle: Vehicle,
    log: Annotated[Path, Argument(help="A CSV or MDF file with steering, and speed or pedals.")],
    rung: Annotated[str, Option(help="The rung to drive.")] = "single_track",
    column: Columns = None,
    follow: Annotated[str | None, Option(help="speed or pedals. Default: pedals, if any.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A CSV file to write.")] = None,
    plot: Annotated[Path | None, Option(help="The comparison to draw: PNG, SVG or PDF.")] = None,
    as_json: Json = False,
) -> None:
    """Drive a rung open loop along a log, and score it. --column repeats."""
    from vdfmu.logs.columns import assignments
    from vdfmu.replaying import command

    result = command.replay(
        vehicle,
        log,
        rung=rung,
        column=assignments(column or ()),
        follow=follow,
        output=output,
        plot=plot,
        verbose=True,
    )
    if as_json:
        _print_json(command.as_data(result))
    else:
        command.show(result)


@app.command()
def fit(
    vehicle: Vehicle,
    logs: Annotated[list[Path], Argument(metavar="LOG...", help="CSV or MDF files.")],
    output: Annotated[Path, Option("--output", "-o", help="The vehicle file to write.")],
    rung: Annotated[str, Option(help="linear, single_track or twin_track.")] = "single_track",
    column: Columns = None,
    free: Annotated[
        Names, Option(metavar="PARAMETER", help="Default: tires, inertia, CG height, sensors.")
    ] = None,
    follow: Annotated[str | None, Option(help="speed or pedals. Default: speed, if any.")] = None,
    plot: Annotated[Path | None, Option(help="The comparison to draw: PNG, SVG or PDF.")] = None,
    as_json: Json = False,
) -> None:
    """Identify a vehicle's parameters from driving logs. --column and --free repeat."""
    from vdfmu.fitting import command
    from vdfmu.logs.columns import assignments

    result = command.fit(
        vehicle,
        logs,
        rung=rung,
        column=assignments(column or ()),
        free=_split(free),
        follow=follow,
        output=output,
        plot=plot,
        verbose=True,
    )
    if as_json:
        _print_json(command.as_data(result))
    else:
        command.show(result)


@app.command()
def sweep(
    vehicle: Annotated[str, Argument(help="A vehicle file, a preset such as sedan, or an FMU.")],
    maneuver: Annotated[str, Option(help="steady_circle, step_steer, braking, ...")],
    vary: Annotated[
        list[str], Option(metavar="NAME=LOW:HIGH:COUNT", help="A parameter, speed or amplitude.")
    ],
    rung: Annotated[str | None, Option(help="Default: the highest that suits.")] = None,
    random: Annotated[
        int | None, Option(metavar="N", help="Draw N points instead of a grid. Uses no COUNT.")
    ] = None,
    seed: Annotated[int | None, Option(help="For --random. Default: 0.")] = None,
    speed: Annotated[float | None, Option(help="The maneuver's, in m/s.")] = None,
    amplitude: Annotated[float | None, Option(help="The maneuver's, such as steer in rad.")] = None,
    settings: Annotated[
        Names, Option("--set", metavar="NAME=VALUE", help="A parameter or a constant input.")
    ] = None,
    road: Road = None,
    workers: Annotated[int | None, Option(help="Processes. Default: one a core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Of a Dask cluster.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A CSV file to write, or to resume.")
    ] = None,
    plot: Annotated[Path | None, Option(help="The figures to draw: PNG, SVG or PDF.")] = None,
    as_json: Json = False,
) -> None:
    """Run a maneuver over a grid or a random sample of parameters. --vary and --set repeat."""
    from vdfmu.settings import assignments
    from vdfmu.sweeping import command

    table = command.sweep(
        vehicle,
        maneuver,
        vary,
        rung=rung,
        random=random,
        seed=seed,
        speed=speed,
        amplitude=amplitude,
        set=assignments(settings or ()),
        road=road,
        workers=workers,
        scheduler=scheduler,
        output=output,
        plot=plot,
        verbose=True,
    )
    if as_json:
        _print_json(command.as_data(table))
    else:
        command.show(table, with_rows=not output)


def _split(lists: Names) -> list[str]:
    return [name for names in lists or () for name in names.split(",")]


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
