// Draws the model on a canvas: a row for the loop, rows for timers, and a row for each task.

const GUTTER = 130;
const MARGIN = 24;
const AXIS = 26;
const ROW = 26;
const TIMER_ROWS = 4;
const TASK_ROWS = 12;
const NARROWEST = 0.1;

class Chart {
  constructor(canvas, model, onDraw) {
    Object.assign(this, { canvas, model, onDraw, pen: canvas.getContext("2d") });
    const style = getComputedStyle(canvas);
    const names = ["ink", "faint", "rule", "callback", "timer", "task", "stall", "idle"];
    this.colours = Object.fromEntries(
      names.map((name) => [name, style.getPropertyValue(`--${name}`)]),
    );
    this.timerRows = Math.min(TIMER_ROWS, model.timers.length);
    const taskRows = Math.min(TASK_ROWS + 1, model.tasks.length);
    this.height = AXIS + (1 + this.timerRows + taskRows) * ROW + 6;
    canvas.style.height = `${this.height}px`;
    this.show(model.start, model.end);
  }

  show(from, until) {
    const { start, end } = this.model;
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
    return this.from + (x - GUTTER) / this.scale;
  }

  // The event that is drawn at a point, if any.
  eventAt(x, y) {
    const marks = this.marks[Math.floor((y - AXIS) / ROW)] ?? [];
    const near = (slack) =>
      marks.findLast(
        (mark) =>
          mark.left - slack <= x &&
          x <= mark.right + slack &&
          (slack === 0 || mark.event.kind !== "idle"),
      );
    return (near(3) ?? near(0))?.event;
  }

  draw() {
    const { canvas, pen, model } = this;
    this.width = canvas.clientWidth;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    this.scale = Math.max(1, this.width - GUTTER - MARGIN) / this.span;
    this.until = this.from + this.span;
    this.marks = [];
    this.drawAxis();
    this.label(0, "Loop");
    this.drawEvents(0, model.events);
    this.drawTimers();
    this.drawTasks(1 + this.timerRows);
    this.onDraw(this);
  }

  drawAxis() {
    const least = 130 / this.scale;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => power * factor >= least);
    for (let tick = Math.ceil(this.from / step); tick * step <= this.until; tick++) {
      const x = this.x(tick * step);
      this.box("rule", x, 4, 1, this.height);
      this.text("faint", moment(tick * step, step), x + 4, AXIS / 2, this.width - x - 4);
    }
  }

  // Waits go underneath and stalls on top, so that no thin mark is hidden by a lesser one.
  drawEvents(row, events) {
    const visible = overlapping(events, this.from, this.until);
    for (const isOnLayer of [(e) => e.kind === "idle", (e) => e.kind !== "idle", (e) => e.stall]) {
      let painted = 0;
      for (const event of visible.filter(isOnLayer)) {
        const left = this.x(event.start);
        const right = Math.max(left + 2, this.x(event.end));
        if (right >= painted + 1) {
          painted = right;
          const top = AXIS + row * ROW;
          this.box(
            event.stall ? "stall" : event.kind,
            left,
            top + 3,
            right - left - (right - left > 4),
            ROW - 6,
          );
          this.text(
            event.kind === "idle" ? "faint" : "white",
            event.name,
            left + 5,
            top + ROW / 2,
            right - left - 10,
          );
          this.mark(row, event, left, right);
        }
      }
    }
  }

  // A line from a tick at the deadline to a dot at the run. Where rows run out, lines share one.
  drawTimers() {
    const ends = new Array(this.timerRows).fill(0);
    const drawn = new Set();
    for (const timer of this.model.timers) {
      const [left, right] = [this.x(timer.deadline), this.x(timer.start)];
      const place = Math.round(left) * 1e5 + Math.round(right);
      if (timer.start < this.from || timer.deadline > this.until || drawn.has(place)) {
        continue;
      }
      drawn.add(place);
      const free = ends.findIndex((end) => end + 6 < left);
      const index = free >= 0 ? free : ends.indexOf(Math.min(...ends));
      const y = AXIS + (index + 1.5) * ROW + 5;
      this.box("timer", left, y - 5, 1.5, 10);
      this.box("timer", left, y - 1, right - left, 2);
      if (timer.start <= this.until) {
        this.pen.beginPath();
        this.pen.arc(right, y, 3, 0, 2 * Math.PI);
        this.pen.fill();
      }
      if (free >= 0 && right - left > 90) {
        this.text(
          "ink",
          `${duration(lateness(timer))} late: ${timer.name}`,
          left + 6,
          y - 10,
          right - left - 12,
        );
      }
      ends[index] = right;
      this.mark(1 + index, timer, left, right);
    }
    if (this.timerRows > 0) {
      this.label(1, "Timers");
    }
  }

  // Tasks with a stall in view come first, then those with a step, then those that only wait.
  drawTasks(firstRow) {
    const ranks = [[], [], []];
    for (const steps of this.model.tasks) {
      const last = steps.at(-1);
      if (steps[0].start <= this.until && (last.awaits || last.end >= this.from)) {
        const inView = overlapping(steps, this.from, this.until);
        ranks[inView.some((step) => step.stall) ? 0 : inView.length > 0 ? 1 : 2].push(steps);
      }
    }
    const alive = ranks.flat();
    alive.slice(0, TASK_ROWS).forEach((steps, index) => {
      const row = firstRow + index;
      const last = steps.at(-1);
      const left = this.x(steps[0].start);
      const right = this.x(last.awaits ? this.until : last.end);
      this.label(row, last.name);
      this.box("task", left, AXIS + (row + 0.5) * ROW, right - left, 1);
      this.drawEvents(row, steps);
    });
    if (alive.length > TASK_ROWS) {
      const more = `and ${count(alive.length - TASK_ROWS, "more task")}: zoom in to see them`;
      this.text("faint", more, 8, AXIS + (firstRow + TASK_ROWS + 0.5) * ROW, this.width);
    }
  }

  x(time) {
    return GUTTER + Math.min(this.span, Math.max(0, time - this.from)) * this.scale;
  }

  mark(row, event, left, right) {
    this.marks[row] ??= [];
    this.marks[row].push({ event, left, right });
  }

  label(row, name) {
    this.text("ink", name, 8, AXIS + (row + 0.5) * ROW, GUTTER - 14);
  }

  box(colour, x, y, width, height) {
    this.pen.fillStyle = this.colours[colour];
    this.pen.fillRect(x, y, width, height);
  }

  text(colour, text, x, y, room) {
    if (room > 24) {
      const fits = Math.floor((text.length * room) / this.pen.measureText(text).width);
      this.pen.fillStyle = this.colours[colour] ?? colour;
      this.pen.fillText(
        fits >= text.length ? text : `${text.slice(0, Math.max(0, fits - 2))}…`,
        x,
        y,
      );
    }
  }
}
