"""What was stored with release 714a228 still opens, and programs written for it still work.

The stored files were written by that release. When a test here fails, mend the code, not the files.
"""

import inspect
import json
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal

import pytest
import typer
from typer.testing import CliRunner

import icosian
from icosian.cli.app import make_app

STORED = Path(__file__).parent / "stored"
MAPS = STORED / "format-1-maps"


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


ANSWERS = read_json(MAPS / "answers.json")
BATCH_COMMANDS = (MAPS / "batch" / "commands.txt").read_text(encoding="utf-8").splitlines()
RELEASED = read_json(STORED / "public-surface.json")
SOLVERS = {
    "tour": icosian.shortest_tour,
    "route": icosian.postman_route,
    "trail": icosian.fewest_trails,
}


def stored_files(name):
    """The paths of a stored answer's input, of the answer, and of its proof if it has one."""
    answer = MAPS / "answers" / f"{name}.json"
    words = ANSWERS[name]["command"].split()
    return MAPS / words[1], answer, answer.with_suffix(".proof") if "--proof" in words else None


def read_problem(path, answer, **rules):
    """The input, read as the answer's options say."""
    options = answer["options"]
    if answer["problem"] != "tour":
        return icosian.read_network(
            path, mode=options["mode"], directed=options["directed"], **rules
        )
    stops = icosian.read_places(path)
    return icosian.along_roads(stops, MAPS / options["roads"], mode=options["mode"], **rules)


def test_every_stored_answer_is_listed():
    assert {path.stem for path in (MAPS / "answers").iterdir()} == set(ANSWERS)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_stored_answer_checks_and_its_input_has_the_same_digest(name):
    path, answer_path, proof = stored_files(name)
    answer = read_json(answer_path)
    problem = read_problem(path, answer)
    report = icosian.check(problem, answer_path, proof=proof)
    assert list(report.verified) == ANSWERS[name]["verified"]
    solve = SOLVERS[answer["problem"]]
    assert (
        solve(read_problem(path, answer, map_rules=1), work_limit=1, threads=1).input
        == answer["input"]
    )


@pytest.mark.parametrize("name", ["tour-osm-drive", "route-geojson-walk-directed"])
def test_the_command_checks_a_stored_answer(name, run, tmp_path):
    shutil.copy(MAPS / "town.osm", tmp_path)  # The tour names its map by a relative path.
    path, answer, proof = stored_files(name)
    result = run("check", path, answer, "--json", *(["--proof", proof] if proof else []))
    assert result.returncode == 0, result.stdout + result.stderr
    verdict = json.loads(result.stdout)
    assert verdict["verified"] == ANSWERS[name]["verified"]
    assert verdict.keys() >= {"format", "accepted", "verified", "unverified", "reason"}


@pytest.fixture
def batch_results(tmp_path, monkeypatch):
    """A copy of the stored results, in the working directory with their inputs."""
    shutil.copytree(MAPS / "batch", tmp_path / "batch")
    shutil.copy(MAPS / "town.graphml", tmp_path)
    monkeypatch.chdir(tmp_path / "batch")
    return Path("results.jsonl")


