// The parts of the screen that are still free, so that numbers, names and arrows stay apart.

const CELL = 3; // pixels

class Room {
  constructor({ width, height }) {
    this.columns = Math.ceil(width / CELL);
    this.rows = Math.ceil(height / CELL);
    this.taken = new Uint8Array(this.columns * this.rows);
  }

  /** Whether a text of this width around (x, y) is on the screen. */
  holds(x, y, width) {
    return x > width / 2 && x + width / 2 < this.columns * CELL && y > 0 && y < this.rows * CELL;
  }

  /** Takes the box around (x, y), unless something is within `clearance` of it. */
  claim(x, y, width, height, clearance = 0) {
    const [left, top, right, bottom] = this.cells(x, y, width + clearance, height + clearance);
    for (let row = top; row < bottom; row++) {
      for (let column = left; column < right; column++) {
        if (this.taken[row * this.columns + column]) return false;
      }
    }
    this.take(x, y, width, height);
    return true;
  }

  take(x, y, width, height) {
    const [left, top, right, bottom] = this.cells(x, y, width, height);
    for (let row = top; row < bottom; row++) {
      this.taken.fill(1, row * this.columns + left, row * this.columns + right);
    }
  }

  cells(x, y, width, height) {
    const column = (pixel) => clamp(Math.round(pixel / CELL), 0, this.columns);
    const row = (pixel) => clamp(Math.round(pixel / CELL), 0, this.rows);
    return [column(x - width / 2), row(y - height / 2), column(x + width / 2), row(y + height / 2)];
  }
}
