// Draws a run: a lane for each host, bands for faults, arrows for packets, and marks for the rest.
// The plot's axis is in the places of a scale, which each thing keeps as `left` and `right`.

const LOWEST_LANE = 30;
const HIGHEST_LANE = 300;
const ROOM_BELOW = 40;
const OPENING_PIXELS_PER_PLACE = 19;
const MOST_DRAWN = 1500;
const ROOM_FOR_LABELS = 150;
const ROWS_OF_LABELS = [-16, 16, -33, 33, -50, 50, 67, -67];
const SHARES_OF_ARROW = [0.35, 0.5, 0.65, 0.22, 0.8, 0.28, 0.72, 0.12];
const MARKS = {
  FAILURE: { colour: "red", rank: RANK.failure },
  MISHAP: { colour: "fault", rank: RANK.fault },
  LOSS: { colour: "red", rank: RANK.loss },
  NOTE: { colour: "note", rank: RANK.note },
  BOOT: { colour: "ink", rank: RANK.note },
};
const PLAIN_MARK = { colour: "faint", rank: RANK.other };
const DASHES = { held: [7, 4], lost: [2, 3] };

class Diagram extends Plot {
  matches = new Set();

  constructor(canvas, run, onPaint) {
    super(canvas, { start: 0, end: 1 });
    Object.assign(this, { run, onPaint });
  }

  // Shows the run or a part of it, and ends at the same time as before.
  choose(part, toScale) {
    const { run } = this;
    const before = this.timeScale && this.timesInView();
    const spans = [...part.packets, ...run.bands, ...run.operations];
    const things = [...part.events, ...spans];
    const moments = [0, run.end, ...things.map((thing) => thing.time)];
    this.squeezed = new SqueezedScale([...moments, ...spans.map((thing) => thing.end)]);
    this.timeScale = toScale ? TRUE_SCALE : this.squeezed;
    for (const thing of things) {
      thing.left = this.timeScale.place(thing.time);
      thing.right = this.timeScale.place(thing.end ?? thing.time);
    }
    // An event is in view for as long as one of its packets is.
    for (const { event, right } of part.packets) {
      event.right = Math.max(event.right, right);
    }
    this.extent = { start: 0, end: Math.max(1, this.timeScale.place(run.end)) };
    this.part = part;
    if (before) {
      this.show(...before.map((time) => this.timeScale.place(time)));
    }
  }

  timesInView() {
    return [this.from, this.until].map((place) => this.timeScale.time(place));
  }

  // Shows the thing, with as much around it as leaves room for labels. Narrow lanes have less.
  focusOn(thing) {
    const { squeezed } = this;
    const pixels = OPENING_PIXELS_PER_PLACE * (this.part.hosts.length > 3 ? 1.8 : 1);
    const [left, right] = [thing.time, thing.end ?? thing.time].map((time) => squeezed.place(time));
    const places = Math.max((this.canvas.clientWidth - GUTTER) / pixels, 1.5 * (right - left));
    const wanted = (left + right - places) / 2;
    const from = Math.max(0, Math.min(wanted, squeezed.place(this.run.end) - places));
    this.focus = thing;
    this.show(...[from, from + places].map((at) => this.timeScale.place(squeezed.time(at))));
  }

  focusInView() {
    const { focus, timeScale } = this;
    const place = (time) => timeScale.place(time);
    const span = focus && { left: place(focus.time), right: place(focus.end ?? focus.time) };
    return span && this.isInView(span) ? focus : undefined;
  }

  // With half a pixel to spare, since the edges of the view are rounded.
  isInView({ left, right }) {
    const spare = 0.5 / this.scale;
    return right >= this.from - spare && left <= this.until + spare;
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
    this.lanesTop = AXIS + heightOfOperations(this.run);
    const room = innerHeight - this.canvas.offsetTop - this.lanesTop - ROOM_BELOW;
    const even = Math.floor(room / Math.max(1, hosts.length));
    if (even < LOWEST_LANE) {
      hosts.sort((a, b) => (b === failedHost) - (a === failedHost));
    }
    this.lane = Math.max(LOWEST_LANE, Math.min(HIGHEST_LANE, even));
    this.height = this.lanesTop + Math.max(1, hosts.length) * this.lane;
    const edge = Math.min(this.lane / 2, 56);
    this.pitch = (this.height - this.lanesTop - 2 * edge) / Math.max(1, hosts.length - 1);
    this.band = 2 * edge - 4;
    const first = this.lanesTop + edge;
    this.lanes = new Map(hosts.map((host, i) => [host, Math.round(first + i * this.pitch)]));
    this.margin = Math.min(ROOM_FOR_LABELS, Math.max(MARGIN, this.canvas.clientWidth / 7));
    super.draw();
  }