@pytest.mark.parametrize("command", BATCH_COMMANDS, ids=lambda command: command.split()[2])
def test_a_batch_skips_what_the_release_has_solved(command, batch_results):
    before = batch_results.read_bytes()
    result = CliRunner().invoke(make_app(), shlex.split(command), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert "1 done before" in result.output
    assert batch_results.read_bytes() == before


def test_solve_files_skips_only_the_same_job(batch_results):
    with ThreadPoolExecutor(1) as executor:
        shared = {"results": batch_results, "executor": executor}
        [same] = icosian.solve_files("tour", ["library.csv"], open=True, **shared)
        [other] = icosian.solve_files("tour", ["library.csv"], **shared)
    assert same["skipped"]
    assert "skipped" not in other


@pytest.mark.parametrize(
    ("status", "command"),
    [
        (0, "trail batch/triangle.csv"),
        (1, "trail batch/star.csv"),
        (2, "trail missing.csv"),
        (3, "tiles hard-puzzle.txt --work-limit 1"),
    ],
)
def test_exit_statuses(status, command, run, tmp_path):
    shutil.copytree(MAPS, tmp_path, dirs_exist_ok=True)
    result = run(*command.split())
    assert result.returncode == status, result.stderr


def broken_promises(released, current, path=""):
    """What was removed or changed. A dictionary or a list may gain items; all else stays equal."""
    if isinstance(released, dict | list) and type(current) is type(released):
        for key in released:
            if key not in current:
                yield f"{path}/{key} is gone"
            elif isinstance(released, dict):
                yield from broken_promises(released[key], current[key], f"{path}/{key}")
    elif released != current:
        yield f"{path} was {released!r} and is {current!r}"


def describe_function(function):
    """The required parameters are also given as one text, so that a further one is a change."""
    parameters, required = {}, []
    for position, one in enumerate(inspect.signature(function).parameters.values()):
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            parameters[one.kind.description] = "any"
            continue
        kind = one.kind.description + ("" if one.kind is one.KEYWORD_ONLY else f" {position}")
        if one.default is one.empty:
            required.append(one.name)
        parameters[one.name] = kind if one.default is one.empty else f"{kind} = {one.default!r}"
    return parameters | {"required parameters": " ".join(required)}


def describe_object(instance):
    """Its public attributes, with the parameters of those that are methods."""
    names = [name for name in dir(instance) if not name.startswith("_") or name == "__len__"]
    values = {name: getattr(instance, name) for name in names if hasattr(instance, name)}
    methods = {name: value for name, value in values.items() if inspect.ismethod(value)}
    return {
        "attributes": list(values),
        "methods": {name: describe_function(method) for name, method in methods.items()},
    }


def describe_command(command):
    """Each spelling of each flag, each argument by its position, and each subcommand."""
    described, required = {}, []
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    for one in command.params:
        is_argument = one in arguments
        names = [f"argument {arguments.index(one)}"] if is_argument else one.opts
        takes = "a value" if is_argument or not one.is_flag else "no value"
        repeats = ", repeatable" if one.multiple or one.nargs == -1 else ""
        default = "required" if one.required else f"default {json.dumps(one.default)}"
        if one.required:
            required.append(names[0])
        for name in names:
            described[name] = f"{takes}{repeats}, {default}"
        # Versions of Typer keep the choices in different places, but all offer them to a shell.
        offered = [item.value for item in one.shell_complete(typer.Context(command), "")]
        if choices := [choice for choice in offered if choice]:
            described[f"choices of {names[0]}"] = choices
    for name, subcommand in getattr(command, "commands", {}).items():
        described[name] = describe_command(subcommand)
    help_flags = command.context_settings.get("help_option_names", [])
    return described | dict.fromkeys(help_flags, "help") | {"required": " ".join(required)}


def json_keys(answer):
    """Its keys, and those of the objects that describe its options and its edges."""
    keys = [*answer, *(f"options.{key}" for key in answer.get("options", ()))]
    edges = [edge for edge in answer.get("edges", ()) if isinstance(edge, dict)]
    return keys + sorted({f"edges.{key}" for edge in edges for key in edge})


def sample_answers():
    """An answer of each kind, both with and without a solution."""
    batch = MAPS / "batch"
    stops = icosian.read_places(MAPS / "stops.csv")
    on_roads = icosian.along_roads(stops, MAPS / "town.osm")
    unlinked = icosian.Places.from_matrix([[0, 1, None], [1, 0, None], [None, None, 0]])
    star = icosian.read_network(batch / "star.csv")
    apart = icosian.Network.from_edges([("a", "b"), ("c", "d")])
    puzzle = icosian.read_puzzle(batch / "tiles.txt", rim="0")
    flower = icosian.Puzzle(["1 1 1 1 1 1"] * 7, board="flower")
    hard = icosian.read_puzzle(MAPS / "hard-puzzle.txt")
    cross = icosian.read_scene(batch / "cross.txt")
    loans = icosian.read_scene(batch / "loans.csv", label="lend", want="yes")
    return {
        "tour": icosian.shortest_tour(stops),
        "tour along roads": icosian.shortest_tour(on_roads),
        "no tour": icosian.shortest_tour(unlinked),
        "route": icosian.postman_route(star),
        **{
            f"route on {name}": icosian.postman_route(icosian.read_network(MAPS / name))
            for name in ("town.osm", "town.geojson", "town.graphml")
        },
        "no route": icosian.postman_route(apart),
        "trail": icosian.euler_trail(icosian.read_network(batch / "triangle.csv")),
        "fewest trails": icosian.fewest_trails(star),
        "no trail": icosian.euler_trail(star),
        "tiling": icosian.solve_tiles(puzzle),
        "count": icosian.count_tilings(puzzle),
        "count at a limit": icosian.count_tilings(hard, work_limit=1),
        "one of all tilings": next(icosian.iter_tilings(puzzle)),
        "centres": icosian.solve_tiles(flower, centres=True),
        "no tiling": icosian.solve_tiles(icosian.read_puzzle(batch / "tiles.txt", rim="1")),
        "boxes": icosian.fewest_boxes(cross),
        "disjoint boxes": icosian.fewest_boxes(cross, disjoint=True),
        "rules": icosian.fewest_boxes(loans),
        "no boxes": icosian.fewest_boxes(icosian.Scene([[0, 0]], [[0, 0]])),
    }


def sample_objects(answers):
    """An instance of each public class that has attributes of its own."""
    tour, route, tiling, cover = (answers[name] for name in ("tour", "route", "tiling", "rules"))
    progress = []
    icosian.shortest_tour(tour.places, progress=progress.append)
    instances = [
        *(tour, route, answers["trail"], tiling, cover),
        *(tour.places, route.network, tiling.puzzle, cover.scene),
        *(tiling.placements[0], progress[-1], icosian.check(tour.places, tour)),
        *(icosian.InputError("a cause"), icosian.Interrupted(tour)),
    ]
    by_class = {type(instance).__name__: instance for instance in instances}
    return by_class | {"iter_tilings()": icosian.iter_tilings(tiling.puzzle)}


def sample_batch_lines(results):
    files = [MAPS / "batch" / "triangle.csv", MAPS / "missing.csv"]
    with ThreadPoolExecutor(1) as executor:
        first, again = [
            list(icosian.solve_files("trail", files, results=results, executor=executor))
            for _ in range(2)
        ]
    return {
        "batch answer": next(line for line in first if "status" in line),
        "batch error": next(line for line in first if "error" in line),
        "batch skip": next(line for line in again if "status" in line),
    }


def current_surface(folder):
    """The public surface, in the form of `public-surface.json`."""
    public = {name: getattr(icosian, name) for name in icosian.__all__}
    public |= {f"classic.{one}": getattr(icosian.classic, one) for one in icosian.classic.__all__}
    classes = {name: value for name, value in public.items() if inspect.isclass(value)}
    constructors = {"InputError", "Interrupted", "Placement", "Puzzle", "Scene"}
    answers = sample_answers()
    lines = sample_batch_lines(folder / "results.jsonl")
    documents = {name: answer.to_dict() for name, answer in answers.items()} | lines
    return {
        "names": [*public, *({"__version__"} & vars(icosian).keys())],
        "parameters": {
            name: describe_function(value)
            for name, value in public.items()
            if name in constructors or (callable(value) and name not in classes)
        },
        "base classes": {
            name: [
                base.__name__
                for base in value.__mro__[1:-1]
                if base in classes.values() or base.__module__ == "builtins"
            ]
            for name, value in classes.items()
        },
        "statuses": {status.name: status.value for status in icosian.Status},
        "objects": {name: describe_object(one) for name, one in sample_objects(answers).items()},
        "commands": describe_command(typer.main.get_command(make_app())),
        "JSON keys": {name: json_keys(document) for name, document in documents.items()},
    }


def test_the_public_surface_has_only_grown(tmp_path):
    assert list(broken_promises(RELEASED, current_surface(tmp_path))) == []


@pytest.mark.parametrize(
    ("changed", "is_allowed"),
    [
        (lambda a, b=1, *, c=2, added=None: None, True),
        (lambda a, b=1, added=None, *, c=2: None, True),
        (lambda a, b=1: None, False),
        (lambda renamed, b=1, *, c=2: None, False),
        (lambda a, b=1, *, c=3: None, False),
        (lambda a, added=None, b=1, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda a, b=1, *, c=2, added: None, False),
    ],
)
def test_a_function_may_only_gain_optional_parameters(changed, is_allowed):
    released = describe_function(lambda a, b=1, *, c=2: None)
    assert any(broken_promises(released, describe_function(changed))) != is_allowed


@pytest.mark.parametrize(
    ("kind", "spellings", "default", "is_allowed"),
    [
        (Literal["a", "b", "c"], ["--mode", "-m", "--added"], "a", True),
        (Literal["a"], ["--mode", "-m"], "a", False),
        (Literal["a", "b"], ["--mode"], "a", False),
        (Literal["a", "b"], ["--mode", "-m"], "b", False),
        (bool, ["--mode", "-m"], False, False),
    ],
)
def test_a_flag_may_only_gain_spellings_and_choices(kind, spellings, default, is_allowed):
    def describe(kind, spellings, default):
        def command(mode: Annotated[kind, typer.Option(*spellings)] = default):
            pass

        program = typer.Typer()
        program.command()(command)
        return describe_command(typer.main.get_command(program))

    released = describe(Literal["a", "b"], ["--mode", "-m"], "a")
    assert any(broken_promises(released, describe(kind, spellings, default))) != is_allowed


def test_a_removed_name_attribute_or_key_is_noticed(monkeypatch, tmp_path):
    to_dict = icosian.Tour.to_dict
    monkeypatch.setattr(icosian, "__all__", [one for one in icosian.__all__ if one != "Answer"])
    monkeypatch.setattr(icosian.Tour, "save_proof", property())  # Reading this raises an error.
    monkeypatch.setattr(
        icosian.Tour,
        "to_dict",
        lambda tour: {key: value for key, value in to_dict(tour).items() if key != "seconds"},
    )
    assert set(broken_promises(RELEASED, current_surface(tmp_path))) >= {
        "/names/Answer is gone",
        "/objects/Tour/attributes/save_proof is gone",
        "/JSON keys/tour/seconds is gone",
    }


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("park.balanced", "park.geojson"),
        ("park.capacity", "park.geojson"),
        ("park.outings", "park.geojson"),
        ("deliveries.vans", "deliveries.csv"),
    ],
)
def test_stored_trips_and_fleets_check_with_their_bounds(run, tmp_path, name, file):
    shutil.copytree(STORED / "trips-and-fleets", tmp_path, dirs_exist_ok=True)
    result = run("check", file, f"{name}.json", "--strict", "--json")
    assert "bound" in json.loads(result.stdout)["verified"]
