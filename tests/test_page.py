"""The interactive map, in headless Chromium. No request leaves the browser."""

import base64
import io
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support import ROOT
from walked import two_trips
from written_plans import written_plan

import icosian
from icosian import FleetProblem, Network, Places, postman_route, shortest_tour
from icosian.render.basemap import LAND
from icosian.render.colours import colour_of
from icosian.render.pictures import INK, ROUTE, START
from icosian.routes.write.draw import REPEATED

CHROMIUM = shutil.which("chromium")
# Every request is intercepted; besides, no name resolves, which stops the browser's own too.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-quic"]
WIDTH, HEIGHT, GREEN = 700, 500, "#00ff00"
PACIFIC = {"Tokyo": (35.7, 139.7), "San Francisco": (37.8, -122.4), "Suva": (-18.1, 178.4)}
TWO_FRAMES = "async () => { for (const _ of [1, 2]) await new Promise(requestAnimationFrame) }"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on the PATH")


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, has_touch=True)
        browser.close()


@pytest.fixture
def requests():
    return []


@pytest.fixture
def show(tab, requests, tmp_path):
    """Opens an answer's page. Tiles get this HTTP status and a green picture, or else no answer."""
    errors = []

    def note(error):
        errors.append(error)

    def show(answer, status=None):
        def respond(route):
            requests.append(route.request.url)
            if status is None:
                return route.abort()
            Image.new("RGB", (256, 256), GREEN).save(tile := io.BytesIO(), "PNG")
            headers = {"Access-Control-Allow-Origin": "*", "Content-Type": "image/png"}
            return route.fulfill(status=status, headers=headers, body=tile.getvalue())

        answer.save(path := tmp_path / "map.html")
        tab.route(re.compile("^http"), respond)
        tab.goto(path.as_uri())
        return tab

    tab.on("pageerror", note)
    yield show
    tab.goto("about:blank")
    tab.unroute_all(behavior="wait")
    tab.remove_listener("pageerror", note)
    assert not errors


def painted(page, colour=None, sheet="route"):
    """The (x, y) in the window of each pixel of a sheet that has this colour, or any."""
    page.evaluate(TWO_FRAMES)
    read = "canvas => [canvas.toDataURL(), canvas.parentNode.getBoundingClientRect().top]"
    url, top = page.eval_on_selector(f"#{sheet}", read)
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1])))) / 255
    fits = pixels[..., 3] > 0.5
    if colour:
        fits &= np.abs(pixels[..., :3] - to_rgb(colour)).max(axis=2) < 0.03
    return np.argwhere(fits)[:, ::-1] + (0.5, top + 0.5)


def start(page):
    marks = painted(page, START)
    return (marks.min(axis=0) + marks.max(axis=0)) / 2


def words(page, selector):
    return " ".join(page.inner_text(selector).split())


def pacific():
    return shortest_tour(Places.from_latlon(list(PACIFIC.values()), names=PACIFIC))


@pytest.mark.slow
@pytest.mark.parametrize("status", [None, 403], ids=["offline", "refused"])
def test_without_tiles_the_tour_crosses_the_pacific_over_coasts(show, requests, status):
    page = show(pacific(), status)
    expect(page.locator("#note")).to_have_text("Map tiles could not be loaded.")
    assert (len(requests), len(painted(page, sheet="tiles"))) == (1, 0)
    assert len(painted(page, LAND, "backdrop")) > 10_000
    (tokyo_x, tokyo_y), (across, down) = start(page), painted(page, ROUTE).T
    assert across.min() > tokyo_x - 10  # Nothing runs west, the long way round.
    assert down.min() < tokyo_y - 40  # The leg to San Francisco bends north.
    assert np.diff(np.unique(across)).max() == 1  # It has no gap at the date line.
    assert re.search(r"length (\S+) km bound \1 km status optimal", words(page, "header"))


def test_tiles_load_and_can_be_switched_off(show, requests):
    page = show(pacific(), 200)
    for _ in range(100):
        if len(painted(page, "#55ff55", "tiles")) > 0.85 * WIDTH * HEIGHT:
            break
    else:
        pytest.fail("the tiles do not cover the map")
    # At zoom 3 the world has 8 columns: Tokyo is in the last, and San Francisco in the second.
    server = "https://tile.openstreetmap.org"
    assert {f"{server}/3/7/3.png", f"{server}/3/1/3.png"} <= set(requests)
    assert len(requests) == len(set(requests))
    assert words(page, "footer") == "© OpenStreetMap contributors"
    page.click("#switch")
    assert not len(painted(page, sheet="tiles"))


