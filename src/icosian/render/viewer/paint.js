// What the sheets show: the backdrop, the route with its stops, and the stops that are chosen.

const COASTS_FROM = 5 / 360; // of the world across: any closer, these coarse coasts would mislead
const MOST_NUMBERED = 400; // stops on the screen: of more, only a scattering get their numbers
const MOST_CUES = 60; // on the screen, of several trips: more would hide their colours
const MOST_NAMED = 250;
const MOST_DOTS = 3000;
const LEAST_DOTTED_LEG = 14; // pixels: in a crowd, dots any closer would hide the line
const BADGE = 18; // pixels high
const ASIDE = 40; // pixels
const FONT = "system-ui, sans-serif";

function paintBackdrop(pen, camera, { coasts, streets, palette }) {
  const views = camera.views();
  if (coasts.land && Math.max(camera.width, camera.height) / camera.scale >= COASTS_FROM) {
    pen.fillStyle = palette.sea;
    pen.fillRect(0, 0, camera.width, camera.height);
    for (const view of views) coasts.land.fill(pen, view, palette.land);
    for (const view of views) coasts.water.fill(pen, view, palette.sea);
  }
  return views.reduce((sum, view) => sum + streets.stroke(pen, view, palette.street, 1), 0);
}

function paintRoute(pen, camera, chart) {
  const { legs, palette } = chart;
  const views = camera.views(),
    room = new Room(camera);
  const usualLeg = chart.usualLeg * camera.scale,
    width = clamp(usualLeg / 7, 1, 2.5);
  // What a split route serves is bold, so that it stands out from the dashed ways out and home.
  const isSplit = Boolean(chart.fleet) && chart.roles[0] === "start",
    bold = isSplit ? 1.4 * width : width;
  const isAmongTrips = isSplit && chart.only < 0 && chart.fleet.trips.length > 1;
  let points = 0;
  for (const { lines, colour, width: times } of chart.bands) {
    for (const view of views) points += lines.stroke(pen, view, colour, times * width);
  }
  pen.globalAlpha = chart.faintness ?? 1;
  for (const [colour, lines] of chart.faintLegs) {
    for (const view of views) points += legs.stroke(pen, view, colour, 0.7 * width, lines);
  }
  pen.globalAlpha = 1;
  pen.setLineDash([4, 3]);
  points += strokeLegs(pen, views, legs, chart.dashedLegs, clamp(0.6 * width, 1, 2), bold);
  pen.setLineDash([]);
  points += strokeLegs(pen, views, legs, chart.legsByColour, bold, bold);
  let spots = visibleStops(views, chart);
  if (isAmongTrips && spots.length > MOST_CUES) {
    spots = spots.filter(({ stop }) => chart.roles[stop] === "start");
  }
  const isCrowded = spots.length > MOST_NUMBERED;
  const badges = placeBadges(room, spots, chart, isCrowded);
  chart.aside = isCrowded ? [] : placeAside(room, camera, spots, badges, chart);
  const names = spots.length <= MOST_NAMED ? placeNames(pen, room, badges, chart) : [];
  for (const [colour, lines] of [...chart.legsByColour, ...(isAmongTrips ? [] : chart.dashedLegs)]) {
    const place = (x, y, across, down) => {
      if (room.claim(x, y, 9, 9, isCrowded ? 50 : 0)) paintArrow(pen, x, y, across, down, colour);
    };
    for (const view of views) legs.arrows(view, lines, place);
  }
  if (!isCrowded || (spots.length <= MOST_DOTS && usualLeg >= LEAST_DOTTED_LEG)) {
    for (const { stop, x, y } of spots) {
      if (!chart.fleet) paintDot(pen, x, y, 0.6 + width, palette.ink);
      else if (chart.roles[stop] === "stop") paintDot(pen, x, y, 1.2 + width, chart.colours[stop]);
    }
    points += spots.length;
  }
  for (const { stop, x, y } of spots) {
    if (chart.roles[stop] === "missed") paintCross(pen, x, y, 3, palette.start);
  }
  for (const name of names) paintName(pen, name, palette.ink);
  for (const badge of [...badges, ...chart.aside].reverse()) paintBadge(pen, badge, chart);
  return points + 10 * (badges.length + names.length);
}

