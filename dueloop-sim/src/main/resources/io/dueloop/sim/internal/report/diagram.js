// Draws a run: a lane for each host, bands for faults, arrows for packets, and marks for the rest.
// The plot's axis is in the places of a scale, which each thing keeps as `left` and `right`.

const LOWEST_LANE = 30;
const HIGHEST_LANE = 300;
const ROOM_BELOW = 40;
const OPENING_PIXELS_PER_PLACE = 19;
const MOST_DRAWN = 1500;
const MOST_LABELLED = 250;
const WIDEST_LABEL = 190;
const DASHES = { held: [7, 4], lost: [2, 3] };

class Diagram extends Plot {
  constructor(canvas, run, onPaint) {
    super(canvas, { start: 0, end: 1 });
    Object.assign(this, { run, onPaint });
  }

  // Shows the run or a part of it, and ends at the same time as before.
  choose(part, toScale) {
    const { run } = this;
    const before = this.timeScale && this.timesInView();
    const spans = [...part.packets, ...run.faults];
    const things = [...part.events, ...spans];
    const moments = [run.start, run.end, ...things.map((thing) => thing.time)];
    this.squeezed = new SqueezedScale([...moments, ...spans.map((thing) => thing.end)]);
    this.timeScale = toScale ? TRUE_SCALE : this.squeezed;
    for (const thing of things) {
      thing.left = this.timeScale.place(thing.time);
      thing.right = this.timeScale.place(thing.end ?? thing.time);
    }
    const start = this.timeScale.place(run.start);
    this.extent = { start, end: Math.max(start + 1, this.timeScale.place(run.end)) };
    this.part = part;
    if (before) {
      this.show(...before.map((time) => this.timeScale.place(time)));
    }
  }

  timesInView() {
    return [this.from, this.until].map((place) => this.timeScale.time(place));
  }

  // As much of the end as leaves room for labels. Narrow lanes have less of it.
  showFailure() {
    const pixels = OPENING_PIXELS_PER_PLACE * (this.part.hosts.length > 3 ? 1.8 : 1);
    const places = (this.canvas.clientWidth - GUTTER) / pixels;
    const from = this.squeezed.time(this.squeezed.place(this.run.end) - places);
    this.show(this.timeScale.place(from), this.extent.end);
  }

  range() {
    const [from, until] = this.timesInView().map(instant);
    return `${from} to ${until}${this.isThinned ? " · zoom in to see every event" : ""}`;
  }

  // Where time is squeezed, each tick is the roundest time near its place.
  ticks() {
    if (this.timeScale === TRUE_SCALE) {
      return super.ticks();
    }
    const ticks = [];
    const gap = TICK_GAP / this.scale;
    for (let slot = Math.floor(this.from / gap); slot * gap < this.until; slot++) {
      const [early, late] = [slot, slot + 0.4].map((at) => this.timeScale.time(at * gap));
      const step = 10 ** Math.floor(Math.log10(late - early));
      const time = Math.ceil(early / step) * step;
      const place = this.timeScale.place(time);
      if (late > early && place >= this.from && place <= this.until) {
        ticks.push({ x: this.x(place), label: moment(time, step) });
      }
    }
    return ticks;
  }

  // Lanes share the window. If they overflow it, the host that failed comes first.
  draw() {
    const { failedHost } = this.run;
    const hosts = [...this.part.hosts];
    const room = innerHeight - this.canvas.offsetTop - AXIS - ROOM_BELOW;
    const even = Math.floor(room / Math.max(1, hosts.length));
    if (even < LOWEST_LANE) {
      hosts.sort((a, b) => (b === failedHost) - (a === failedHost));
    }
    this.lane = Math.max(LOWEST_LANE, Math.min(HIGHEST_LANE, even));
    this.height = AXIS + Math.max(1, hosts.length) * this.lane;
    const edge = Math.min(this.lane / 2, 56);
    const pitch = (this.height - AXIS - 2 * edge) / Math.max(1, hosts.length - 1);
    this.band = 2 * edge - 4;
    this.lanes = new Map(hosts.map((host, i) => [host, Math.round(AXIS + edge + i * pitch)]));
    super.draw();
  }

