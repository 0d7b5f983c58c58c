// Puts the page together.

const REST = 120; // milliseconds without a move, after which the map is at rest
const KEY_STEP = 100; // pixels

const byId = (id) => document.getElementById(id);
const chart = unpack(JSON.parse(byId("data").textContent));
const camera = new Camera(chart.frame, chart.wraps);
const tiles = new Tiles(chart.tiles, tilesChanged);
const sheets = {
  backdrop: new Sheet(byId("backdrop"), camera, (pen) => paintBackdrop(pen, camera, chart)),
  tiles: new Sheet(byId("tiles"), camera, (pen) => tiles.paint(pen, camera)),
  route: new Sheet(byId("route"), camera, (pen) => paintRoute(pen, camera, chart)),
  chosen: new Sheet(byId("chosen"), camera, (pen) => paintChosen(pen, camera, chart, shown.stops)),
};

// A choice is some stops, and a pixel that says which copy of the world is meant.
let pinned = { stops: [] },
  shown = pinned;
let frame = 0,
  timer = 0,
  isWhole = true;

function moved() {
  isWhole = false;
  if (frame) return;
  frame = requestAnimationFrame(() => {
    frame = 0;
    for (const sheet of Object.values(sheets)) sheet.follow();
    moveCard();
    clearTimeout(timer);
    timer = setTimeout(settle, REST);
  });
}

function settle() {
  timer = 0;
  for (const sheet of Object.values(sheets)) sheet.settle();
  tiles.request(camera);
}

function showAll() {
  camera.fit();
  moved();
  isWhole = true;
}

function resized() {
  const { clientWidth, clientHeight } = byId("map");
  Object.assign(camera, { width: clientWidth || 1, height: clientHeight || 1 });
  if (isWhole) camera.fit();
  for (const sheet of Object.values(sheets)) sheet.paint();
  moveCard();
  tiles.request(camera);
}

function tilesChanged() {
  byId("switch").setAttribute("aria-pressed", tiles.isWanted);
  byId("note").textContent = tiles.state === "failed" ? "Map tiles could not be loaded." : "";
  sheets.tiles.paint();
  if (!timer) tiles.request(camera);
}

function show(choice) {
  if (choice.stops.join() === shown.stops.join()) return;
  shown = choice;
  fillCard(byId("card"), chart, shown.stops);
  moveCard();
  sheets.chosen.paint();
}

function moveCard() {
  if (shown.stops.length) placeCard(byId("card"), camera, chart, shown.stops[0], shown.near);
  else byId("card").hidden = true;
}

function hovered(x, y, reach) {
  const stops = stopsAt(camera, chart, x, y, reach);
  byId("map").classList.toggle("on-stop", stops.length > 0);
  show(stops.length ? { stops, near: x } : pinned);
}

function pin(choice) {
  pinned = choice;
  show(pinned);
}

function clicked(x, y, reach) {
  pin({ stops: stopsAt(camera, chart, x, y, reach), near: x });
}

/** Pins the next stop or the previous one, and brings it into view. */
function step(by) {
  const count = chart.shown.length;
  if (!count) return;
  const from = pinned.stops.length ? chart.shown.indexOf(pinned.stops[0]) : by > 0 ? -1 : 0;
  const stop = chart.shown[(from + by + count) % count];
  const [x, y] = camera.pixel(chart.stops.x[stop], chart.stops.y[stop]);
  const [across, down] = [camera.width / 2 - x, camera.height / 2 - y];
  if (Math.abs(across) > 0.47 * camera.width || Math.abs(down) > 0.47 * camera.height) {
    pan(across, down);
  }
  pin({ stops: [stop] });
}

function pan(across, down) {
  camera.pan(across, down);
  moved();
}

function zoom(factor) {
  camera.zoom(factor);
  moved();
}

function addToLegend(label, colour, shape) {
  const mark = Object.assign(element("i"), { className: shape });
  mark.style.background = colour;
  byId("legend").append(element("li", mark, label));
}

/** A button for each trip, which shows it alone, and then all again. */
function addTripsToLegend() {
  const buttons = chart.fleet.trips.map(({ name, facts }, trip) => {
    const mark = Object.assign(element("i"), { className: "band" });
    mark.style.background = chart.palette.walks[trip];
    const button = Object.assign(element("button", mark, element("bdi", name)), { title: facts });
    button.addEventListener("click", () => showTrip(chart.only === trip ? -1 : trip));
    return button;
  });
  byId("legend").append(...buttons.map((button) => element("li", button)));
}

/** Shows one trip alone, with its figures. -1 shows all. */
function showTrip(only) {
  selectTrip(chart, only);
  byId("legend")
    .querySelectorAll("button")
    .forEach((button, trip) => {
      button.setAttribute("aria-current", trip === only);
    });
  const { name, facts } = chart.fleet.trips[only] ?? {};
  byId("trip").hidden = only < 0;
  if (only >= 0) byId("trip").replaceChildren(element("b", element("bdi", name)), ` ${facts}`);
  pin({ stops: [] });
  camera.frame = only < 0 ? chart.frame : frameOfTrip(chart, only);
  isWhole = true;
  resized();
}

const KEYS = {
  ArrowLeft: () => pan(KEY_STEP, 0),
  ArrowRight: () => pan(-KEY_STEP, 0),
  ArrowUp: () => pan(0, KEY_STEP),
  ArrowDown: () => pan(0, -KEY_STEP),
  "+": () => zoom(2),
  "=": () => zoom(2),
  "-": () => zoom(1 / 2),
  0: () => (chart.only >= 0 ? showTrip(-1) : showAll()),
  n: () => step(1),
  p: () => step(-1),
  Escape: () => pin({ stops: [] }),
};
const BUTTONS = { "zoom-in": "+", "zoom-out": "-", fit: "0", next: "n", previous: "p" };

for (const [id, key] of Object.entries(BUTTONS)) byId(id).addEventListener("click", KEYS[key]);
addEventListener("keydown", (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
listenToGestures(byId("map"), camera, { moved, hovered, clicked });

if (chart.roles.includes("start")) addToLegend("start", chart.palette.start, "round");
if (chart.roles.includes("depot")) addToLegend("depot", chart.palette.ink, "square");
if (chart.roles.includes("missed")) addToLegend("left out", chart.palette.start, "cross");
if (chart.fleet?.dashed.length) addToLegend("not serving", chart.palette.ink, "dashes");
if (chart.hasEnd) addToLegend("end", chart.palette.ink, "square");
for (const { label, colour } of chart.bands) addToLegend(label, colour, "band");
if (chart.fleet?.trips.length > 1) addTripsToLegend();
if (chart.tiles) {
  byId("switch").hidden = byId("credit").hidden = false;
  byId("switch").addEventListener("click", () => tiles.turn(!tiles.isWanted));
  addEventListener("online", () => tiles.turn(tiles.state !== "off"));
}
new ResizeObserver(resized).observe(byId("map"));