  // Where the axis is in sight, under the buttons, while the page scrolls.
  axisTop() {
    const bar = document.querySelector("nav").getBoundingClientRect();
    const hidden = bar.bottom - this.canvas.getBoundingClientRect().top;
    return Math.max(0, Math.min(this.height, hidden));
  }

  keepAxisInSight() {
    if (this.axisTop() !== this.drawnAxisTop) {
      this.draw();
    }
  }

  paint() {
    const { pen, part } = this;
    const inView = (things) => things.filter((thing) => this.isInView(thing));
    Object.assign(this, { shapes: [], labels: new Labels(this), isThinned: false });
    this.rightEdge = this.width - this.margin + MARGIN;
    this.drawGrid();
    this.drawWhatWasNotKept();
    this.drawLanes();
    for (const [row, operation] of this.run.operations.entries()) {
      drawOperation(this, operation, row);
    }
    pen.save();
    pen.beginPath();
    pen.rect(GUTTER - 10, 0, this.rightEdge - GUTTER + 10, this.height);
    pen.clip();
    for (const fault of inView(this.run.bands)) {
      if (fault.farSide.length > 0) {
        this.drawFaultOfLinks(fault);
      } else {
        this.drawFault(fault);
      }
    }
    const events = inView(part.events);
    this.drawPackets(inView(part.packets));
    this.drawMarks(events.filter((event) => !event.to && (event.host || isFailure(event))));
    pen.restore();
    this.drawLabels();
    this.drawnAxisTop = this.axisTop();
    this.drawAxis(this.drawnAxisTop);
    this.onPaint(events);
  }

  // Of a crowd, keeps one of each kind in each few pixels, so that a rare kind is never left out.
  thinned(things, kindOf) {
    if (things.length <= MOST_DRAWN) {
      return things;
    }
    this.isThinned = true;
    const kept = new Map();
    for (const thing of things) {
      const rank = this.rankOf(thing.event ?? thing, RANK.other);
      kept.set(`${this.x(thing.left) >> 2} ${rank} ${kindOf(thing)}`, thing);
    }
    const chosen = new Set(kept.values());
    return things.filter((thing) => chosen.has(thing));
  }

  rankOf(thing, usual) {
    const found = this.matches.has(thing) ? Math.min(RANK.match, usual) : usual;
    return thing === this.focus ? RANK.focus : found;
  }

  drawWhatWasNotKept() {
    const width = this.x(this.timeScale.place(this.run.keptFrom)) - GUTTER;
    if (width > 0) {
      const thing = {
        hosts: [],
        text: `Events before ${instant(this.run.keptFrom)} were not kept.`,
      };
      const label = {
        thing,
        text: "earlier events were not kept",
        colour: "faint",
        rank: RANK.fault,
      };
      this.box("rule", GUTTER, AXIS, width, this.height);
      this.labels.add([label], [[GUTTER + width, AXIS + 9]]);
    }
  }

  drawLanes() {
    this.pen.save();
    this.pen.font = "600 13px system-ui, sans-serif";
    for (const [host, y] of this.lanes) {
      this.box("edge", GUTTER - 6, y - 1, this.rightEdge - GUTTER + 6, 2);
      const hasFailed = this.run.failures.some((failure) => failure.host === host);
      this.text(hasFailed ? "red" : "ink", host, 12, y, GUTTER - 24);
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
      this.pen.globalAlpha = fault === this.pointed || fault === this.focus ? 0.3 : 0.15;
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
      const rank = this.rankOf(fault, RANK.fault);
      this.labels.add([{ thing: fault, text: fault.kind, colour, rank }], spots);
    }
  }

