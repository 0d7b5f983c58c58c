"""`done`: reading recordings, and matching them to streets."""

import gzip
import io
import json
import sys
import zipfile
from itertools import pairwise

import numpy as np
import pytest
from recordings import METRES_A_DEGREE, fit, gpx, line_of, recorded, tcx, wander
from support import ROOT

from icosian import InputError, postman_route, read_network
from icosian.core.problem import data_of
from icosian.files.recordings import read_recordings

SEEDS = range(10)


def degrees(*corners):
    return np.array(corners) / METRES_A_DEGREE + (1, 0)


@pytest.fixture
def done(file):
    """The names of the ways that tracks have covered, from each way's corners in metres."""

    def find(ways, *tracks, **options):
        features = [
            {
                "properties": {"name": name, "highway": "residential", **dict(tags)},
                "geometry": {"type": "LineString", "coordinates": degrees(*corners).tolist()},
            }
            for name, (corners, *tags) in ways.items()
        ]
        path = file(json.dumps({"type": "FeatureCollection", "features": features}), "map.json")
        paths = [file(track, f"{number}.gpx") for number, track in enumerate(tracks)]
        network = read_network(path, done=paths, **options)
        return sorted(network.names[edge] for edge in network.done)

    return find


def run_along(*corners, seed=0, **noise):
    return recorded(degrees(*corners), np.random.default_rng(seed), **noise)


def ladder(apart):
    """Two parallel streets of three blocks each, and the four streets between them."""
    blocks = list(enumerate(pairwise(range(0, 601, 200))))
    ways = {f"south {n}": [[(west, 0), (east, 0)]] for n, (west, east) in blocks}
    ways |= {f"north {n}": [[(west, apart), (east, apart)]] for n, (west, east) in blocks}
    return ways | {f"rung {x}": [[(x, 0), (x, apart)]] for x in range(0, 601, 200)}


SOUTH = ["south 0", "south 1", "south 2"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("apart", "noise"),
    [(20, {"drift": 3}), (30, {"drift": 5}), (25, {"drift": 0, "jitter": 8}), (60, {"aside": -10})],
)
def test_a_noisy_run_covers_its_street_and_not_a_parallel_one(done, apart, noise, seed):
    assert done(ladder(apart), gpx(run_along((0, 0), (600, 0), seed=seed, **noise))) == SOUTH


def test_many_runs_do_not_add_up_to_a_parallel_street(done):
    tracks = [gpx(run_along((0, 0), (600, 0), seed=seed, aside=-4)) for seed in range(40)]
    assert done(ladder(35), *tracks) == SOUTH


@pytest.mark.parametrize("seed", SEEDS)
def test_a_street_that_is_crossed_or_passed_is_not_done(done, seed):
    ways = ladder(100) | {"stub": [[(200, 0), (200, -15)]], "other stub": [[(400, 0), (410, -20)]]}
    assert done(ways, gpx(run_along((0, 0), (600, 0), seed=seed, aside=6))) == SOUTH
    assert done(ways, gpx(run_along((250, -100), (350, 200), seed=seed))) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_short_edges_and_dead_ends_are_covered(done, seed):
    corners = [(0, 0), (100, 0), (104, 0), (112, 0), (112, 80)]
    ways = {str(n): [list(ends)] for n, ends in enumerate(pairwise(corners))}
    assert done(ways, gpx(run_along(*corners, *corners[::-1], seed=seed))) == [*"0123"]


def test_half_a_street_is_not_done_but_two_halves_are(done):
    west, east = gpx(run_along((0, 0), (310, 0))), gpx(run_along((600, 0), (290, 0)))
    assert done(ladder(100), west) == ["south 0"]
    assert done(ladder(100), west, east) == SOUTH


@pytest.mark.parametrize("times", [True, False])
def test_a_gap_covers_nothing_even_along_a_street(done, times):
    before, after = run_along((0, 0), (210, 0)), run_along((390, 0), (600, 0))
    for segments in ([before, after], [np.vstack([before, after])]):
        assert done(ladder(100), gpx(*segments, times=times)) == ["south 0", "south 2"]


