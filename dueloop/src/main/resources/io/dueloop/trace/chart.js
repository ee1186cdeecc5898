// Draws the model on a canvas: a row for the loop, rows for timers, and a row for each task.

const ROW = 26;
const TIMER_ROWS = 4;
const TASK_ROWS = 12;

class Chart extends Plot {
  constructor(canvas, model) {
    super(canvas, model);
    this.model = model;
    this.timerRows = Math.min(TIMER_ROWS, model.timers.length);
    const taskRows = Math.min(TASK_ROWS + 1, model.tasks.length);
    this.height = AXIS + (1 + this.timerRows + taskRows) * ROW + 6;
    this.show(model.start, model.end);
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

  paint() {
    this.marks = [];
    this.drawGrid();
    this.drawAxis();
    this.label(0, "Loop");
    this.drawEvents(0, this.model.events);
    this.drawTimers();
    this.drawTasks(1 + this.timerRows);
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
            event.kind === "idle" ? "faint" : "paper",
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

  mark(row, event, left, right) {
    this.marks[row] ??= [];
    this.marks[row].push({ event, left, right });
  }

  label(row, name) {
    this.text("ink", name, 8, AXIS + (row + 0.5) * ROW, GUTTER - 14);
  }
}
