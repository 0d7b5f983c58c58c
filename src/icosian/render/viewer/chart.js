// The data that page.py wrote, unpacked, with what follows from it.

function unpack(data) {
  const lines = (packed) => new Lines(packed, data.grid);
  const [stops, legs] = [lines(data.stops), lines(data.legs)];
  const end = data.hasEnd ? data.names.length - 1 : -1;
  const walks = data.fleet ? describeTrips(data) : describeWalks(data, legs);
  const lengths = Float64Array.from(legs.boxes, (box) => box.length).sort();
  const chart = {
    ...data,
    ...walks,
    stops,
    legs,
    end,
    bands: data.bands.map((band) => ({ ...band, lines: lines(band.lines) })),
    streets: lines(data.streets),
    coasts: data.coasts.land
      ? { land: lines(data.coasts.land), water: lines(data.coasts.water) }
      : {},
    usualLeg: lengths[lengths.length >> 1] || Infinity,
    aside: [], // the numbers that were last painted away from their stops
    byRank: ranked(walks.numbers, end),
    shown: [...data.names.keys()], // the stops that can be chosen
    faintLegs: [],
    dashedLegs: [],
  };
  if (data.fleet) selectTrip(chart, -1);
  return chart;
}

/** Each stop's number, colour and role, and the stop that its leg leads to or else -1. */
function describeWalks({ walks, names, palette }, legs) {
  const [numbers, colours, following] = [[], [], []];
  const legsByColour = new Map(palette.walks.map((colour) => [colour, []]));
  walks.forEach((first, walk) => {
    const last = (walks[walk + 1] ?? names.length) - 1;
    const colour = palette.walks[walk % palette.walks.length];
    for (let stop = first; stop <= last; stop++) {
      const hasLeg = stop < legs.all.length;
      numbers.push(stop - first + 1);
      colours.push(colour);
      following.push(stop < last ? stop + 1 : hasLeg && walks.length === 1 ? first : -1);
      if (hasLeg) legsByColour.get(colour).push(stop);
    }
  });
  const roles = numbers.map((number) => (number === 1 ? "start" : "stop"));
  return { numbers, colours, following, roles, legsByColour };
}

/** The order in which stops get room for their numbers: starts and the end, then round numbers. */
function ranked(numbers, end) {
  const ranks = numbers.map((number, stop) =>
    number === 1 || stop === end ? 99 : /0*$/.exec(number)[0].length,
  );
  return [...numbers.keys()].sort((one, other) => ranks[other] - ranks[one]);
}