def test_a_wait_a_lost_second_and_a_wild_point_do_no_harm(done):
    points = np.delete(run_along((0, 0), (600, 0)), range(100, 108), axis=0)
    points[40] = degrees((120, 100))
    wait = degrees((200, 0)) + np.random.default_rng(0).normal(0, 3e-5, (300, 2))
    assert done(ladder(100), gpx(np.insert(points, 67, wait, axis=0))) == SOUTH


def test_a_drawn_line_needs_only_its_corners(done):
    track = gpx(degrees((0, 0), (600, 0), (600, 100)), times=False)
    assert done(ladder(100), track) == ["rung 600", *SOUTH]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("tags", [[("footway", "sidewalk")], []])
def test_a_pavement_counts_for_its_street(done, tags, seed):
    ways = {"street": [[(0, 0), (300, 0)]]}
    ways["pavement"] = [[(0, 10), (300, 10)], ("highway", "footway"), *tags]
    ways["park path"] = [[(0, 45), (300, 45)], ("highway", "path")]
    on_pavement, in_park = (gpx(run_along((0, y), (300, y), seed=seed, drift=2)) for y in (10, 45))
    assert done(ways, on_pavement) == ["pavement", "street"]
    assert done(ways, in_park) == ["park path"]


def test_the_edge_of_a_square_counts_for_the_street_beside_it(done):
    outline = [(0, 8), (300, 8), (300, 90), (0, 90), (0, 8)]
    ways = {"square": [outline, ("highway", "pedestrian"), ("area", "yes")]}
    ways["street"] = [[(0, 0), (300, 0)]]
    assert done(ways, gpx(run_along((0, 8), (300, 8), drift=1))) == ["street"]


def test_each_side_of_a_street_is_done_in_its_own_direction(done):
    ways = {"both": [[(0, 0), (200, 0)]], "one-way": [[(400, 0), (200, 0)], ("oneway", "yes")]}
    there, back = gpx(run_along((0, 0), (400, 0))), gpx(run_along((400, 0), (0, 0)))
    assert done(ways, there, directed=True) == ["both", "one-way"]
    assert done(ways, there, back, directed=True) == ["both", "both", "one-way"]


def test_the_side_that_is_left_runs_against_the_track(file):
    line = {"type": "LineString", "coordinates": degrees((0, 0), (200, 0)).tolist()}
    track = file(gpx(run_along((200, 0), (0, 0))), "back.gpx")
    network = read_network(file(json.dumps(line), "map.json"), done=track, directed=True)
    assert data_of(network).oneway[list(network.required)].tolist() == [1]


@pytest.mark.parametrize("directed", [False, True])
def test_a_planned_route_leaves_nothing_of_a_real_town(data, tmp_path, directed):
    path = data / "streets" / "monaco.osm.gz"
    route = postman_route(read_network(path, directed=directed), work_limit=100)
    route.save(tmp_path / "route.gpx")
    left = read_network(path, directed=directed, done=tmp_path / "route.gpx").required
    assert set(left) <= set(route.left_out)