  paint() {
    const { pen, part } = this;
    const isInView = (thing) => thing.right >= this.from && thing.left <= this.until;
    Object.assign(this, { shapes: [], labels: [], taken: [], isThinned: false });
    this.drawGrid();
    this.drawLanes();
    pen.save();
    pen.beginPath();
    pen.rect(GUTTER - 6, 0, this.width, this.height);
    pen.clip();
    for (const fault of this.run.faults.filter(isInView)) {
      this.drawFault(fault);
    }
    const events = part.events.filter(isInView);
    const marks = events.filter((event) => !event.to);
    const kindOf = (packet) => `${styleOf(packet)} ${this.lanes.get(packet.event.host)}`;
    for (const packet of this.thinned(part.packets.filter(isInView), kindOf)) {
      this.drawPacket(packet);
    }
    for (const event of this.thinned(marks, (mark) => mark.type + mark.host)) {
      this.drawMark(event);
    }
    this.drawFailure();
    this.drawLabels();
    pen.restore();
    // The axis stays in sight, under the buttons, while the page scrolls.
    const bar = document.querySelector("nav").getBoundingClientRect();
    this.drawAxis(Math.max(0, bar.bottom - this.canvas.getBoundingClientRect().top));
    this.onPaint(events);
  }

  // Of a crowd, keeps one of each kind in each few pixels, so that a rare kind is never left out.
  thinned(things, kindOf) {
    if (things.length <= MOST_DRAWN) {
      return things;
    }
    this.isThinned = true;
    const kept = things.map((thing) => [`${this.x(thing.left) >> 2} ${kindOf(thing)}`, thing]);
    return [...new Map(kept).values()];
  }

  drawLanes() {
    this.pen.save();
    this.pen.font = "600 13px system-ui, sans-serif";
    for (const [host, y] of this.lanes) {
      this.box("edge", GUTTER - 6, y - 1, this.width - GUTTER - MARGIN + 6, 2);
      this.text(host === this.run.failedHost ? "red" : "ink", host, 12, y, GUTTER - 24);
      this.shapes.push({ thing: { hosts: [host], text: host }, area: [0, y - 10, GUTTER - 8, 20] });
    }
    this.pen.restore();
  }

  drawFault(fault) {
    const left = this.x(fault.left);
    const width = Math.max(4, this.x(fault.right) - left);
    const colour = fault.crash ? "crash" : "fault";
    for (const y of fault.hosts.map((host) => this.lanes.get(host)).filter(Boolean)) {
      const area = [left, y - this.band / 2, width, this.band];
      if (fault.crash) {
        this.box("paper", left, y - 1, width, 2);
      }
      this.pen.globalAlpha = fault === this.pointed ? 0.35 : 0.15;
      this.box(colour, ...area);
      this.pen.globalAlpha = 1;
      if (fault.left >= this.from) {
        this.box(colour, left, area[1], 2, this.band);
        if (fault.crash) {
          this.cross(colour, left + 1, y, 6);
        }
      }
      this.shapes.push({ thing: fault, area });
      const spots = [11, 28, this.band - 11].map((down) => [left + 5, area[1] + down]);
      this.labels.push({ thing: fault, text: fault.kind, colour, rank: 0, spots });
    }
  }

