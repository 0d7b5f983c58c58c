// Many lines of points, and how to draw no more of them than can be seen.

const OVERHANG = 20; // pixels past the screen's edge that are drawn too
const POINTS_A_STROKE = 64; // Browsers take far longer over one long path than many short ones.
const ARROW_AT = 0.35; // of the way along a leg, so that those of a way there and back stand apart
const ARROW_SPACING = 240; // pixels, on a long leg
const LEAST_ARROW_LEG = 26; // pixels

class Lines {
  /** Line i has the points from starts[i] up to starts[i + 1]. */
  constructor({ steps, counts }, grid) {
    this.x = new Float64Array(steps.length / 2);
    this.y = new Float64Array(steps.length / 2);
    for (let at = 0, x = 0, y = 0; at < this.x.length; at++) {
      x += steps[2 * at];
      y += steps[2 * at + 1];
      this.x[at] = x / grid;
      this.y[at] = y / grid;
    }
    this.starts = [0];
    for (const count of counts) this.starts.push(this.starts.at(-1) + count);
    this.all = [...counts.keys()];
    this.boxes = this.all.map((line) => this.measure(line));
  }

  measure(line) {
    const { x, y, starts } = this;
    const first = starts[line];
    const box = { left: x[first], top: y[first], right: x[first], bottom: y[first], length: 0 };
    for (let at = first + 1; at < starts[line + 1]; at++) {
      box.left = Math.min(box.left, x[at]);
      box.right = Math.max(box.right, x[at]);
      box.top = Math.min(box.top, y[at]);
      box.bottom = Math.max(box.bottom, y[at]);
      box.length += Math.hypot(x[at] - x[at - 1], y[at] - y[at - 1]);
    }
    return box;
  }

  visible({ scale, dx, dy, width, height }, lines = this.all) {
    const [left, right] = [(-OVERHANG - dx) / scale, (width + OVERHANG - dx) / scale];
    const [top, bottom] = [(-OVERHANG - dy) / scale, (height + OVERHANG - dy) / scale];
    return lines.filter((line) => {
      const box = this.boxes[line];
      return box.right >= left && box.left <= right && box.bottom >= top && box.top <= bottom;
    });
  }

  /** Calls `visit` with each visible piece in pixels, and how far along its line that starts. */
  pieces(view, line, visit) {
    const { x, y, starts } = this;
    const { scale, dx, dy } = view;
    for (let at = starts[line], along = 0; at + 1 < starts[line + 1]; at++) {
      const fromX = x[at] * scale + dx,
        across = (x[at + 1] - x[at]) * scale;
      const fromY = y[at] * scale + dy,
        down = (y[at + 1] - y[at]) * scale;
      const length = Math.sqrt(across * across + down * down);
      // A canvas misplaces lines whose ends are millions of pixels away, so they are clipped here.
      const enter = Math.max(0, entry(fromX, across, view.width), entry(fromY, down, view.height));
      const leave = Math.min(1, exit(fromX, across, view.width), exit(fromY, down, view.height));
      if (length > 0 && enter < leave) {
        const [toX, toY] = [fromX + leave * across, fromY + leave * down];
        visit(fromX + enter * across, fromY + enter * down, toX, toY, along + enter * length);
      }
      along += length;
    }
  }

  /** Gives the number of points drawn. Those within a pixel of the one before are left out. */
  stroke(pen, view, colour, width, lines = this.all) {
    // Round corners are slow, and do not show on a thin line.
    const [lineJoin, lineCap] = width > 2 ? ["round", "round"] : ["bevel", "butt"];
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin, lineCap });
    let penX = Infinity,
      penY = Infinity,
      drawn = 0;
    const isAway = (x, y) => Math.abs(x - penX) > 1 || Math.abs(y - penY) > 1;
    const draw = (fromX, fromY, toX, toY) => {
      if (isAway(fromX, fromY)) {
        penX = fromX;
        penY = fromY;
        pen.moveTo(penX, penY);
      }
      if (!isAway(toX, toY)) return;
      penX = toX;
      penY = toY;
      pen.lineTo(penX, penY);
      if (++drawn % POINTS_A_STROKE) return;
      pen.stroke();
      pen.beginPath();
      pen.moveTo(penX, penY);
    };
    pen.beginPath();
    for (const line of this.visible(view, lines)) this.pieces(view, line, draw);
    pen.stroke();
    return drawn;
  }

  fill(pen, view, colour) {
    const { scale, dx, dy } = view;
    pen.fillStyle = colour;
    for (const line of this.visible(view)) {
      pen.beginPath();
      for (let at = this.starts[line]; at < this.starts[line + 1]; at++) {
        pen.lineTo(this.x[at] * scale + dx, this.y[at] * scale + dy);
      }
      pen.fill();
    }
  }

  /** The point that lies this far along a line. */
  along(line, distance) {
    const { x, y, starts } = this;
    let at = starts[line];
    for (; at + 1 < starts[line + 1]; at++) {
      const [across, down] = [x[at + 1] - x[at], y[at + 1] - y[at]];
      const length = Math.hypot(across, down),
        share = distance / length;
      if (share < 1) return [x[at] + share * across, y[at] + share * down];
      distance -= length;
    }
    return [x[at], y[at]];
  }

  /** Calls `visit` with the pixel and the direction of each spot that suits an arrowhead. */
  arrows(view, lines, visit) {
    for (const line of this.visible(view, lines)) {
      const whole = this.boxes[line].length * view.scale;
      if (whole < LEAST_ARROW_LEG) continue;
      const first = ARROW_AT * Math.min(whole, ARROW_SPACING);
      this.pieces(view, line, (fromX, fromY, toX, toY, along) => {
        const length = Math.hypot(toX - fromX, toY - fromY);
        const [across, down] = [(toX - fromX) / length, (toY - fromY) / length];
        const next = first + ARROW_SPACING * Math.ceil((along - first) / ARROW_SPACING);
        for (let gone = next - along; gone < length; gone += ARROW_SPACING) {
          visit(fromX + gone * across, fromY + gone * down, across, down);
        }
      });
    }
  }
}

// The shares of a move at which it enters and leaves the screen along one axis (Liang and Barsky).
const entry = (from, move, size) => ((move < 0 ? size + OVERHANG : -OVERHANG) - from) / move;
const exit = (from, move, size) => ((move < 0 ? -OVERHANG : size + OVERHANG) - from) / move;
