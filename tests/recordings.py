"""Simulated runs along a network, and the files in which devices and apps record them."""

import struct
from collections import defaultdict
from functools import reduce

import numpy as np
from scipy.signal import lfilter

METRES_A_DEGREE = 111_195
START = 1_000_000_000  # seconds, by FIT's clock


def wander(network, rng, metres, among=None):
    """The steps of a walk that takes new edges where it can, and turns back only if it must."""
    exits = defaultdict(list)
    origins = np.column_stack([network.tails, network.heads]).ravel().tolist()
    for step, origin in enumerate(origins):
        if among is None or among[step // 2]:
            exits[origin].append(step)
    while True:
        steps, seen, length = [rng.choice(exits[rng.choice(list(exits))])], set(), 0
        while length < metres:
            seen.add(steps[-1] // 2)
            length += max(network.lengths[steps[-1] // 2], 1)
            onward = [step for step in exits[origins[steps[-1] ^ 1]] if step != steps[-1] ^ 1]
            fresh = [step for step in onward if step // 2 not in seen] or onward or [steps[-1] ^ 1]
            steps.append(fresh[rng.integers(len(fresh))])
        yield np.array(steps[:-1], dtype=np.int32)


def line_of(network, steps):
    return network.lines.along(steps >> 1, steps & 1 == 0).joined()


def recorded(line, rng, *, drift=4, jitter=1, aside=0, stride=3):
    """A point each `stride` metres, `aside` metres to the right of a line of (lon, lat).

    The error on each axis is a `drift` that lasts for about a minute, and a `jitter` of each point.
    """
    line = np.asarray(line, dtype=float)
    scale = METRES_A_DEGREE * np.array([np.cos(np.radians(line[0, 1])), 1])
    corners = (line - line[0]) * scale
    posts = np.append(0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T)))
    places = np.linspace(0, posts[-1], int(posts[-1] / stride) + 2)

    def at(metres):
        return np.column_stack([np.interp(metres, posts, axis) for axis in corners.T])

    east, north = (at(places + 8) - at(places - 8)).T / 16
    kept = np.exp(-stride / 180)
    shocks = rng.normal(0, drift, (len(places), 2))
    shocks[1:] *= np.sqrt(1 - kept**2)
    error = lfilter([1], [1, -kept], shocks, axis=0) + rng.normal(0, jitter, shocks.shape)
    return line[0] + (at(places) + aside * np.column_stack([north, -east]) + error) / scale


def _clock(second):
    return f"2021-09-08T{second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}Z"


def gpx(*segments, times=True):
    """As Strava writes it, with a heart rate at each point."""
    parts = ['<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.1" creator="test"']
    parts.append(' xmlns="http://www.topografix.com/GPX/1/1" xmlns:x="urn:x">\n <trk>\n')
    for points in segments:
        parts.append("  <trkseg>\n")
        parts += [
            f'   <trkpt lat="{lat:.7f}" lon="{lon:.7f}">\n    <ele>531.2</ele>\n'
            + (f"    <time>{_clock(second)}</time>\n" if times else "")
            + "    <extensions>\n     <x:TrackPointExtension>\n      <x:hr>148</x:hr>\n"
            "     </x:TrackPointExtension>\n    </extensions>\n   </trkpt>\n"
            for second, (lon, lat) in enumerate(np.asarray(points).tolist())
        ]
        parts.append("  </trkseg>\n")
    return "".join([*parts, " </trk>\n</gpx>\n"]).encode()


def tcx(points):
    """With spaces before the declaration, as in Strava's exports, and a first point with no fix."""
    rows = "".join(
        f"<Trackpoint><Time>{_clock(second)}</Time><Position>\n<LatitudeDegrees>{lat:.7f}"
        f"</LatitudeDegrees>\n<LongitudeDegrees>{lon:.7f}</LongitudeDegrees></Position>"
        "<AltitudeMeters>531.2</AltitudeMeters>"
        "<HeartRateBpm><Value>148</Value></HeartRateBpm></Trackpoint>\n"
        for second, (lon, lat) in enumerate(points.tolist())
    )
    return (
        '     <?xml version="1.0" encoding="UTF-8"?>\n<TrainingCenterDatabase><Activities>'
        f"<Activity><Lap><Track><Trackpoint><Time>{_clock(0)}</Time></Trackpoint>{rows}</Track></Lap>"
        "</Activity></Activities></TrainingCenterDatabase>\n"
    ).encode()


_CRC = [reduce(lambda crc, _: crc >> 1 ^ 0xA001 * (crc & 1), range(8), byte) for byte in range(256)]


def _with_crc(data):
    crc = 0
    for byte in data:
        crc = crc >> 8 ^ _CRC[(crc ^ byte) & 255]
    return data + struct.pack("<H", crc)


def fit(points):
    """An activity whose records have a time, a position and a heart rate. The first has no fix."""
    body = struct.pack("<BBBHB3B2B", 0x40, 0, 0, 0, 1, 0, 1, 0, 0, 4)
    body += struct.pack("<BBBHB12B", 0x40, 0, 0, 20, 4, 253, 4, 134, 0, 4, 133, 1, 4, 133, 3, 1, 2)
    rows = [(2**31 - 1,) * 2, *np.round(points * 2**31 / 180).astype(int).tolist()]
    body += b"".join(
        struct.pack("<BIiiB", 0, START + second, lat, lon, 148)
        for second, (lon, lat) in enumerate(rows)
    )
    return _with_crc(_with_crc(struct.pack("<BBHI4s", 14, 0x20, 2100, len(body), b".FIT")) + body)
