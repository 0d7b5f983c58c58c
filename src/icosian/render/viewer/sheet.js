// A canvas that covers the map. While the map moves, one that is slow to paint is only shifted
// and stretched, and is painted again when the map comes to rest.

// Slowness is judged by the points drawn, as a canvas does its work after a script could time it.
const MOST_LIVE_POINTS = 3000;

class Sheet {
  /** `painter` takes a pen, and gives the number of points that it drew if they may be many. */
  constructor(canvas, camera, painter) {
    Object.assign(this, { canvas, camera, painter, pen: canvas.getContext("2d"), points: 0 });
  }

  follow() {
    if (this.points <= MOST_LIVE_POINTS) return this.paint();
    const [then, now] = [this.painted, this.camera.view()];
    const stretch = now.scale / then.scale;
    const [across, down] = [now.dx - then.dx * stretch, now.dy - then.dy * stretch];
    this.canvas.style.transform = `translate(${across}px, ${down}px) scale(${stretch})`;
  }

  settle() {
    if (this.canvas.style.transform) this.paint();
  }

  paint() {
    const { canvas, pen } = this;
    this.painted = this.camera.view();
    const { width, height } = this.painted;
    const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) {
      Object.assign(canvas, { width: across, height: down });
    }
    canvas.style.transform = "";
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width + 1, height + 1);
    this.points = this.painter(pen) ?? 0;
  }
}
