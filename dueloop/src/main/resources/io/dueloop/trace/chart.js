// Draws rows for the incidents, the loop, the timers and the tasks, and finds what is at a point.
// What it finds is a target: the `lines` that describe it, the `area` to highlight, and maybe a
// `click`. Each row has a function that finds its targets.

const ROW = 22;
const LOOP_ROW = 40;
const TICK = 4;
const TIMER_ROWS = 3;
const WIDEST_GUTTER = 270;
const NAME_INDENT = 26;
const ALWAYS_MARKED = 9;
const REACH = 3;
const BOTTOM_UP = ["stall", "task", "timer", "callback", "idle"];

class Chart extends Plot {
  constructor(canvas, model, incidents, tasks, onPaint) {
    super(canvas, { start: model.start, end: Math.max(model.start + 1, model.end) });
    Object.assign(this, { model, incidents, tasks, onPaint });
    this.latestFirst = [...model.timers].sort((a, b) => lateness(b) - lateness(a));
    this.timerRows = Math.min(TIMER_ROWS, model.timers.length);
    const letters = tasks.all.reduce((most, task) => Math.max(most, task.label.length), 0);
    this.wantedGutter = Math.min(WIDEST_GUTTER, Math.max(GUTTER, NAME_INDENT + 7 * letters + 10));
  }

  caption(time, step) {
    return millis(time, step);
  }

  draw() {
    this.taskRows = this.tasks.rows(this.from, this.from + this.span);
    const rows = (this.incidents.length > 0) + this.timerRows + this.taskRows.shown.length;
    this.height = AXIS + LOOP_ROW + rows * ROW + 6;
    this.gutter = Math.min(this.wantedGutter, Math.round(this.canvas.clientWidth / 3));
    super.draw();
  }

  paint() {
    this.rows = [];
    this.drawGrid();
    this.drawAxis();
    if (this.incidents.length > 0) {
      this.drawIncidents(this.addRow(ROW, "Incidents"));
    }
    const loop = this.addRow(LOOP_ROW, "Loop");
    this.drawEvents(loop, this.model.events);
    loop.targetAt = (x) => this.eventTarget(loop, this.model.events, x);
    this.drawTimers();
    for (const task of this.taskRows.shown) {
      this.drawTask(this.addRow(ROW), task);
    }
    this.onPaint(this.taskRows);
  }

  targetAt(x, y) {
    return this.rows.find((row) => row.top <= y && y < row.top + row.height)?.targetAt(x);
  }

  // Until it is given another `targetAt`, a row's targets are those in its list.
  addRow(height, label) {
    const last = this.rows.at(-1);
    const row = { top: last ? last.top + last.height : AXIS, height, targets: [] };
    row.targetAt = (x) => row.targets.find(({ area }) => area[0] <= x && x <= area[0] + area[2]);
    if (label) {
      this.text("ink", label, 8, row.top + height / 2, this.gutter - 14);
    }
    this.rows.push(row);
    return row;
  }

  areaOf(row, { start, end }) {
    return [this.x(start) - 2, row.top, this.x(end) - this.x(start) + 4, row.height];
  }

  // Takes the pixels from left to right in a row, if they are free.
  claim(row, left, right) {
    row.taken ??= new Uint8Array(this.width + 1);
    const [from, to] = [Math.max(0, Math.floor(left)), Math.ceil(right)];
    const isFree = !row.taken[from] && !row.taken.subarray(from, to).includes(1);
    if (isFree) {
      row.taken.fill(1, from, to);
    }
    return isFree;
  }

  // A bar with its rank for each. A minor one is left out until its rank fits into its bar, and
  // so is the lesser of two that would overlap.
  drawIncidents(row) {
    for (const incident of this.incidents) {
      if (incident.end < this.from || incident.start > this.until) {
        continue;
      }
      const rank = String(incident.rank);
      const [start, end] = [this.x(incident.start), this.x(incident.end)];
      const width = Math.max(end - start, 8 * rank.length + 6);
      const left = (start + end - width) / 2;
      const isWanted = incident.rank <= ALWAYS_MARKED || width === end - start;
      if (isWanted && this.claim(row, left + 1, left + width - 1)) {
        const isStall = incident.run?.stall;
        this.box(isStall ? "stall" : "faint", left, row.top + 3, width - 1, ROW - 6);
        this.text("paper", rank, left + 3, row.top + ROW / 2 + 1, Infinity);
        row.targets.push({
          area: [left - 2, row.top, width + 3, ROW],
          lines: () => describeIncident(incident, this.model),
          click: () => this.showAround(incident.start, incident.end),
        });
      }
    }
  }

  // Each column of pixels is shared out from the bottom up, in proportion to time. Runs that are too
  // short to show in that way get a tick under the row.
  drawEvents(row, events) {
    const visible = overlapping(events, this.from, this.until);
    const height = row.height - TICK - 2;
    const floor = row.top + 2 + height;
    this.columnsOf(visible).forEach((column, x) => {
      let y = floor;
      for (const style of BOTTOM_UP.filter((each) => column[each] > 0)) {
        y -= column[style] * height;
        this.box(style, x, y, 1, column[style] * height);
      }
      const ran = BOTTOM_UP.filter((style) => style !== "idle" && style in column);
      if (column.hasShortRun && ran.every((style) => column[style] * height < 1)) {
        this.box(ran[0], x, floor, 2, TICK);
      }
    });
    for (const event of visible) {
      const [left, right] = [this.x(event.start), this.x(event.end)];
      if (right - left > 12) {
        this.box("paper", right - 1, floor - height, 1, height);
      }
      if (right - left > 64) {
        const ink = event.kind === "idle" ? "faint" : "paper";
        this.text(ink, nameOf(event), left + 5, floor - height / 2 + 1, right - left - 10);
      }
    }
  }

