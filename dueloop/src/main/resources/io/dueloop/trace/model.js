// Reads the trace. All times are in microseconds.

class Model {
  constructor(trace) {
    Object.assign(this, trace.otherData);
    this.events = trace.traceEvents
      .filter((event) => event.ph === "X")
      .map(({ cat, name, ts, dur, args }) => ({
        kind: cat,
        name,
        start: ts,
        end: Math.round((ts + dur) * 1000) / 1000, // Whole nanoseconds, as the next start is.
        ...args,
      }));
    this.start = Math.min(this.since, this.events[0]?.start ?? this.since);
    this.end = this.events.at(-1)?.end ?? this.start;
    this.runs = this.events.filter((event) => event.kind !== "idle");
    this.stalls = this.runs.filter((run) => run.stall);
    this.timers = this.runs.filter((run) => run.kind === "timer");
  }
}

function lateness(timer) {
  return timer.start - timer.deadline;
}

function lengthOf({ start, end }) {
  return end - start;
}

// How much of the range the event takes.
function timeWithin(event, from, until) {
  return Math.max(0, Math.min(event.end, until) - Math.max(event.start, from));
}

// Those of the events, which are in order and do not overlap, that touch the range.
function overlapping(events, from, until) {
  const first = firstWhere(events, (event) => event.end >= from);
  return events.slice(
    first,
    firstWhere(events, (event) => event.start > until),
  );
}

// The time that the events take of the range, as [key, time] with the most time first.
function timeBy(keyOf, events, from, until) {
  const times = new Map();
  for (const event of events) {
    times.set(keyOf(event), (times.get(keyOf(event)) ?? 0) + timeWithin(event, from, until));
  }
  return [...times].sort((a, b) => b[1] - a[1]);
}

function styleOf(event) {
  return event.stall ? "stall" : event.kind;
}
