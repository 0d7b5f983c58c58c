// The trips of a fleet or of a split route, which can be shown all together or one alone.

/** As `describeWalks`, and the trip of each stop or else -1. A depot has the number 0. */
function describeTrips({ walks, fleet, palette }) {
  const each = (value) => fleet.roles.map(() => value);
  const [numbers, following, tripOf, colours] = [each(0), each(-1), each(-1), each(palette.ink)];
  fleet.trips.forEach(({ size, isRound }, trip) => {
    const first = walks[trip];
    for (let stop = first; stop < first + size; stop++) {
      numbers[stop] = stop - first + (fleet.roles[first] === "start" ? 1 : 0);
      following[stop] = stop + 1 < first + size ? stop + 1 : isRound ? first : -1;
      tripOf[stop] = trip;
      colours[stop] = palette.walks[trip];
    }
  });
  return { numbers, colours, following, tripOf, roles: fleet.roles };
}

/** The stops of a trip, and thus its legs. */
function stopsOfTrip({ walks, fleet }, trip) {
  return Array.from({ length: fleet.trips[trip].size }, (_, at) => walks[trip] + at);
}

/** Sets which stops and legs are shown, and which legs are faint or dashed. -1 asks for all trips. */
function selectTrip(chart, only) {
  const { fleet, roles, following, stops, palette } = chart;
  const shown = only < 0 ? [...roles.keys()] : stopsOfTrip(chart, only);
  const [legsByColour, dashedLegs, faintLegs, dashed] = [[], [], [], new Set(fleet.dashed)];
  for (const trip of fleet.trips.keys()) {
    const isFaint = (leg) =>
      only < 0
        ? fleet.fadesDepotLegs && (roles[leg] === "depot" || roles[following[leg]] === "depot")
        : trip !== only;
    const [legs, colour] = [stopsOfTrip(chart, trip), palette.walks[trip]];
    const shift = only < 0 ? fleet.trips[trip].shift : [0, 0];
    const clear = legs.filter((leg) => !isFaint(leg));
    const solid = clear.filter((leg) => !dashed.has(leg));
    legsByColour.push([colour, solid, fleet.shiftsSolidLegs ? shift : [0, 0]]);
    dashedLegs.push([colour, clear.filter((leg) => dashed.has(leg)), shift]);
    faintLegs.push([colour, legs.filter(isFaint)]);
  }
  // Many trips share a depot, which is drawn once.
  const having = (role) => shown.filter((stop) => roles[stop] === role);
  const spot = (stop) => `${stops.x[stop]} ${stops.y[stop]}`;
  const depots = new Map(having("depot").map((stop) => [spot(stop), stop]));
  const firsts = [...depots.values(), ...having("start").slice(0, 1), ...having("missed")];
  const byRank = [...firsts, ...having("stop"), ...having("cue")];
  const faintness = clamp(2 / Math.sqrt(fleet.trips.length), 0.08, only < 0 ? 0.4 : 0.2);
  Object.assign(chart, { only, shown, byRank, legsByColour, dashedLegs, faintLegs, faintness });
}

/** The box round a trip, as the camera takes it. */
function frameOfTrip(chart, trip) {
  const boxes = stopsOfTrip(chart, trip).map((leg) => chart.legs.boxes[leg]);
  const extreme = (pick, side) => pick(...boxes.map((box) => box[side]));
  return [
    extreme(Math.min, "left"),
    extreme(Math.min, "top"),
    extreme(Math.max, "right"),
    extreme(Math.max, "bottom"),
  ];
}
