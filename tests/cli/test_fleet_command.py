"""`icosian fleet`, and the commands that check and batch its answers."""

import json
import shutil

import pytest
from support import ROOT

import icosian

EXAMPLES = ROOT / "examples"
DELIVERIES, VANS = EXAMPLES / "deliveries.csv", EXAMPLES / "vans.csv"
QUICK = ("--threads", 1, "--work-limit", 2000)
CVRP = (
    "TYPE : CVRP\nDIMENSION : 4\nEDGE_WEIGHT_TYPE : EUC_2D\nCAPACITY : 5\nNODE_COORD_SECTION\n"
    "1 0 0\n2 2 3\n3 0 5\n4 -3 -4\nDEMAND_SECTION\n1 0\n2 2\n3 3\n4 4\nDEPOT_SECTION\n1\n-1\nEOF\n"
)


def test_the_summary_says_what_was_read_and_what_each_vehicle_does(run):
    result = run("fleet", DELIVERIES, "--speed", "25km/h", "--vehicles", VANS, *QUICK)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Demand as demand, Service (min) as service" in result.stdout
    assert "at most 3 vehicles of 3 kinds, from Bakery" in result.stdout
    assert "Large van: stops" in result.stdout
    assert " of 35; travel" in result.stdout


def test_the_summary_gives_the_rounding_and_the_stops_left_out(run, file):
    result = run("fleet", file(CVRP), "--capacity", 3, "--drop", *QUICK)
    assert "rounded to the nearest whole number" in result.stdout
    assert "left out: 1 stop\n        4: " in result.stdout
    assert run("fleet", file(CVRP), "--capacity", 3, *QUICK).returncode == 1


def test_the_summary_says_how_much_of_the_value_is_prizes(run, file):
    text = run("fleet", file("x,y,prize\n0,0,\n3,4,\n90,0,7\n"), *QUICK).stdout
    assert "left out: 1 stop (the travel above includes 7 of prizes)" in text


def test_the_summary_of_many_trips_is_cut_short(run, file):
    stops = file("x,y,demand\n0,0,0\n" + "".join(f"{n},1,1\n" for n in range(60)))
    text = run("fleet", stops, "--capacity", 1, *QUICK).stdout
    assert "(48 more trips" in text
    assert len(text.splitlines()) < 30


def test_an_answer_is_checked_with_no_flags_and_moved_files_are_named(run, tmp_path):
    for name in ("park.geojson", "park_stops.csv"):
        shutil.copy(EXAMPLES / name, tmp_path)
    (tmp_path / "team.csv").write_text("name,max_length\nNorth,3km\nSouth,3km\n")
    flags = ("--roads", "park.geojson", "--mode", "walk", "--vehicles", "team.csv")
    flags += ("--depart", "9am", "--service", "5min", "--shift", "1h", "--start-row", 3)
    assert run("fleet", "park_stops.csv", *flags, *QUICK, "-o", "plan.json").returncode == 0
    assert run("check", "park_stops.csv", "plan.json").returncode == 0
    (tmp_path / "team.csv").rename(tmp_path / "moved.csv")
    (tmp_path / "park.geojson").unlink()
    assert "name its street file" in run("check", "park_stops.csv", "plan.json").stderr
    again = ("check", "park_stops.csv", "plan.json", "--roads", EXAMPLES / "park.geojson")
    assert "name its table of vehicles" in run(*again).stderr
    assert run(*again, "--vehicles", "moved.csv").returncode == 0
    assert "is for a .sol" in run(*again, "--shift", "2h").stderr


@pytest.mark.parametrize(
    ("sol", "flags", "status"),
    [
        ("Route #1: 1 2\nRoute #2: 3\nCost 22\n", (), 0),
        ("Route #1: 1 2\nRoute #2: 3\nCost 21.4\n", ("--rounding", "one-decimal"), 0),
        ("Route #1: 1 2\nRoute #2: 3\nCost 21\n", (), 1),
        ("Route #1: 1 2\nRoute #2: 3\n", ("--vehicles", 1), 1),
        ("Route #1: 1 2 3\n", (), 1),
        ("Route #1: 1 2 3\n", ("--capacity", 9), 0),
        ("Route #1: 1 2\n", (), 1),
        ("Route #1: one\n", (), 2),
    ],
)
def test_another_solvers_plan_is_checked(run, file, sol, flags, status):
    assert run("check", file(CVRP), file(sol, "other.sol"), *flags).returncode == status


def test_a_published_plan_is_checked(data):
    problem = icosian.read_fleet_problem(data / "fleet" / "X-n101-k25.vrp")
    assert "value" in icosian.check(problem, data / "fleet" / "X-n101-k25.sol").verified


def test_yesterdays_plan_starts_todays(run, file):
    flags = ("--speed", 25, "--capacity", 30, *QUICK, "--json")
    plan = file(run("fleet", DELIVERIES, *flags).stdout, "plan.json")
    header, depot, *rows = DELIVERIES.read_text().splitlines()
    today = file("\n".join([header, depot, *rows[:0:-1]]))
    answer = json.loads(run("fleet", today, "--initial", plan, *flags).stdout)
    assert answer["value"] <= json.loads(plan.read_text())["value"]
    assert sum(len(trip["stops"]) for trip in answer["trips"]) == len(rows) - 1


def test_a_batch_shares_its_table_of_vehicles(run, file):
    vans = file("name,capacity\nA,5\nB,5\n", "vans.csv")
    flags = ("--vehicles", "vans.csv", "--depart", 3, "--rounding", "nearest", "--jobs", 1)
    batch = ("batch", "fleet", file(CVRP), *flags, "--work-limit", 2000, "--out", "all.jsonl")
    assert run(*batch).returncode == 0
    line = vans.with_name("all.jsonl")
    assert json.loads(line.read_text())["value"] == 22
    assert run("check", file(CVRP), line).returncode == 0
    assert "1 done before" in run(*batch).stdout
    vans.write_text("name,capacity\nA,9\n")
    assert "done before" not in run(*batch).stdout
    (answer,) = icosian.solve_files("fleet", [file(CVRP)], vehicles=2, work_limit=2000, jobs=1)
    assert answer["value"] == 22


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ((), "there are no travel times: give --roads, --costs or --speed"),
        (("--speed", 25, "--shift", 8), "for hours, write 8h"),
        (("--speed", 25, "--depart", "5:00"), "before the depot opens"),
        (("--speed", 25, "--start-row", 14), "--start-row must be from 1 to 13, not 14"),
        (("--speed", 25, "--mode", "walk"), "--mode needs --roads"),
        (("--speed", 25, "--rounding", "none"), "only for straight lines between x and y"),
        (("--speed", 25, "--vehicles", VANS, "--out", VANS), "it is the input"),
    ],
)
def test_a_slip_is_refused_in_one_line(run, flags, cause):
    result = run("fleet", DELIVERIES, *flags)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


def test_a_tour_of_a_fleets_file_points_to_this_command(run, file):
    assert "is for icosian fleet" in run("tour", file(CVRP)).stderr
