import pickle
from typing import ClassVar

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from icosian import InputError, Network
from icosian.core.problem import data_of

ROWS = [(1, 2, 0.5), (2, 3, 4)]
COLUMNS = {"weight": [0.5, 4], "to": [2, 3], "from": [1, 2]}


class Frame:
    columns: ClassVar = list(COLUMNS)

    def __getitem__(self, heading):
        return np.array(COLUMNS[heading])


@pytest.mark.parametrize(
    "edges",
    [
        ROWS,
        map(list, ROWS),
        np.array(ROWS),
        COLUMNS,
        Frame(),
        pd.DataFrame(COLUMNS, index=[7, 3]),
        pd.DataFrame(ROWS),
        pd.DataFrame(COLUMNS).to_dict("records"),
        pd.DataFrame(COLUMNS).to_records(index=False),
    ],
)
def test_kinds_of_rows(edges):
    network = Network.from_edges(edges)
    assert (str(network.edges), network.lengths) == ("((1, 2), (2, 3))", (0.5, 4))


def test_arguments_take_the_place_of_columns():
    network = Network.from_edges(
        COLUMNS, lengths=[7, 8], oneway=[True, False], required=[0, 1], names=[np.nan, "x"]
    )
    assert (network.lengths, network.names) == ((7, 8), ("", "x"))
    assert (data_of(network).oneway.tolist(), data_of(network).required.tolist()) == (
        [1, 0],
        [False, True],
    )


@pytest.mark.parametrize(
    ("edges", "options", "cause"),
    [
        ("edges.csv", {}, "each edge must be"),
        (["ab"], {}, "row 0.*each edge must be"),
        ([(1, 2), (2, 3, 4)], {}, "row 1.*all alike"),
        ([(1, 2), (2, None)], {}, "row 1.*missing"),
        ([(1, "1")], {}, "differ only in type"),
        ([([1], 2)], {}, "a vertex must be"),
        ([(1, 2, -1)], {}, "negative"),
        ([(1, 2, np.inf)], {}, "not between"),
        ([(1, 2, 2**53 + 1)], {}, "held exactly"),
        ({"from": [1], "to": [2, 3]}, {}, "different numbers of rows"),
        ({1: [2], 2: [3]}, {}, "no columns are called from and to"),
        (pd.DataFrame([(1, 2, 3)], columns=["from", "to", "to"]), {}, "two columns"),
        (nx.path_graph(3), {}, "from_networkx"),
        (nx.MultiGraph([(1, 2)]).edges, {}, "from_networkx"),
        (nx.path_graph(3).edges(data=True), {}, "from_networkx"),
        (ROWS, {"lengths": [1]}, "2 edges"),
        (ROWS, {"oneway": [True]}, "2 edges"),
        (ROWS, {"required": [1, 2]}, "neither yes nor no"),
        (ROWS, {"names": "ab"}, "an entry for each edge"),
    ],
)
def test_refusals(edges, options, cause):
    with pytest.raises(InputError, match=cause):
        Network.from_edges(edges, **options)


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph, nx.DiGraph, nx.MultiDiGraph])
def test_networkx(kind):
    graph = kind([((0, 0), "q", {"weight": 2, "time": 9})])
    graph.add_node("lone")
    network = Network.from_networkx(graph)
    assert (network.vertices, network.lengths) == (((0, 0), "q", "lone"), (2,))
    assert data_of(network).oneway.tolist() == [graph.is_directed()]
    assert Network.from_networkx(graph, length="time").lengths == (9,)


def test_a_network_is_a_value():
    lengths = np.array([1.0, 2.0])
    network = Network.from_edges(ROWS, lengths=lengths)
    lengths[0] = 5
    assert network.lengths == (1, 2)
    assert {network} == {pickle.loads(pickle.dumps(network))}
    assert network != Network.from_edges(ROWS, lengths=[1, 2], directed=True)
    with pytest.raises(AttributeError):
        network.unit = "km"
