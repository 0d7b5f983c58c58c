// The stops under the pointer, and the card that tells of them.

const MOST_ON_CARD = 3; // stops

/** The stop nearest to a pixel and any others in the same spot, if it is within `reach`. */
function stopsAt(camera, { stops, aside, shown }, x, y, reach) {
  for (const { stop, point } of aside) {
    const [badgeX, badgeY] = camera.pixel(...point, x);
    if (Math.hypot(badgeX - x, badgeY - y) < reach) return [stop];
  }
  const { scale, dx, dy } = camera.view();
  const [worldX, worldY] = [(x - dx) / scale, (y - dy) / scale];
  let least = (reach / scale) ** 2,
    found = [];
  for (const stop of shown) {
    let across = stops.x[stop] - worldX;
    if (camera.wraps) across -= Math.round(across);
    const square = across ** 2 + (stops.y[stop] - worldY) ** 2;
    if (square < least) [least, found] = [square, [stop]];
    else if (square === least) found.push(stop);
  }
  return found;
}

/** Text goes in as text, never as markup. */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function fillCard(card, { numbers, names, details, roles }, stops) {
  const entries = stops.slice(0, MOST_ON_CARD).flatMap((stop) => {
    const rows = Object.entries(details).filter(([, texts]) => texts[stop]);
    const cells = rows.flatMap(([label, texts]) => [
      element("dt", label),
      element("dd", texts[stop]),
    ]);
    const number = isMark(roles[stop]) ? "" : `${numbers[stop]}. `;
    return [element("b", number, element("bdi", names[stop])), element("dl", ...cells)];
  });
  const more = stops.length - MOST_ON_CARD;
  card.replaceChildren(...entries, more > 0 ? `and ${more} more here` : "");
}

/** Beside the stop, on the side that its leg does not take, within the map and off its buttons. */
function placeCard(card, camera, { stops, following }, stop, near) {
  const [x, y] = camera.pixel(stops.x[stop], stops.y[stop], near);
  card.hidden = x < 0 || x > camera.width || y < 0 || y > camera.height;
  const { offsetWidth: width, offsetHeight: height } = card;
  const [fitsAbove, fitsBelow] = [y - 16 - height > 0, y + 16 + height < camera.height];
  const isAbove = fitsAbove && (!fitsBelow || stops.y[following[stop]] > stops.y[stop]);
  card.style.left = `${clamp(x - width / 2, 4, camera.width - width - MARGIN)}px`;
  card.style.top = `${clamp(isAbove ? y - 16 - height : y + 16, 4, camera.height - height - 4)}px`;
}
