// Map tiles, which are the page's only use of the network. It works without them.

const TILE = 256; // pixels
const MOST_ZOOM = 19;
const MOST_KEPT = 400; // tiles
const MOST_LEVELS_UP = 5; // While a tile is missing, part of a coarser one stands in for it.
const PATIENCE = 15000; // milliseconds

class Tiles {
  /** `state` is "off", "trying" until the first tile has answered, and then "on" or "failed". */
  constructor(server, onChange) {
    Object.assign(this, { server, onChange, images: new Map(), state: server ? "trying" : "off" });
  }

  get isWanted() {
    return this.state === "on" || this.state === "trying";
  }

  /** Turning them on forgets what has failed. */
  turn(isOn) {
    this.state = isOn ? "trying" : "off";
    this.images = new Map();
    this.onChange();
  }

  /** Each tile on the screen, with the pixel of its top left corner. */
  *inView(camera) {
    const { scale, dx, dy, width, height } = camera.view();
    const zoom = clamp(Math.round(Math.log2(scale / TILE)), 0, MOST_ZOOM);
    const count = 2 ** zoom,
      size = scale / count;
    const firstRow = Math.max(0, Math.floor(-dy / size));
    for (let row = firstRow; row < count && row * size + dy < height; row++) {
      for (let x = Math.floor(-dx / size); x * size + dx < width; x++) {
        const column = ((x % count) + count) % count;
        yield { zoom, column, row, size, left: x * size + dx, top: row * size + dy };
      }
    }
  }

  /** Asks for the tiles on the screen: only for one, until the server has shown that it answers. */
  request(camera) {
    for (const { zoom, column, row } of this.isWanted ? this.inView(camera) : []) {
      if (this.state === "trying" && this.images.size) return;
      const key = `${zoom}/${column}/${row}`;
      if (!this.images.has(key)) this.load(key);
    }
  }

  async load(key) {
    const images = this.images.set(key, null);
    if (images.size > MOST_KEPT) images.delete(images.keys().next().value);
    const image = await this.download(key).catch(() => null);
    if (images !== this.images) return; // The switch was used meanwhile.
    images.set(key, image);
    if (this.state === "trying") this.state = image ? "on" : "failed";
    this.onChange();
  }

  async download(key) {
    // A refusal may come with a picture that says so, which an image element would show as a map.
    const signal = AbortSignal.timeout(PATIENCE);
    const response = await fetch(`${this.server}/${key}.png`, { signal });
    return response.ok ? createImageBitmap(await response.blob()) : null;
  }

  paint(pen, camera) {
    for (const tile of this.state === "on" ? this.inView(camera) : []) this.paintOne(pen, tile);
  }

  paintOne(pen, { zoom, column, row, size, left, top }) {
    // Whole pixels leave no seams.
    const [x, y] = [Math.round(left), Math.round(top)];
    const target = [x, y, Math.round(left + size) - x, Math.round(top + size) - y];
    for (let up = 0; up <= Math.min(zoom, MOST_LEVELS_UP); up++) {
      const image = this.images.get(`${zoom - up}/${column >> up}/${row >> up}`);
      if (!image) continue;
      const parts = 2 ** up,
        part = image.width / parts;
      pen.drawImage(image, (column % parts) * part, (row % parts) * part, part, part, ...target);
      pen.fillStyle = "#fff5"; // A paler map lets the route stand out.
      pen.fillRect(...target);
      return;
    }
  }
}