/** Each group of legs in its colour, and aside by its shift, which counts in `spacing`. */
function strokeLegs(pen, views, legs, groups, width, spacing) {
  let points = 0;
  for (const [colour, lines, [across, down] = [0, 0]] of groups) {
    for (const view of views) {
      const shifted = { ...view, dx: view.dx + across * spacing, dy: view.dy + down * spacing };
      points += legs.stroke(pen, shifted, colour, width, lines);
    }
  }
  return points;
}

function paintChosen(pen, camera, chart, stops) {
  const { legs, palette } = chart;
  const lines = stops.filter((stop) => stop < legs.all.length);
  if (chart.fleet?.fadesDepotLegs && chart.only < 0 && lines.length === 1) {
    paintTrip(pen, camera, chart, chart.tripOf[lines[0]]);
  }
  for (const view of lines.length ? camera.views() : []) {
    legs.stroke(pen, view, "white", 8, lines);
    legs.stroke(pen, view, palette.ink, 4, lines);
    legs.arrows(view, lines, (...spot) => paintArrow(pen, ...spot, palette.ink, 9));
  }
  // The stops at both ends, which the line would otherwise hide.
  const ends = [...lines.map((stop) => chart.following[stop]), ...stops.slice(0, 1)];
  for (const spot of visibleStops(
    camera.views(),
    chart,
    ends.filter((stop) => stop >= 0),
  )) {
    paintBadge(pen, spot, chart, spot.stop === stops[0]);
  }
}

/** One trip in bold, so that it stands out among many. */
function paintTrip(pen, camera, chart, trip) {
  const [stops, views, room] = [stopsOfTrip(chart, trip), camera.views(), new Room(camera)];
  for (const view of views) {
    chart.legs.stroke(pen, view, "white", 7, stops);
    chart.legs.stroke(pen, view, chart.palette.walks[trip], 3, stops);
  }
  const badges = placeBadges(room, visibleStops(views, chart, stops), chart, false);
  for (const badge of badges) paintBadge(pen, badge, chart);
}

function visibleStops(views, { stops, byRank }, among = byRank) {
  const spots = [];
  for (const stop of among) {
    for (const { scale, dx, dy, width, height } of views) {
      const x = stops.x[stop] * scale + dx,
        y = stops.y[stop] * scale + dy;
      if (x >= 0 && x <= width && y >= 0 && y <= height) spots.push({ stop, x, y });
    }
  }
  return spots;
}

/** Whether a stop with this role has a sign in place of a number. */
const isMark = (role) => role === "depot" || role === "missed";

const badgeWidth = (number) => Math.max(BADGE, 7 + 7 * String(number).length);

function placeBadges(room, spots, chart, isCrowded) {
  return spots.filter(({ stop, x, y }) => {
    const width = badgeWidth(chart.numbers[stop]);
    const isAlwaysShown = chart.fleet
      ? ["depot", "start"].includes(chart.roles[stop])
      : stop === 0 || stop === chart.end;
    if (!isAlwaysShown) return room.claim(x, y, width, BADGE, isCrowded ? 170 : 2);
    room.take(x, y, width, BADGE);
    return true;
  });
}

/** No zoom parts two visits to one junction, so the number of the other stands on its own leg. */
function placeAside(room, camera, spots, badges, { legs, numbers }) {
  const holders = new Map(badges.map(({ stop, x, y }) => [`${x} ${y}`, stop]));
  return spots.flatMap(({ stop, x: near, y: down }) => {
    const isHidden = (holders.get(`${near} ${down}`) ?? stop) !== stop;
    if (!isHidden || !(legs.boxes[stop]?.length * camera.scale > 2 * ASIDE)) return [];
    const point = legs.along(stop, ASIDE / camera.scale),
      [x, y] = camera.pixel(...point, near);
    return room.claim(x, y, badgeWidth(numbers[stop]), BADGE) ? [{ stop, point, x, y }] : [];
  });
}