  // It spares the hosts' other links, so it gets no band across their lanes. A line joins the two
  // sides where it begins, and each lane has a strip towards the other side, which its label names.
  drawFaultOfLinks(fault) {
    const left = this.x(fault.left);
    const width = Math.max(4, this.x(fault.right) - left);
    const rank = this.rankOf(fault, RANK.fault);
    const lanesOf = (hosts) => hosts.map((host) => this.lanes.get(host)).filter(Boolean);
    const [outwards, inwards] = fault.kind === "ONE_WAY" ? ["to", "from"] : ["with", "with"];
    const all = lanesOf([...fault.hosts, ...fault.farSide]);
    const hasStart = fault.left >= this.from && all.length > 0;
    if (hasStart) {
      this.box("fault", left, Math.min(...all), 1, Math.max(...all) - Math.min(...all));
    }
    for (const [near, far, word] of [
      [fault.hosts, fault.farSide, outwards],
      [fault.farSide, fault.hosts, inwards],
    ]) {
      for (const y of lanesOf(near)) {
        const side = lanesOf(far).some((other) => other > y) ? 1 : -1;
        const area = [left, y + 5 * side - 3, width, 6];
        this.pen.globalAlpha = fault === this.pointed || fault === this.focus ? 0.8 : 0.45;
        this.box("fault", ...area);
        this.pen.globalAlpha = 1;
        if (hasStart) {
          this.dot("fault", left, y, 4);
        }
        this.shapes.push({ thing: fault, area });
        const text = `${fault.kind} ${word} ${far.join(", ")}`;
        const spots = [18, -18, 35, -35].map((away) => [left + 5, y + away * side]);
        this.labels.add([{ thing: fault, text, colour: "fault", rank }], spots);
      }
    }
  }

  drawPackets(packets) {
    const routeOf = ({ event }) => `${this.lanes.get(event.host)} ${this.lanes.get(event.to)}`;
    const drawn = this.thinned(packets, (packet) => `${styleOf(packet)} ${routeOf(packet)}`);
    const lines = new Map(drawn.map((packet) => [packet, this.drawPacket(packet)]));
    const firsts = drawn.filter((packet) => packet.isFirst);
    // Packets that both leave and end together share a line, and so their labels form a stack.
    const keyOf = (packet) => `${routeOf(packet)} ${lines.get(packet)[1].map(Math.round)}`;
    for (const stack of stacksOf(firsts, keyOf, (packet) => this.x(packet.left))) {
      const labels = stack.map((packet) => {
        const colour = styleOf(packet);
        const rank = this.rankOf(packet.event, colour === "control" ? RANK.other : RANK.data);
        return { thing: packet, text: packet.event.label, colour, rank, centred: true };
      });
      const spots = SHARES_OF_ARROW.map((share) => between(...lines.get(stack[0]), share));
      this.labels.add(labels, spots);
    }
  }

  // Every packet points at its receiver. A lost one ends in a cross just short of that lane, and
  // one that is on its way ends in an open head, past the end of the run. Returns its line.
  drawPacket(packet) {
    const { pen } = this;
    const { event, fate } = packet;
    const style = styleOf(packet);
    const [y, target] = [this.lanes.get(event.host), this.lanes.get(event.to)];
    const [x, end] = [packet.left, packet.right].map(
      (at) => GUTTER + (at - this.from) * this.scale,
    );
    const isLocal = y === target;
    const short = fate === "LOST" ? Math.min(24, this.pitch / 3) : 2;
    const tip = [
      { ARRIVED: end, LOST: Math.max(end, x + 10), ON_ITS_WAY: end + MARGIN - 4 }[fate],
      isLocal ? y - 3 : target - Math.sign(target - y) * short,
    ];
    const tail = [x, isLocal ? y - Math.min(24, this.band / 2) : y];
    const isPointed = event === (this.pointed?.event ?? this.pointed) || event === this.focus;
    // In a crowd, ordinary packets fade so that held and lost ones stand out.
    const isOrdinary = style === "control" || (this.isThinned && style === "data");
    const isFaint = isOrdinary && !isPointed && !this.matches.has(event);
    pen.globalAlpha = isFaint ? (this.isThinned ? 0.2 : 0.6) : 1;
    pen.lineWidth = isPointed ? 3.5 : isFaint ? 1 : 1.7;
    pen.setLineDash(DASHES[style] ?? []);
    const line = clipped(tail, tip, this.rightEdge);
    this.stroke(style, ...line);
    pen.setLineDash([]);
    if (fate === "LOST") {
      this.cross(style, ...tip, 4.5);
    } else {
      this.arrowhead(style, tail, tip, fate === "ON_ITS_WAY");
    }
    pen.globalAlpha = 1;
    this.shapes.push({ thing: packet, line });
    return line;
  }