def test_every_way_to_move_the_map(show, requests):
    page = show(shortest_tour(Places.from_xy([(4, 4), (0, 0), (10, 0), (10, 10), (0, 10)])))
    box = page.locator("#map").bounding_box()
    middle = np.array([WIDTH / 2, box["y"] + box["height"] / 2])
    first = start(page) - middle
    touch = page.context.new_cdp_session(page)

    def drag():
        page.mouse.move(*middle)
        page.mouse.down()
        page.mouse.move(*(middle + 30))
        page.mouse.up()

    def wheel():
        page.mouse.move(*(middle - first))
        page.mouse.wheel(0, -240)

    def pinch():
        for kind, spans in (("Start", (-40, 40)), ("Move", (-80, 80)), ("End", ())):
            fingers = [{"x": middle[0] + span, "y": middle[1]} for span in spans]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})

    for move, expected in [
        (lambda: page.click("#zoom-in"), 2 * first),
        (lambda: page.keyboard.press("+"), 2 * first),
        (lambda: page.keyboard.press("ArrowLeft"), np.add(first, (100, 0))),
        (drag, first + 30),
        (wheel, 3 * first),
        (pinch, 2 * first),
    ]:
        page.keyboard.press("0")
        move()
        assert start(page) - middle == pytest.approx(expected, abs=3)
    assert not requests


def test_a_stop_tells_its_name_as_text(show):
    names = ["</script><img src=x onerror=alert(1)>", "<!--<script>&amp; $data", "a\x00\u2028b"]
    tour = shortest_tour(Places.from_xy([(0, 0), (3, 0), (3, 4)], names=names))
    page = show(replace(tour, closed=False, value=7.0, bound=6.5, status=icosian.Status.FEASIBLE))
    assert words(page, "header").endswith("7 bound 6.5 gap 7.15% status feasible start end")
    page.mouse.move(*start(page))
    assert words(page, "#card") == f"1. {names[0]} next leg 3 total to here 0"
    assert page.locator("img").count() == 0
    page.mouse.move(5, 200)
    expect(page.locator("#card")).to_be_hidden()
    page.touchscreen.tap(*painted(page, INK)[0])  # The end is the highest stop.
    assert words(page, "#card") == "3. a b total to here 7"
    page.keyboard.press("p")
    assert words(page, "#card") == f"2. {names[1]} next leg 4 total to here 3"


def test_a_route_shows_what_it_repeats_and_each_visit(show):
    network = Network.from_edges([("a", "b", 2), ("b", "c", 3), ("c", "a", 4), ("a", "d", 5)])
    page = show(postman_route(network, start="d"))
    assert words(page, "header").endswith("19 bound 19 status optimal repeated 5 start repeated")
    band = painted(page, REPEATED)
    assert np.hypot(*(band - start(page)).T).min() < 15 < 100 < np.ptp(band, axis=0).max()
    # The last leg returns along the band, and its number stands 40 pixels out of the junction.
    junction = band[np.hypot(*(band - start(page)).T).argmax()]
    heading = (start(page) - junction) / np.hypot(*(start(page) - junction))
    page.mouse.move(*(junction + 30 * heading))
    assert words(page, "#card").startswith("5. a")
    page.click("#previous")
    assert words(page, "#card") == "5. a to d next leg 5 of that, repeated 5 total to here 14"


def test_trails_and_the_smallest_answers_open(show):
    park = icosian.read_network(ROOT / "examples" / "park.geojson")
    page = show(icosian.fewest_trails(park))
    page.keyboard.press("p")
    assert "trail 6" in words(page, "#card")
    assert len(painted(show(shortest_tour(Places.from_latlon([(90, 180)]))), START)) > 100
    assert not len(painted(show(postman_route(Network.from_edges([])))))


