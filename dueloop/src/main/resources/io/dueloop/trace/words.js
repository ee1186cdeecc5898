// Puts events and incidents into words. Every time on this page is in milliseconds.

const KINDS = {
  callback: "callbacks",
  timer: "timers",
  task: "task steps",
  stall: "stalls",
  idle: "waiting",
};
const CAUSES = {
  idle: ["No culprit: the loop woke late", "The JVM or the machine paused, or no core was free."],
  gap: ["No culprit: no callback was running", "The loop was not being run, or the JVM paused."],
  unknown: ["Unknown: before the first event", "These timers were already overdue by then."],
};

// With enough digits to show a difference of `step`.
function millis(micros, step = Math.max(1, Math.min(100, micros / 100))) {
  const digits = Math.min(6, Math.max(0, 3 - Math.floor(Math.log10(step))));
  return `${(micros / 1000).toLocaleString("en", { maximumFractionDigits: digits })} ms`;
}

function percent(part, whole) {
  const share = (100 * part) / whole;
  return share > 0 && share < 1 ? "under 1%" : `${Math.round(share)}%`;
}

function nameOf(run) {
  return run.task ? `task '${run.name}'` : run.name;
}

function isJdkFrame(frame) {
  return /^(java|jdk)\.[^/]*\//.test(frame);
}

// A title, and a remark on it.
function culpritOf({ cause, run, runs, start, end }) {
  if (cause === "run") {
    const frame = run.stack?.find((each) => !isJdkFrame(each)) ?? run.stack?.[0];
    const why = run.stall
      ? "A stall, whose stack was not caught."
      : "Not reported as a stall, so no stack is known.";
    return [nameOf(run), frame ? `at ${frame}` : why];
  }
  if (cause === "crowd") {
    const [name, time] = timeBy(nameOf, runs, start, end)[0] ?? [];
    const most =
      time > 0 ? `The largest share, ${percent(time, end - start)}, went to ${name}.` : "";
    return [`No single culprit: ${count(runs.length, "short run")}`, most];
  }
  return CAUSES[cause];
}

function heldFor(incident, model) {
  const held = millis(lengthOf(incident));
  const stall = model.virtualClock && incident.run?.stall;
  return stall ? `${held} (${millis(stall)} of real time)` : held;
}

function delaysOf({ delayed, worst }) {
  return delayed === 0 ? "no timer" : `${count(delayed, "timer")}, by up to ${millis(worst)}`;
}

function describeIncident(incident, model) {
  const [title, remark] = culpritOf(incident);
  return [
    `Incident ${incident.rank}: ${title}`,
    `From ${millis(incident.start, 1)}, for ${heldFor(incident, model)}.`,
    `It delayed ${delaysOf(incident)}.`,
    remark,
  ];
}

function describeEvent(event) {
  const lines = [
    event.kind === "idle" ? "The loop waited" : nameOf(event),
    `From ${millis(event.start, 1)}, for ${millis(lengthOf(event))}.`,
  ];
  if (event.kind === "timer") {
    const outcome = lateness(event) > 0 ? `${millis(lateness(event))} late` : "on time";
    lines.push(`It was due at ${millis(event.deadline, 1)}, and ran ${outcome}.`);
  }
  if (event.stall) {
    lines.push(`It stalled the loop for ${millis(event.stall)} of real time.`);
  }
  if (event.task) {
    lines.push(event.awaits ? `Then it awaits ${event.awaits}.` : "Then it has ended.");
  }
  return lines;
}

// Events that are too close together to point at one of them.
function describeSlice({ events, start, end }) {
  const runs = events.filter((event) => event.kind !== "idle");
  const longest = runs.reduce((a, b) => (lengthOf(b) > lengthOf(a) ? b : a));
  const shares = timeBy(styleOf, events, start, end).filter(([, time]) => time > 0);
  return [
    `${count(runs.length, "run")} in ${millis(end - start)}`,
    shares.map(([style, time]) => `${KINDS[style]} ${percent(time, end - start)}`).join(", "),
    `The longest, with ${millis(lengthOf(longest))}, is ${nameOf(longest)}.`,
    "Zoom in to see each.",
  ];
}

function describeTask(task, isPinned) {
  const time = task.steps.reduce((sum, step) => sum + lengthOf(step), 0);
  return [
    `${task.name} #${task.id}`,
    `It ran for ${millis(time)}, in ${count(task.steps.length, "step")}.`,
    isPinned ? "Click to unpin it." : "Click to pin it, which keeps its row.",
  ];
}

function describeAwait({ step, start, end }) {
  return [
    `${nameOf(step)} awaits ${step.awaits}`,
    `From ${millis(start, 1)}, for ${millis(end - start)}.`,
  ];
}
