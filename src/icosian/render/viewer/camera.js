// What part of the world is on the screen. The world is the unit square, from its top left; that
// of a sphere repeats to the east and the west, so that a line can cross the date line.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const MOST_SCALE = 2 ** 30; // pixels to the world's side: four centimetres each on the Earth
const MOST_OPENING_SCALE = 2 ** 25; // A single place opens on its neighbourhood.
const MARGIN = 56; // pixels around the whole route, which leave room for the buttons

class Camera {
  constructor(frame, wraps) {
    Object.assign(this, { frame, wraps, x: 0.5, y: 0.5, scale: 1, width: 1, height: 1 });
  }

  get fittingScale() {
    const [left, top, right, bottom] = this.frame;
    const room = (side) => Math.max(side - 2 * MARGIN, 0.7 * side);
    const scale = Math.min(room(this.width) / (right - left), room(this.height) / (bottom - top));
    return Math.min(scale, MOST_OPENING_SCALE);
  }

  fit() {
    const [left, top, right, bottom] = this.frame;
    this.scale = this.fittingScale;
    this.lookAt((left + right) / 2, (top + bottom) / 2);
  }

  lookAt(x, y) {
    this.x = this.wraps ? x : clamp(x, -0.5, 1.5);
    this.y = clamp(y, -0.5, 1.5);
  }

  pan(across, down) {
    this.lookAt(this.x - across / this.scale, this.y - down / this.scale);
  }

  /** The point under this pixel stays where it is. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const least = Math.min(this.fittingScale, this.width / 2, this.height);
    const scale = clamp(this.scale * factor, least, MOST_SCALE);
    const change = 1 / this.scale - 1 / scale;
    this.scale = scale;
    this.lookAt(this.x + (x - this.width / 2) * change, this.y + (y - this.height / 2) * change);
  }

  /** The point (x, y) of one copy of the world is at the pixel (x * scale + dx, y * scale + dy). */
  view(copy = 0) {
    const { scale, width, height } = this;
    const dx = width / 2 - (this.x - copy) * scale;
    return { scale, width, height, dx, dy: height / 2 - this.y * scale };
  }

  /** A view for each copy that may show. Lines reach up to one world past either side. */
  views() {
    if (!this.wraps) return [this.view()];
    const reach = this.width / 2 / this.scale + 1.5;
    const views = [];
    for (let copy = Math.ceil(this.x - 0.5 - reach); copy <= this.x - 0.5 + reach; copy++) {
      views.push(this.view(copy));
    }
    return views;
  }

  /** The pixel of this point, in the copy that is nearest to the pixel `near`. */
  pixel(x, y, near = this.width / 2) {
    const middle = this.x + (near - this.width / 2) / this.scale;
    const { scale, dx, dy } = this.view(this.wraps ? Math.round(middle - x) : 0);
    return [x * scale + dx, y * scale + dy];
  }
}
