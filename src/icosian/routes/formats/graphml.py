"""GraphML, with its edges in the file's order and directions, which NetworkX would not keep."""

from xml.etree.ElementTree import Element

from icosian.core.errors import InputError, excerpt
from icosian.files.markup import parse_xml
from icosian.routes.formats.attributed import Arc, Attributed
from icosian.routes.formats.graph import read_attributed
from icosian.routes.formats.reading import Reading
from icosian.routes.problem import Network


def read_graphml(content: bytes | str, reading: Reading) -> Network:
    root, _ = parse_xml(content)
    graphs = root.findall(".//graph")
    if len(graphs) != 1 or root.find(".//hyperedge") is not None:
        raise InputError("GraphML must hold exactly one graph, with no groups or hyperedges")

    keys = root.findall("key")
    names = {key.get("id"): key.get("attr.name") or key.get("id", "") for key in keys}
    defaults = {
        kind: {
            names[key.get("id")]: default
            for key in keys
            if key.get("for", "all") in (kind, "all") and (default := key.findtext("default"))
        }
        for kind in ("graph", "node", "edge")
    }

    def attributes(element: Element, kind: str) -> dict[str, str]:
        items = ((item.get("key", ""), item.text or "") for item in element.findall("data"))
        return defaults[kind] | {names.get(key, key): text.strip() for key, text in items}

    graph = graphs[0]
    nodes = {node.get("id"): attributes(node, "node") for node in graph.findall("node")}
    usually = "true" if graph.get("edgedefault") == "directed" else "false"
    arcs = []
    for row, edge in enumerate(graph.findall("edge")):
        tail, head = edge.get("source"), edge.get("target")
        if tail is None or head is None:
            raise InputError(f"an edge lacks its source or target: {excerpt(edge.attrib)}", row=row)
        is_directed = edge.get("directed", usually) in ("true", "1")
        arcs.append(Arc(tail, head, is_directed, attributes(edge, "edge")))
    return read_attributed(Attributed(attributes(graph, "graph"), nodes, arcs), reading)