def test_a_split_route_has_a_colour_and_a_button_for_each_trip(show, tmp_path):
    page = show(two_trips(tmp_path))
    legend = "start not serving left out Trip 1: 759 m Trip 2: 890 m"
    assert words(page, "#legend") == legend
    (middle, level), west = start(page), painted(page, colour_of(1))
    assert west[:, 0].max() < middle + 5
    assert painted(page, colour_of(0))[:, 0].min() > middle - 5
    page.get_by_role("button", name="Trip 2").click()
    assert words(page, "#trip") == "Trip 2: 890 m serves 222 m"
    assert not len(painted(page, colour_of(0)))
    # The way out runs west from the start, and has gaps.
    (middle, level), west = start(page), painted(page, colour_of(1))
    way_out = np.unique(west[np.abs(west[:, 1] - level) < 2, 0])
    assert len(way_out) > 50
    assert (np.diff(way_out) > 1).sum() > 10
    page.keyboard.press("n")
    page.keyboard.press("n")
    told = "2. Far trip 2 turn right next leg 222 m serves yes total to here 222 m"
    assert words(page, "#card") == told


def two_vans():
    """Ann drives to the east and Bo to the west, and the stop in the south is left out."""
    places = Places.from_xy([(0, 0), (3, 4), (6, 0), (-3, 4), (0, -5)], names="DABCE")
    vehicles = [{"name": "Ann"}, {"name": "<i>Bo"}]
    needs = {
        "demand": [0, 2, 3, 4, 9],
        "earliest": [0, 0, 12, 0, 0],
        "latest": [99, 99, 20, 99, 99],
    }
    problem = FleetProblem(places, vehicles=vehicles, capacity=6, depart=0, **needs)
    return written_plan(problem, [[1, 2], [3]])


def test_a_plan_has_a_colour_for_each_vehicle_and_a_card_for_each_stop(show):
    page = show(two_vans())
    assert words(page, "#legend") == "depot left out Ann <i>Bo"
    cross = start(page)
    assert painted(page, colour_of(1))[:, 0].max() < cross[0] + 5
    assert painted(page, colour_of(0))[:, 0].min() > cross[0] - 5
    page.mouse.move(*cross)
    assert words(page, "#card") == "E left out it is too heavy window by 99 demand 9"
    page.mouse.move(5, 300)
    page.keyboard.press("n")
    assert words(page, "#card") == "D vehicle Ann departure 0 back 18 load on leaving 5 next leg 5"
    page.keyboard.press("n")
    page.keyboard.press("n")
    told = "vehicle Ann arrival 10 wait 2 window 12 to 20 demand 3 load on leaving 0 next leg 6"
    assert words(page, "#card") == f"2. B {told}"


def test_the_legend_shows_one_trip_alone(show):
    page = show(two_vans())
    page.get_by_role("button", name="Bo").click()
    assert words(page, "#trip") == "<i>Bo stops 1; load 4 of 6; travel 10; hours 0 to 10"
    assert (len(painted(page, colour_of(0))), len(painted(page, START))) == (0, 0)
    for expected in ("D vehicle <i>Bo", "1. C", "D vehicle <i>Bo"):
        page.keyboard.press("n")
        assert words(page, "#card").startswith(expected)
    page.click("#fit")
    expect(page.locator("#trip")).to_be_hidden()
    assert len(painted(page, colour_of(0))) > 100


def test_plans_with_no_trips_and_with_many_open(show):
    places = Places.from_latlon(np.random.default_rng(0).uniform(0, 1, (201, 2)))
    page = show(written_plan(FleetProblem(places), []))
    assert words(page, "h1") == "No trips, and 200 stops left out"
    assert len(painted(page, START)) > 1000
    page = show(
        written_plan(FleetProblem(places, open=True), [[k, 100 + k] for k in range(1, 101)])
    )
    assert page.locator("header").bounding_box()["height"] < HEIGHT / 4
    page.keyboard.press("p")
    assert words(page, "#card") == "2. place 201 vehicle 100"
    assert len(painted(page, colour_of(99), "chosen")) > 50


@pytest.mark.slow
def test_ten_thousand_stops_move_without_being_painted_again(show):
    places = Places.from_latlon(np.random.default_rng(0).uniform(0, 20, (10_000, 2)))
    page = show(shortest_tour(places, search_only=True, work_limit=1, threads=1))
    before, route = start(page), page.locator("#route")
    assert len(painted(page, ROUTE)) > 10_000
    shift = """async canvas => {
        dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowUp"}));
        await new Promise(requestAnimationFrame);
        return canvas.style.transform;
    }"""
    assert route.evaluate(shift) == "translate(0px, 100px) scale(1)"
    expect(route).to_have_css("transform", "none")
    assert start(page) - before == pytest.approx((0, 100), abs=1)
