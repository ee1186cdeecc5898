// Works out what held the loop up. An incident is a stretch of time with a `cause`:
//   run      one callback or step of a task, which is its `run`
//   idle     the loop woke late
//   gap      the loop was between callbacks, or not running
//   unknown  it was before the first event
//   crowd    many short runs, which are its `runs`
// It has `delayed` timers, of which the latest was `worst` late, and is ranked by its `length`.

const LATE = 1000;
const LONG_RUN = 10_000;
const NO_CULPRIT = ["idle", "gap", "unknown"];

function findIncidents(model) {
  const late = model.timers.filter((timer) => lateness(timer) >= LATE);
  const singles = culpritsOf(late, model).map((stretch) => ({
    ...(NO_CULPRIT.includes(stretch.kind)
      ? { cause: stretch.kind }
      : { cause: "run", run: stretch }),
    start: stretch.start,
    end: stretch.end,
    delayed: 0,
    worst: 0,
    firstDeadline: stretch.end,
  }));
  const unexplained = late.filter((timer) => charge(timer, singles) < lateness(timer) / 2);
  for (const incident of singles) {
    if (!incident.run) {
      // Until a timer was due, to wait was no fault.
      incident.start = Math.max(incident.start, incident.firstDeadline);
    }
    // A stall is measured in real time, and may take none on a virtual clock.
    incident.length = Math.max(
      lengthOf(incident),
      (model.virtualClock && incident.run?.stall) || 0,
    );
  }
  const incidents = [...singles, ...crowdsBehind(unexplained, model)];
  incidents.sort((a, b) => b.length - a.length);
  return incidents.map((incident, index) => ({ ...incident, rank: index + 1 }));
}

// Each stall, each long run, and each stretch that makes up a quarter of a timer's lateness.
function culpritsOf(late, model) {
  const stretches = withGaps(model);
  const culprits = new Set(model.runs.filter((run) => run.stall || lengthOf(run) >= LONG_RUN));
  for (const timer of late) {
    // A stretch that covers a quarter of the delay covers one of these four points.
    for (const eighths of [1, 3, 5, 7]) {
      const time = timer.deadline + (lateness(timer) * eighths) / 8;
      const stretch = stretches[firstWhere(stretches, ({ end }) => end >= time)];
      const share = timeWithin(stretch, timer.deadline, timer.start);
      if (share >= Math.max(lateness(timer) / 4, LATE)) {
        culprits.add(stretch);
      }
    }
  }
  return stretches.filter((stretch) => culprits.has(stretch));
}

function withGaps(model) {
  const stretches = [{ kind: "unknown", start: -Infinity, end: model.start }];
  for (const event of model.events) {
    const { end } = stretches.at(-1);
    if (event.start > end) {
      stretches.push({ kind: "gap", start: end, end: event.start });
    }
    stretches.push(event);
  }
  return stretches;
}

// Counts the timer for each incident that it was overdue in. Returns how much those explain.
function charge(timer, incidents) {
  let explained = 0;
  for (const incident of overlapping(incidents, timer.deadline, timer.start)) {
    const share = timeWithin(incident, timer.deadline, timer.start);
    if (share > 0) {
      explained += share;
      incident.delayed++;
      incident.worst = Math.max(incident.worst, lateness(timer));
      incident.firstDeadline = Math.min(incident.firstDeadline, timer.deadline);
    }
  }
  return explained;
}

// Timers whose delays overlap waited behind the same crowd. A crowd may go on for long and yet
// delay each timer only a little, so it is ranked by the worst delay.
function crowdsBehind(timers, model) {
  const crowds = [];
  for (const timer of timers.sort((a, b) => a.deadline - b.deadline)) {
    if (crowds.length === 0 || crowds.at(-1).end < timer.deadline) {
      crowds.push({
        cause: "crowd",
        start: timer.deadline,
        end: timer.start,
        delayed: 0,
        worst: 0,
      });
    }
    const crowd = crowds.at(-1);
    crowd.end = Math.max(crowd.end, timer.start);
    crowd.delayed++;
    crowd.worst = Math.max(crowd.worst, lateness(timer));
  }
  return crowds.map((crowd) => ({
    ...crowd,
    length: crowd.worst,
    runs: overlapping(model.runs, crowd.start, crowd.end).filter((run) => run.start < crowd.end),
  }));
}

// The first few incidents of each culprit, so that one that repeats hides no other.
function withFewRepeats(incidents, most) {
  const seen = new Map();
  return incidents.filter(({ run, cause }) => {
    const culprit = run ? `run ${run.name}` : cause;
    seen.set(culprit, (seen.get(culprit) ?? 0) + 1);
    return seen.get(culprit) <= most;
  });
}