  // For each x, the share of that pixel's time that each style takes, and whether a run in it is
  // narrower than a pixel.
  columnsOf(events) {
    const columns = [];
    for (const event of events) {
      const [left, right, style] = [this.x(event.start), this.x(event.end), styleOf(event)];
      for (let x = Math.floor(left); x <= right; x++) {
        columns[x] ??= {};
        columns[x].hasShortRun ||= style !== "idle" && lengthOf(event) * this.scale < 1;
        columns[x][style] = (columns[x][style] ?? 0) + Math.min(right, x + 1) - Math.max(left, x);
      }
    }
    return columns;
  }

  // A wide run under the pointer, or else the runs within reach, or else a wait.
  eventTarget(row, events, x) {
    const [start, time, end] = [x - REACH, x, x + REACH].map((at) => this.timeAt(at));
    if (end < this.from || start > this.until) {
      return undefined;
    }
    const near = overlapping(events, start, end);
    const runs = near.filter((event) => event.kind !== "idle");
    const under = near.find((event) => event.start <= time && time <= event.end);
    const isWide = runs.includes(under) && lengthOf(under) * this.scale >= REACH;
    if (runs.length > 1 && !isWide) {
      const slice = { events: near, start, end };
      return { area: this.areaOf(row, slice), lines: () => describeSlice(slice) };
    }
    const event = isWide ? under : (runs[0] ?? under);
    return event && { area: this.areaOf(row, event), lines: () => describeEvent(event) };
  }

  // No two timers overlap, so the latest are placed first, and those that find no room are left out.
  drawTimers() {
    const rows = Array.from({ length: this.timerRows }, (_, i) =>
      this.addRow(ROW, i ? "" : "Timers"),
    );
    let leftOut = 0;
    for (const timer of this.latestFirst) {
      if (timer.start >= this.from && timer.deadline <= this.until) {
        const [left, right] = [this.x(timer.deadline), this.x(timer.start)];
        const row = rows.find((each) => this.claim(each, left - 5, right + 5));
        if (row) {
          this.drawTimer(row, timer, left, right);
        } else {
          leftOut++;
        }
      }
    }
    if (leftOut > 0) {
      this.text("faint", "the worst that fit", 8, rows[1].top + 5, this.gutter - 14);
    }
  }

  // A line from a tick at the deadline to a dot at the run. It is pale if the timer was not late.
  drawTimer(row, timer, left, right) {
    const { pen } = this;
    const y = row.top + ROW - 5;
    pen.globalAlpha = lateness(timer) >= LATE ? 1 : 0.3;
    this.box("timer", left, y - 1, right - left, 2);
    if (timer.deadline >= this.from && right - left > 3) {
      this.box("timer", left, y - 4, 1.5, 8);
    }
    if (timer.start <= this.until) {
      this.dot("timer", right, y, 2.5);
    }
    pen.globalAlpha = 1;
    if (right - left > 90) {
      const label = `${millis(lateness(timer))} late: ${timer.name}`;
      this.text("ink", label, left + 6, y - 9, right - left - 12);
    }
    const area = [left - 5, row.top, right - left + 10, ROW + 1];
    row.targets.push({ area, lines: () => describeEvent(timer) });
  }

  // Its steps stand on a line, which lasts for as long as the task is known to live.
  drawTask(row, task) {
    const { pen, tasks } = this;
    const isPinned = tasks.pinned.has(task);
    const last = task.steps.at(-1);
    const [left, right] = [task.steps[0].start, last.awaits ? this.until : last.end].map((time) =>
      this.x(time),
    );
    const middle = row.top + ROW / 2 + 3;
    this.drawPin(13, middle - 3, isPinned);
    pen.fillStyle = this.colour(isPinned ? "accent" : "ink");
    pen.fillText(task.label, NAME_INDENT, middle, this.gutter - NAME_INDENT - 6);
    this.box("edge", left, row.top + ROW - TICK, right - left, 1);
    this.drawEvents(row, task.steps);
    const name = {
      area: [2, row.top, this.gutter - 6, ROW],
      lines: () => describeTask(task, isPinned),
      click: () => {
        tasks.togglePin(task);
        this.draw();
      },
    };
    row.targetAt = (x) =>
      x < this.gutter - REACH
        ? name
        : (this.eventTarget(row, task.steps, x) ?? this.awaitTarget(row, task, x));
  }

  drawPin(x, y, isPinned) {
    const colour = isPinned ? "accent" : "edge";
    this.box(colour, x - 0.75, y, 1.5, 9);
    this.dot(colour, x, y, isPinned ? 4 : 3);
  }

  awaitTarget(row, { steps }, x) {
    const time = this.timeAt(x);
    const next = firstWhere(steps, (step) => step.start > time);
    const step = steps[next - 1];
    if (!step?.awaits || time > this.until) {
      return undefined;
    }
    const wait = { step, start: step.end, end: steps[next]?.start ?? this.model.end };
    return { area: this.areaOf(row, wait), lines: () => describeAwait(wait) };
  }
}
