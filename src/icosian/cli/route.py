"""`icosian route`"""

from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from icosian.cli import networks, options
from icosian.cli.options import Limits

if TYPE_CHECKING:
    from icosian.routes.answer import Route

_LIMIT = "Stop after this long. With optional or mixed edges, or banned turns, it is 10."


class UTurns(StrEnum):
    ALLOW = "allow"
    DEAD_ENDS = "dead-ends"


def route(
    file: networks.File,
    start: networks.Start = None,
    end: Annotated[
        str | None,
        Option(metavar="V", help="End at this vertex or position, given as for --start."),
    ] = None,
    is_open: Annotated[
        bool, Option("--open", help="The route need not end where it starts.")
    ] = False,
    u_turns: Annotated[
        UTurns | None,
        Option(
            help="Allow U-turns anywhere (the default), or only where there is no other way on."
        ),
    ] = None,
    directed: networks.Directed = False,
    mode: networks.Travel = options.Mode.WALK,
    map_rules: networks.MapRules = None,
    source: networks.Source = None,
    target: networks.Target = None,
    length: networks.Length = None,
    name: networks.Name = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    time_limit: Annotated[float | None, options.time_limit(_LIMIT)] = None,
    work_limit: options.WorkLimit = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: networks.Out = None,
    units: options.Units = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Find the shortest walk along every edge or street."""
    from icosian.cli import solving
    from icosian.routes.solve import postman_route

    columns = {"source": source, "target": target, "length": length, "name": name}
    reading = {"directed": directed, "mode": mode.value, "sheet": sheet, "encoding": encoding}
    shown_in = units.value if units else None
    network = networks.read(file, out or [], shown_in, map_rules=map_rules, **reading, **columns)
    limits = Limits(time_limit=time_limit, work_limit=work_limit, seed=seed, threads=threads)
    answer = solving.solve(
        lambda progress: postman_route(
            network,
            start=start,
            end=end,
            open=is_open,
            u_turns=(u_turns or UTurns.ALLOW).value,
            progress=progress,
            **limits,
        ),
        unit=network.unit,
        units=shown_in,
        quiet=quiet,
    )
    solving.warn(answer.warnings)
    text = None if quiet or as_json else _summary(answer, shown_in)
    solving.deliver(answer, text, out or [], partial(answer.save, units=shown_in), as_json=as_json)


def _summary(answer: "Route", units: str | None) -> str:
    from icosian.cli.solving import line, quality_lines
    from icosian.core.problem import data_of
    from icosian.geo.units import quantity_text
    from icosian.routes.answer import walks_of
    from icosian.routes.model import u_turns

    network, walk = data_of(answer.network), walks_of(answer)
    lines = [networks.edges_line(network), *quality_lines(answer, "length", units)]
    if answer.repeated is not None:
        share = f" ({answer.repeated / answer.value:.1%})" if answer.value else ""
        lines.insert(2, line("repeats", quantity_text(answer.repeated, answer.unit, units) + share))
    if walk is not None and len(walk.edges):
        if network.is_map:
            lines.append(line("U-turns", f"{u_turns(network, walk).sum():,}"))
        lines.append(networks.walk_line("route", network, walk, "route.csv"))
    return "\n".join(lines)
