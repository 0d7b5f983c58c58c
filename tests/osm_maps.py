"""Small OpenStreetMap files, in each of its formats."""

import json

import osmium

KINDS = {"n": "node", "w": "way", "r": "relation"}


def tags_of(text):
    """From "key=value key=value". A + in a value stands for a space."""
    return dict(tag.replace("+", " ").split("=") for tag in text.split())


def elements(nodes, ways, relations=(), tagged=None):
    """Nodes are at thousandths of a degree, and a relation's members read "w1:from n2:via"."""
    found = [
        {"type": "node", "id": node, "lon": x / 1000, "lat": y / 1000}
        | {"tags": tags_of((tagged or {}).get(node, ""))}
        for node, (x, y) in nodes.items()
    ]
    for way, (refs, tags) in ways.items():
        found.append({"type": "way", "id": way, "nodes": list(refs), "tags": tags_of(tags)})
    for number, (members, tags) in enumerate(relations, 1):
        pairs = (member.split(":") for member in members.split())
        listed = [{"type": KINDS[one[0]], "ref": int(one[1:]), "role": role} for one, role in pairs]
        found.append({"type": "relation", "id": number, "members": listed, "tags": tags_of(tags)})
    return found


def as_xml(found):
    def attributes(fields):
        return " ".join(f'{k}="{v}"' for k, v in fields.items() if not isinstance(v, list | dict))

    parts = []
    for one in found:
        parts.append(f"<{one['type']} {attributes({k: one[k] for k in one if k != 'type'})}>")
        parts += [f'<nd ref="{node}"/>' for node in one.get("nodes", ())]
        parts += [f"<member {attributes(member)}/>" for member in one.get("members", ())]
        parts += [f'<tag k="{key}" v="{value}"/>' for key, value in one["tags"].items()]
        parts.append(f"</{one['type']}>\n")
    return f'<osm version="0.6">\n{"".join(parts)}</osm>\n'


def write(folder, found, kind="xml"):
    path = folder / "map.osm"
    path.write_text(json.dumps({"elements": found}) if kind == "json" else as_xml(found), "utf-8")
    if kind != "pbf":
        return path
    pbf = osmium.io.File(str(folder / "map.pbf"), "pbf,pbf_compression=none")
    with osmium.SimpleWriter(pbf, overwrite=True) as writer:
        osmium.apply(str(path), writer)
    return folder / "map.pbf"