def test_runs_through_a_real_city(data, file):
    path, rng = data / "streets" / "campo-grande.osm.gz", np.random.default_rng(0)
    whole = data_of(read_network(path))
    walks = [steps for _, steps in zip(range(20), wander(whole, rng, 10_000), strict=False)]
    tracks = [gpx(recorded(line_of(whole, steps), rng, aside=5)) for steps in walks]
    found = read_network(path, done=[file(one, f"{n}.gpx") for n, one in enumerate(tracks)]).done
    truth = np.unique(np.concatenate(walks) // 2)
    wrong = whole.lengths[np.setxor1d(found, truth)].sum()
    assert wrong < 0.04 * whole.lengths[truth].sum()


POINTS = run_along((0, 0), (60, 0))
GPX = gpx(POINTS)


def read(*paths):
    notes = []
    return [one.points for one in read_recordings(paths, notes)], notes


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def swapped(text):
    for lon, lat in POINTS:
        pair = f'lat="{lat:.7f}" lon="{lon:.7f}"'
        text = text.replace(pair, f"lon = '{lon:.7f}'\n lat='{lat:.7f}'")
    return text


FORMS = {
    "gpx": GPX,
    "gzip": gzip.compress(GPX),
    "utf-16": GPX.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
    "byte order mark": b"\xef\xbb\xbf" + GPX,
    "other attributes": swapped(GPX.decode()),
    "prefixes": GPX.replace(b"<gpx", b"<g:gpx").replace(b"<trk", b"<g:trk"),
    "comment": GPX.replace(b"<trkseg>", b'<trkseg><!-- <trkpt lat="5" lon="5"/> -->'),
    "no fix": GPX.replace(b"<trkseg>", b'<trkseg><trkpt lat="0" lon="0"/><trkpt lat="" lon=""/>'),
    "cut short": GPX[:-60],
    "tcx": tcx(POINTS),
    "fit": fit(POINTS),
    "fit with no checksum": fit(POINTS)[:-2],
    "fit with a wrong checksum": fit(POINTS)[:-2] + b"??",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_recording_gives_its_points(form, file):
    (points,), notes = read(file(FORMS[form], "activity"))
    np.testing.assert_allclose(points, POINTS, atol=1e-7)
    assert not notes


@pytest.mark.parametrize("is_zipped", [False, True])
def test_an_export_gives_its_activities_and_names_its_bad_files(is_zipped, file, tmp_path):
    members = {
        "activities/1.fit.gz": gzip.compress(fit(POINTS)),
        "activities/2.TCX.gz": gzip.compress(tcx(POINTS)),
        "activities/3.gpx": GPX,
        "activities/treadmill.gpx": gpx(),
        "activities/broken.fit.gz": gzip.compress(fit(POINTS))[:40],
        "activities/._3.gpx": b"\0\5",
        "uploads/part1.zip": zipped({"4.fit": fit(POINTS)}),
        "routes/planned.gpx": GPX,
        "media/photo.jpg": b"\xff\xd8",
        "activities.csv": b"id\n1\n",
    }
    path = file(zipped(members), "export.zip")
    if not is_zipped:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(path := tmp_path / "export")
    found, (note,) = read(path)
    assert len(found) == 4
    assert "passed over 1 file" in note
    assert "broken.fit.gz (cannot be unpacked" in note


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (gpx(), "a.gpx", "no track with positions"),
        (b"lat,lon\n1,2\n", "a.csv", "not a GPX, TCX or FIT file"),
        (GPX.replace(b'lon="1.', b'lon="1,'), "a.gpx", "is no latitude or longitude"),
        (fit(POINTS)[:20], "a.fit", "damaged FIT file"),
        (zipped({"a.gpx": GPX})[:-30], "a.zip", "damaged archive"),
        (gzip.compress(b" " * 20_000_000), "a.gpx.gz", "larger than the limit"),
    ],
    ids=range(6),
)
def test_a_bad_file_that_is_named_is_an_error(content, name, cause, file):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(file(content, name))


def test_fit_files_in_a_folder_name_their_missing_package(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "fitfast", None)
    with pytest.raises(InputError, match=r"pip install 'icosian\[fit\]'"):
        read(file(fit(POINTS), "a.fit").parent)


def test_tracks_that_are_missing_or_elsewhere_give_a_warning(file, tmp_path):
    path = file('{"type": "LineString", "coordinates": [[5, 5], [5, 6]]}', "map.json")
    assert "has no GPX, TCX or FIT track" in data_of(read_network(path, done=tmp_path)).warnings[0]
    network = read_network(path, done=file(GPX, "run.gpx"))
    assert data_of(network).warnings == ("the tracks cover none of these streets",)


@pytest.mark.parametrize("extension", ["gpx", "tcx", "fit"])
def test_our_own_course_covers_all_of_its_route(tmp_path, extension):
    park = ROOT / "examples" / "park.geojson"
    postman_route(read_network(park)).save(path := tmp_path / f"all.{extension}")
    assert not read_network(park, done=path).required
