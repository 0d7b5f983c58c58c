"""Tracks on real maps, judged by the audit of the benchmarks, which reads the map by itself."""

import json
import runpy

import numpy as np
import pytest
from support import ROOT

import icosian
from icosian.core.problem import data_of

Audit = runpy.run_path(str(ROOT / "benchmarks" / "audit.py"))["Audit"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Helsinki.osm.pbf", "north-bayreuth.osm.gz"])
def test_only_the_first_map_rules_drive_illegally(data, tmp_path, name):
    audit = Audit(roads := data / "streets" / name, "drive")

    def faults(answer):
        answer.save(path := tmp_path / "track.geojson")
        found = audit.faults(
            json.loads(path.read_bytes())["features"][-1]["geometry"]["coordinates"]
        )
        return found["banned turn"] + found["barrier"] + found["wrong way"]

    for rules in (1, 2):
        network = icosian.read_network(roads, mode="drive", directed=True, map_rules=rules)
        stops = np.random.default_rng(0).choice(data_of(network).lines.ends(), 150)[:, ::-1]
        places = icosian.along_roads(icosian.Places.from_latlon(stops), roads, map_rules=rules)
        tour = icosian.shortest_tour(places, work_limit=2000, threads=2)
        route = icosian.postman_route(network, work_limit=20_000)
        assert [faults(tour) > 0, faults(route) > 0] == [rules == 1] * 2
