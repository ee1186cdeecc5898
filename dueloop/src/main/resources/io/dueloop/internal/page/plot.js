// A canvas with a time axis, which shows a part of an extent. A subclass sets `height`, and draws
// in `paint()`. Colours are named by the style's variables.

const GUTTER = 130;
const MARGIN = 24;
const AXIS = 26;
const TICK_GAP = 130;
const NARROWEST = 0.1;

class Plot {
  gutter = GUTTER;
  margin = MARGIN;

  constructor(canvas, extent) {
    Object.assign(this, { canvas, extent, pen: canvas.getContext("2d") });
  }

  show(from, until) {
    const { start, end } = this.extent;
    this.span = Math.min(end - start, Math.max(NARROWEST, until * 1e-12, until - from));
    this.from = Math.max(start, Math.min(from, end - this.span));
    this.draw();
  }

  showAround(from, until) {
    const room = Math.max((until - from) / 4, 5);
    this.show(from - room, until + room);
    this.canvas.scrollIntoView({ block: "nearest" });
  }

  zoom(factor, centre = this.from + this.span / 2) {
    const from = centre - (centre - this.from) / factor;
    this.show(from, from + this.span / factor);
  }

  move(pixels) {
    const from = this.from + pixels / this.scale;
    this.show(from, from + this.span);
  }

  timeAt(x) {
    return this.from + (x - this.gutter) / this.scale;
  }

  // What is out of view is put at the edge.
  x(time) {
    return this.gutter + Math.min(this.span, Math.max(0, time - this.from)) * this.scale;
  }

  draw() {
    const { canvas, pen } = this;
    canvas.style.height = `${this.height}px`;
    this.colours = {};
    this.width = canvas.clientWidth;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    this.scale = Math.max(1, this.width - this.gutter - this.margin) / this.span;
    this.until = this.from + this.span;
    this.paint();
    setText("range", this.range());
  }

  range() {
    return [this.from, this.until].map((time) => this.caption(time, this.span / 1000)).join(" to ");
  }

  // A time on the axis, with enough digits to show a difference of `step`.
  caption(time, step) {
    return moment(time, step);
  }

  ticks() {
    const least = TICK_GAP / this.scale;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => power * factor >= least);
    const ticks = [];
    for (let tick = Math.ceil(this.from / step); tick * step <= this.until; tick++) {
      ticks.push({ x: this.x(tick * step), label: this.caption(tick * step, step) });
    }
    return ticks;
  }

  drawGrid() {
    for (const { x } of this.ticks()) {
      this.box("rule", x, AXIS, 1, this.height);
    }
  }

  drawAxis(top = 0) {
    this.box("paper", 0, top, this.width, AXIS);
    for (const { x, label } of this.ticks()) {
      this.box("rule", x, top + 4, 1, AXIS - 4);
      if (x + 4 + this.pen.measureText(label).width <= this.width) {
        this.text("faint", label, x + 4, top + AXIS / 2, Infinity);
      }
    }
  }

  colour(name) {
    this.colours[name] ??= getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
    return this.colours[name];
  }

  box(colour, x, y, width, height) {
    this.pen.fillStyle = this.colour(colour);
    this.pen.fillRect(x, y, width, height);
  }

  dot(colour, x, y, radius) {
    this.pen.fillStyle = this.colour(colour);
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fill();
  }

  text(colour, text, x, y, room) {
    if (room > 24) {
      this.pen.fillStyle = this.colour(colour);
      this.pen.fillText(this.shortened(text, room), x, y);
    }
  }

  shortened(text, room) {
    const fits = Math.floor((text.length * room) / this.pen.measureText(text).width);
    return fits >= text.length ? text : `${text.slice(0, Math.max(0, fits - 2))}…`;
  }
}

// The index at which a test turns true, in a list where it then stays true.
function firstWhere(sorted, test) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = test(sorted[middle]) ? [low, middle] : [middle + 1, high];
  }
  return low;
}