  drawMarks(events) {
    const drawn = this.thinned(events, (event) => event.type + event.host);
    const [hostOf, xOf] = [(event) => event.host, (event) => this.x(event.left)];
    const reach = Math.max(16, this.pitch / 2 - 8);
    for (const stack of stacksOf(drawn, hostOf, xOf)) {
      // A failure on no host, such as a deadlock, is marked above all lanes.
      const [x, y] = [xOf(stack.at(-1)), this.lanes.get(stack[0].host) ?? AXIS - 6];
      const spots = ROWS_OF_LABELS.filter((down) => Math.abs(down) <= reach)
        .map((down) => [x + 2, y + down])
        .filter(([, middle]) => middle >= this.lanesTop + 7 && middle <= this.height - 7);
      const labels = stack.map((event) => {
        const { colour, rank } = MARKS[event.type] ?? PLAIN_MARK;
        const text = isFailure(event) ? this.titleOf(event) : event.label;
        return { thing: event, text, colour, rank: this.rankOf(event, rank), mark: [x, y] };
      });
      for (const { thing, colour } of byImportance(labels).reverse()) {
        this.drawMark(thing, colour, xOf(thing), y);
      }
      this.labels.add(labels, spots);
      const thing = stack.length > 1 && !this.isThinned ? { events: stack } : stack.at(-1);
      const line = [-3, 3].map((down) => [x, y + down]);
      this.shapes.push({ thing, line, isMark: true });
    }
  }

  titleOf(failure) {
    const { failures } = this.run;
    return failure === failures[0] ? "FAILURE" : `FAILURE ${failures.indexOf(failure) + 1}`;
  }

  drawMark(event, colour, x, y) {
    const grown = event === this.pointed || event === this.focus ? 2 : 0;
    if (isFailure(event)) {
      this.box(colour, x - 1, AXIS, 2, this.height);
      if (event.host) {
        this.dot(colour, x, y, 8);
        this.cross("paper", x, y, 3.5);
      }
    } else if (colour === "faint") {
      this.box(colour, x - 1 - grown / 2, y - 5 - grown, 2 + grown, 10 + 2 * grown);
    } else {
      this.dot(colour, x, y, 4 + grown);
    }
  }

  // A thin line ties the label of a mark to its lane.
  drawLabels() {
    const labels = this.labels.place();
    this.pen.lineWidth = 1;
    for (const { mark, area } of labels.filter((label) => label.mark && !isFailure(label.thing))) {
      const [x, y] = mark;
      const middle = area[1] + LABEL_HEIGHT / 2;
      this.stroke("edge", [x, y + Math.sign(middle - y) * 8], [x, middle]);
    }
    for (const { thing, area, shown, colour, centred } of labels) {
      const isMatch = this.matches.has(thing.event ?? thing);
      const isFramed = centred ? colour !== "control" : isMatch && thing === this.focus;
      this.shapes.push({ thing, area, isMark: true });
      this.plate(isMatch ? "notice" : "paper", isFramed ? colour : "paper", area);
      this.text(colour, shown, area[0] + 4, area[1] + 8.5, Infinity);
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

  plate(fill, colour, area) {
    const { pen } = this;
    pen.lineWidth = 1;
    pen.fillStyle = this.colour(fill);
    pen.strokeStyle = this.colour(colour);
    pen.beginPath();
    pen.roundRect(...area, 4);
    pen.fill();
    pen.stroke();
  }

  arrowhead(colour, tail, [x, y], isOpen) {
    const angle = Math.atan2(y - tail[1], x - tail[0]);
    this.pen.fillStyle = this.colour(isOpen ? "paper" : colour);
    this.pen.beginPath();
    this.pen.moveTo(x, y);
    for (const side of [angle - 0.4, angle + 0.4]) {
      this.pen.lineTo(x - 10 * Math.cos(side), y - 10 * Math.sin(side));
    }
    this.pen.closePath();
    this.pen.fill();
    if (isOpen) {
      this.pen.stroke();
    }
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