function placeNames(pen, room, badges, chart) {
  pen.font = `12px ${FONT}`;
  return badges.flatMap(({ stop, x, y }) => {
    const letters = [...chart.names[stop]];
    const text = letters.length > 28 ? `${letters.slice(0, 27).join("")}…` : chart.names[stop];
    const { width } = pen.measureText(text);
    const aside = (badgeWidth(chart.numbers[stop]) + width) / 2 + 4;
    const sides = [
      { x: x + aside, y },
      { x: x - aside, y },
      { x, y: y - BADGE },
      { x, y: y + BADGE },
    ];
    const fits = (side) =>
      room.holds(side.x, side.y, width) && room.claim(side.x, side.y, width, 13);
    const side = text && sides.find(fits);
    return side ? [{ text, ...side }] : [];
  });
}

function paintName(pen, { text, x, y }, colour) {
  Object.assign(pen, { font: `12px ${FONT}`, textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { fillStyle: colour, strokeStyle: "#fffd", lineWidth: 3, lineJoin: "round" });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

/** The stop's number: on red at a start, on a dark square at the end, and otherwise on white or,
 * in a fleet, on its trip's colour. */
function paintBadge(pen, { stop, x, y }, chart, isChosen = false) {
  const { numbers, colours, roles, end, palette } = chart;
  if (isMark(roles[stop])) return paintMark(pen, x, y, roles[stop], palette);
  const width = badgeWidth(numbers[stop]);
  const isDark = stop === end || isChosen;
  const isFilled = chart.fleet && roles[stop] === "stop";
  const usual = isFilled ? colours[stop] : null;
  const fill = roles[stop] === "start" ? palette.start : isDark ? palette.ink : usual;
  Object.assign(pen, {
    fillStyle: fill ?? "white",
    strokeStyle: isFilled ? "white" : (fill ?? colours[stop]),
    lineWidth: isFilled ? 1 : 1.5,
  });
  pen.beginPath();
  pen.roundRect(x - width / 2, y - BADGE / 2, width, BADGE, stop === end ? 0 : BADGE / 2);
  pen.fill();
  pen.stroke();
  Object.assign(pen, { font: `11px ${FONT}`, textAlign: "center", textBaseline: "middle" });
  pen.fillStyle = fill ? "white" : palette.ink;
  pen.fillText(numbers[stop], x, y + 0.5);
}

/** A dark square for a depot, and a red cross for a stop that is left out. */
function paintMark(pen, x, y, role, palette) {
  if (role === "missed") {
    paintDot(pen, x, y, BADGE / 2, "white");
    paintCross(pen, x, y, 5.5, palette.start);
    return;
  }
  Object.assign(pen, { fillStyle: palette.ink, strokeStyle: "white", lineWidth: 2 });
  pen.beginPath();
  pen.rect(x - BADGE / 2, y - BADGE / 2, BADGE, BADGE);
  pen.fill();
  pen.stroke();
}

function paintCross(pen, x, y, reach, colour) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: reach / 1.8, lineCap: "round" });
  pen.beginPath();
  for (const down of [-reach, reach]) {
    pen.moveTo(x - reach, y - down);
    pen.lineTo(x + reach, y + down);
  }
  pen.stroke();
}

function paintDot(pen, x, y, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function paintArrow(pen, x, y, across, down, colour, size = 6.5) {
  pen.fillStyle = colour;
  pen.beginPath();
  for (const [ahead, aside] of [
    [1, 0],
    [-1, 0.85],
    [-0.55, 0],
    [-1, -0.85],
  ]) {
    pen.lineTo(
      x + size * (ahead * across - aside * down),
      y + size * (ahead * down + aside * across),
    );
  }
  pen.fill();
}
