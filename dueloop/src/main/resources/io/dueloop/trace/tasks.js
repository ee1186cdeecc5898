// The tasks of a recording: their labels, and which of them get a row.

const TASK_ROWS = 6;
const FEWEST_UNPINNED_ROWS = 3;
const LABEL_LENGTH = 32;
const LABEL_HEAD = 10;

class Tasks {
  pinned = new Set();
  query = "";

  constructor(model) {
    this.byId = new Map();
    for (const step of model.runs.filter((run) => run.task)) {
      if (!this.byId.has(step.task)) {
        this.byId.set(step.task, { id: step.task, name: step.name, steps: [] });
      }
      this.byId.get(step.task).steps.push(step);
    }
    this.all = [...this.byId.values()];
    giveLabels(this.all);
  }

  togglePin(task) {
    if (!this.pinned.delete(task)) {
      this.pinned.add(task);
    }
  }

  // The tasks that match the query. The best fit of a name comes first, then that of a name with its
  // number, then tasks with a stall in the range, and then those that ran longest, or most often.
  matches(from, until) {
    const fitOf = this.query.trim() === "" ? () => FIT.anywhere : matcher(this.query);
    const scored = [];
    for (const task of this.all) {
      const numberedFit = fitOf(`${task.name} #${task.id}`);
      if (numberedFit > FIT.none) {
        const steps = overlapping(task.steps, from, until);
        scored.push({
          task,
          fit: Math.max(fitOf(task.name), numberedFit - 0.5),
          stalls: steps.some((step) => step.stall),
          time: steps.reduce((sum, step) => sum + timeWithin(step, from, until), 0),
          steps: steps.length,
        });
      }
    }
    scored.sort(
      (a, b) => b.fit - a.fit || b.stalls - a.stalls || b.time - a.time || b.steps - a.steps,
    );
    return scored.map(({ task }) => task);
  }

  // The pinned tasks, and then the best matches.
  rows(from, until) {
    const matches = this.matches(from, until);
    const others = matches.filter((task) => !this.pinned.has(task));
    const room = Math.max(FEWEST_UNPINNED_ROWS, TASK_ROWS - this.pinned.size);
    return {
      shown: [...this.pinned, ...others.slice(0, room)],
      matching: matches.length,
      hidden: Math.max(0, others.length - room),
    };
  }
}

// A long name keeps its start, and the part where it differs from the names most like it.
// Tasks whose labels are still the same get their numbers too.
function giveLabels(tasks) {
  const names = [...new Set(tasks.map((task) => task.name))].sort();
  const letters = names.map((name) => [...name]);
  const labels = new Map();
  letters.forEach((name, i) => {
    const shared = [i - 1, i + 1].map((other) => sharedLength(name, letters[other] ?? []));
    labels.set(names[i], abbreviate(name, Math.max(...shared)));
  });
  const uses = new Map();
  for (const task of tasks) {
    task.label = labels.get(task.name);
    uses.set(task.label, (uses.get(task.label) ?? 0) + 1);
  }
  for (const task of tasks.filter(({ label }) => uses.get(label) > 1)) {
    task.label += ` #${task.id}`;
  }
}

function sharedLength(letters, others) {
  const first = letters.findIndex((letter, i) => letter !== others[i]);
  return first < 0 ? letters.length : first;
}

function abbreviate(letters, differsAt) {
  const end = Math.min(letters.length, Math.max(LABEL_LENGTH, differsAt + 6));
  const kept = letters.slice(0, end);
  if (end > LABEL_LENGTH) {
    kept.splice(LABEL_HEAD, end - LABEL_LENGTH + 1, "…");
  }
  return kept.join("") + (end < letters.length ? "…" : "");
}
