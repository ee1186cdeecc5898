// Lists the events in view, a page at a time. A line that stays on the page keeps its element, and
// so stays selected.

const LISTED = 100;
const LISTED_BEFORE_FOCUS = 30;

class EventList {
  events = [];
  lines = new Map();

  constructor(diagram) {
    this.diagram = diagram;
    byId("first").onclick = () => this.turnTo(0);
    byId("earlier").onclick = () => this.turnTo(this.first - LISTED);
    byId("later").onclick = () => this.turnTo(this.first + LISTED);
    byId("last").onclick = () => this.turnTo(Infinity);
  }

  // Keeps its page while the view is the same. A new view opens at its focus, or else at its end.
  update(events) {
    const focus = this.diagram.focusInView();
    const isSame =
      focus === this.focus &&
      events.length === this.events.length &&
      events.every((event, i) => event === this.events[i]);
    Object.assign(this, { events, focus });
    if (isSame) {
      this.turnTo(this.first ?? 0);
    } else if (focus) {
      const atItsTime = firstWhere(events, ({ time }) => time >= focus.time);
      this.turnTo(Math.max(atItsTime, events.indexOf(focus)) - LISTED_BEFORE_FOCUS);
    } else {
      this.turnTo(Infinity);
    }
  }

  turnTo(wanted) {
    const { length } = this.events;
    const first = Math.max(0, Math.min(wanted, length - LISTED));
    const page = this.events.slice(first, first + LISTED);
    const [from, to] = [first + 1, first + page.length].map((n) => n.toLocaleString("en"));
    this.first = first;
    this.fill(page);
    setText("events-note", length > LISTED ? `${from} to ${to} of ${count(length, "event")}.` : "");
    byId("pages").hidden = length <= LISTED;
    byId("first").disabled = byId("earlier").disabled = first === 0;
    byId("last").disabled = byId("later").disabled = first + LISTED >= length;
  }

  fill(page) {
    const lines = new Map(page.map((it) => [it, this.lines.get(it) ?? element("li", lineOf(it))]));
    for (const [event, line] of this.lines) {
      if (!lines.has(event)) {
        line.remove();
      }
    }
    this.lines = lines;
    let next = byId("events").firstChild;
    for (const [event, line] of lines) {
      if (line === next) {
        next = line.nextSibling;
      } else {
        byId("events").insertBefore(line, next);
      }
      line.classList.toggle("failure", isFailure(event));
      line.classList.toggle("match", this.diagram.matches.has(event));
      line.classList.toggle("focus", event === this.focus);
    }
  }
}