  drawPacket(packet) {
    const { pen } = this;
    const { event, fate } = packet;
    const style = styleOf(packet);
    const [y, target] = [this.lanes.get(event.host), this.lanes.get(event.to)];
    const [x, end] = [packet.left, packet.right].map(
      (at) => GUTTER + (at - this.from) * this.scale,
    );
    const isLocal = y === target;
    const reach = fate === "ARRIVED" ? 1 : 0.6;
    const tip = [
      fate === "LOST" ? Math.max(end, x + 10) : end,
      isLocal ? y - 3 : y + (target - y) * reach - (fate === "ARRIVED") * Math.sign(target - y) * 2,
    ];
    const tail = [x, isLocal ? y - Math.min(24, this.band / 2) : y];
    const isPointed = event === (this.pointed?.event ?? this.pointed);
    // In a crowd, ordinary packets fade so that held and lost ones stand out.
    const isFaint = !isPointed && (style === "control" || (this.isThinned && style === "data"));
    pen.globalAlpha = isFaint ? (this.isThinned ? 0.2 : 0.6) : 1;
    pen.lineWidth = isPointed ? 3.5 : isFaint ? 1 : 1.7;
    pen.setLineDash(DASHES[style] ?? []);
    const line = clipped(tail, tip, this.width);
    this.stroke(style, ...line);
    pen.setLineDash([]);
    if (fate === "LOST") {
      this.cross(style, ...tip, 4.5);
    } else if (fate === "ARRIVED") {
      this.arrowhead(style, tail, tip);
    }
    pen.globalAlpha = 1;
    this.shapes.push({ thing: packet, line });
    if (packet.isFirst) {
      const spots = [0.35, 0.5, 0.22, 0.65, 0.8, 0.28, 0.72, 0.12].map((share) =>
        between(...line, share),
      );
      const rank = style === "control" ? 3 : 2;
      this.labels.push({
        thing: packet,
        text: event.label,
        colour: style,
        rank,
        spots,
        centred: true,
      });
    }
  }

  drawMark(event) {
    const [x, y] = [this.x(event.left), this.lanes.get(event.host)];
    const colour = { NOTE: "note", BOOT: "ink" }[event.type] ?? "faint";
    const grown = event === this.pointed ? 2 : 0;
    if (colour === "faint") {
      this.box(colour, x - 1 - grown / 2, y - 5 - grown, 2 + grown, 10 + 2 * grown);
    } else {
      this.dot(colour, x, y, 4 + grown);
    }
    const spots = [-16, 16, -33, 33].map((down) => [x + 2, y + down]);
    const rank = event.type === "NOTE" ? 1 : 3;
    this.labels.push({ thing: event, text: event.label, colour, rank, spots });
    this.shapes.push({
      thing: event,
      line: [
        [x, y - 3],
        [x, y + 3],
      ],
      isMark: true,
    });
  }

  drawFailure() {
    const place = this.timeScale.place(this.run.end);
    if (place - this.until > 1 / this.scale) {
      return;
    }
    const x = this.x(place);
    const y = this.lanes.get(this.run.failedHost);
    const thing = { hosts: [], text: this.run.headline };
    this.box("red", x - 1, AXIS, 2, this.height);
    if (y) {
      this.dot("red", x, y, 10);
      this.cross("paper", x, y, 4);
      this.shapes.push({
        thing,
        line: [
          [x, y - 6],
          [x, y + 6],
        ],
        isMark: true,
      });
    }
    const spots = [[x - 62, y ? y - Math.min(20, this.band / 2 - 2) : AXIS + 10]];
    this.labels.push({ thing, text: "FAILURE", colour: "red", rank: -1, spots });
  }

