// Reads the trace, and works out who delayed whom. All times are in microseconds.

class Model {
  constructor(trace) {
    Object.assign(this, trace.otherData);
    this.events = trace.traceEvents
      .filter((event) => event.ph === "X")
      .map(({ cat, name, ts, dur, args }) => ({
        kind: cat,
        name,
        start: ts,
        end: ts + dur,
        ...args,
      }));
    this.start = Math.min(this.since, this.events[0]?.start ?? this.since);
    this.end = Math.max(this.start + 1, this.events.at(-1)?.end ?? 0);
    this.stalls = this.events.filter((event) => event.stall);
    this.timers = this.events.filter((event) => event.kind === "timer");
    const steps = new Map();
    for (const event of this.events) {
      if (event.task && !steps.get(event.task)?.push(event)) {
        steps.set(event.task, [event]);
      }
    }
    this.tasks = [...steps.values()];
  }

  latestTimers(count) {
    return this.timers
      .filter((timer) => lateness(timer) > 0)
      .sort((a, b) => lateness(b) - lateness(a))
      .slice(0, count);
  }

  // Says who had the loop for the longest between a timer's deadline and its run.
  culprit(timer) {
    const shares = new Map();
    let gaps = timer.start - Math.max(timer.deadline, this.start);
    for (const event of overlapping(this.events, timer.deadline, timer.start)) {
      const time = Math.min(event.end, timer.start) - Math.max(event.start, timer.deadline);
      if (time > 0) {
        const name = event.kind === "idle" ? "Nobody: the loop was waking up" : event.name;
        const share = shares.get(name) ?? { name, time: 0, runs: 0 };
        shares.set(name, { name, time: share.time + time, runs: share.runs + 1 });
        gaps -= time;
      }
    }
    const most = [
      ...shares.values(),
      { name: "Nobody: the loop was between callbacks, or not running", time: gaps },
      { name: "Unknown: it was before the first event here", time: this.start - timer.deadline },
    ].reduce((a, b) => (b.time > a.time ? b : a));
    const runs = most.runs > 1 ? ` in ${count(most.runs, "run")}` : "";
    return `${most.name}, for ${duration(most.time)}${runs}`;
  }
}

function lateness(timer) {
  return timer.start - timer.deadline;
}

// Those of the events, which are in order and do not overlap, that touch the range.
function overlapping(events, from, until) {
  const first = firstWhere(events, (event) => event.end >= from);
  return events.slice(
    first,
    firstWhere(events, (event) => event.start > until),
  );
}