  // Each label takes the first of its spots that is free, or is left out. Later events go first.
  // In a crowd, only the lowest ranks get one: the failure and faults, and then notes.
  drawLabels() {
    const upTo = (rank) => this.labels.filter((label) => label.rank <= rank);
    const labels = (
      [3, 1].map(upTo).find((some) => some.length <= MOST_LABELLED) ?? upTo(0)
    ).reverse();
    labels.sort((a, b) => a.rank - b.rank);
    const lanes = [...this.lanes.values()].map((y) => [0, y - 6, this.width, 12]);
    for (const { thing, text, colour, rank, spots, centred } of labels.slice(0, MOST_LABELLED)) {
      const shown = this.shortened(text, WIDEST_LABEL);
      const width = this.pen.measureText(shown).width + 8;
      const obstacles = centred ? [...lanes, ...this.taken] : this.taken;
      const area = spots
        .map(([x, y]) => [
          Math.min(x - (centred ? width / 2 : 0), this.width - MARGIN - width - 4),
          y,
        ])
        .map(([x, y]) => [Math.max(GUTTER - 4, x), y - 8, width, 16])
        .find((box) => box[1] >= AXIS - 1 && !obstacles.some((other) => overlap(box, other)));
      if (area) {
        this.taken.push(area);
        this.shapes.push({ thing, area, isMark: true });
        this.plate(rank === 2 ? colour : "paper", area);
        this.text(colour, shown, area[0] + 4, area[1] + 8.5, Infinity);
      }
    }
  }

  // Labels and marks come before arrows, and arrows before the bands behind them.
  thingAt(x, y) {
    let best = { distance: 7 };
    for (const { thing, area, line, isMark } of this.shapes) {
      const away = area
        ? overlap(area, [x, y, 0, 0])
          ? 0
          : Infinity
        : distanceTo([x, y], ...line);
      const distance = isMark ? away - 3 : area ? away + 6 : away;
      if (distance <= best.distance) {
        best = { distance, thing };
      }
    }
    return best.thing;
  }

  highlight(thing) {
    const wanted = thing?.left === undefined ? undefined : thing;
    if (wanted !== this.pointed) {
      this.pointed = wanted;
      this.draw();
    }
  }

  stroke(colour, from, to) {
    this.pen.strokeStyle = this.colour(colour);
    this.pen.beginPath();
    this.pen.moveTo(...from);
    this.pen.lineTo(...to);
    this.pen.stroke();
  }

  cross(colour, x, y, size) {
    this.pen.lineWidth = 2;
    this.stroke(colour, [x - size, y - size], [x + size, y + size]);
    this.stroke(colour, [x - size, y + size], [x + size, y - size]);
  }

  plate(colour, area) {
    const { pen } = this;
    pen.lineWidth = 1;
    pen.fillStyle = this.colour("paper");
    pen.strokeStyle = this.colour(colour);
    pen.beginPath();
    pen.roundRect(...area, 4);
    pen.fill();
    pen.stroke();
  }

  arrowhead(colour, tail, [x, y]) {
    const angle = Math.atan2(y - tail[1], x - tail[0]);
    this.pen.fillStyle = this.colour(colour);
    this.pen.beginPath();
    this.pen.moveTo(x, y);
    for (const side of [angle - 0.4, angle + 0.4]) {
      this.pen.lineTo(x - 10 * Math.cos(side), y - 10 * Math.sin(side));
    }
    this.pen.fill();
  }
}

function styleOf({ event, fate, held }) {
  return fate === "LOST" ? "lost" : held ? "held" : event.type.toLowerCase();
}

function between([x1, y1], [x2, y2], share) {
  return [x1 + (x2 - x1) * share, y1 + (y2 - y1) * share];
}

// The part of a line, which runs rightwards, that is over the plot.
function clipped(tail, tip, width) {
  const at = (x) => between(tail, tip, (x - tail[0]) / (tip[0] - tail[0]));
  return [tail[0] < GUTTER - 6 ? at(GUTTER - 6) : tail, tip[0] > width ? at(width) : tip];
}

function distanceTo([x, y], from, to) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const share = ((x - from[0]) * dx + (y - from[1]) * dy) / (dx * dx + dy * dy || 1);
  const nearest = between(from, to, Math.max(0, Math.min(1, share)));
  return Math.hypot(x - nearest[0], y - nearest[1]);
}

function overlap([x1, y1, width1, height1], [x2, y2, width2, height2]) {
  return x1 < x2 + width2 && x2 < x1 + width1 && y1 < y2 + height2 && y2 < y1 + height1;
}
