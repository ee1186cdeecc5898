// Fills in the page, and connects the search, the mouse and the keys to the chart.

const FIRST_LISTED = 20;
const MORE_LISTED = 100;
const REPEATS_LISTED = 3;
const model = new Model(JSON.parse(byId("data").textContent));
const incidents = findIncidents(model);
const tasks = new Tasks(model);
const chart = new Chart(byId("chart"), model, incidents, tasks, onPaint);

function fillHeader() {
  const length = lengthOf(model);
  const busy = model.runs.reduce((sum, run) => sum + lengthOf(run), 0);
  const facts = [
    `${count(model.events.length, "event")} in ${millis(length)}${model.virtualClock ? " of virtual time" : ""}`,
    length > 0 && !model.virtualClock && `busy for ${percent(busy, length)} of it`,
    count(model.timers.length, "timer"),
    count(tasks.all.length, "task"),
    count(model.stalls.length, "stall"),
  ];
  document.title = `Timeline of ${model.loop}`;
  byId("title").textContent = document.title;
  byId("summary").textContent =
    model.events.length === 0
      ? "Nothing was recorded. Run the loop between Timeline.record and writeHtml. A callback appears only once it has ended."
      : facts.filter(Boolean).join(" · ");
  byId("virtual").hidden = !model.virtualClock;
  byId("dropped").hidden = model.dropped === 0;
  byId("dropped").textContent =
    `The buffer was full, and dropped ${count(model.dropped, "older event")}. To keep more, pass a larger capacity to Timeline.record.`;
}

function fillIncidents(listed) {
  const isAll = listed.length === incidents.length;
  const skipsRepeats = listed.at(-1)?.rank > listed.length;
  const part = `: ${listed.length} of ${count(incidents.length, "incident")}`;
  const repeats = `, and at most ${REPEATS_LISTED} for each culprit`;
  byId("incidents").hidden = incidents.length === 0;
  byId("incidents").tBodies[0].replaceChildren(...listed.map(incidentRow));
  byId("incidents-note").textContent =
    incidents.length === 0
      ? `None${model.dropped > 0 ? " among the events that were kept" : ""}. No timer ran ${millis(LATE)} late, and no callback or step took ${millis(LONG_RUN)}.`
      : `Worst first${isAll ? "" : part}${skipsRepeats ? repeats : ""}. Click one to zoom to it.`;
  byId("more").hidden = isAll;
  byId("more").onclick = () => fillIncidents(incidents.slice(0, listed.length + MORE_LISTED));
}

function incidentRow(incident) {
  const [title, remark] = culpritOf(incident);
  const onclick = () => chart.showAround(incident.start, incident.end);
  const link = Object.assign(element("button", title), { className: "link", onclick });
  const stack = incident.run?.stack ?? [];
  const culprit = element(
    "div",
    link,
    stack.length > 0 ? stackOf(stack, remark) : element("small", remark),
  );
  const cells = [
    String(incident.rank),
    culprit,
    millis(incident.start, 100),
    heldFor(incident, model),
    incident.delayed.toLocaleString("en"),
    incident.delayed > 0 ? millis(incident.worst) : "",
  ];
  const row = element("tr", ...cells.map((cell) => element("td", cell)));
  row.classList.toggle("stall", Boolean(incident.run?.stall));
  return row;
}

// It starts open only where it can push no other incident out of sight.
function stackOf(stack, summary) {
  const frames = stack.map((frame) => element(isJdkFrame(frame) ? "span" : "b", `at ${frame}\n`));
  const details = element("details", element("summary", summary), element("pre", ...frames));
  details.open = incidents.length === 1;
  return details;
}

function onPaint({ matching, hidden }) {
  const isSearching = tasks.query.trim() !== "";
  const more = count(hidden, "more task");
  const notes = isSearching
    ? [
        matching === 0
          ? "No task has that in its name."
          : "Enter pins the first match, or click a name.",
        hidden > 0 && `Type more to reach ${more}.`,
      ]
    : [hidden > 0 && `The busiest tasks in view have a row. Search to reach ${more}.`];
  setText("tasks-note", notes.filter(Boolean).join(" "));
  point();
}

function point(pointer) {
  const target = pointer && chart.targetAt(pointer.offsetX, pointer.offsetY);
  byId("highlight").hidden = !target;
  byId("chart").style.cursor = target?.click ? "pointer" : "";
  if (target) {
    const [left, top, width, height] = target.area.map((pixels) => `${pixels}px`);
    Object.assign(byId("highlight").style, { left, top, width, height });
  }
  showTooltip(pointer, target?.lines());
}

function connectClicks() {
  let pressedAt;
  byId("chart").addEventListener("pointerdown", (pointer) => {
    pressedAt = pointer.clientX;
  });
  byId("chart").onclick = (pointer) => {
    const wasDragged = Math.abs(pointer.clientX - pressedAt) > REACH;
    if (!wasDragged) {
      chart.targetAt(pointer.offsetX, pointer.offsetY)?.click?.();
    }
  };
}

function connectSearch() {
  const search = byId("search");
  search.hidden = tasks.all.length === 0;
  search.oninput = () => {
    tasks.query = search.value;
    chart.draw();
  };
  // After Back, the browser fills in the field again, and fires no event for that.
  addEventListener("pageshow", () => search.value !== tasks.query && search.oninput());
  search.onkeydown = ({ key }) => {
    const best =
      key === "Enter" && search.value.trim() && tasks.matches(chart.from, chart.until)[0];
    if (best) {
      tasks.pinned.add(best);
    }
    if (best || key === "Escape") {
      search.value = "";
      search.blur();
      search.oninput();
    }
  };
}

fillHeader();
if (model.events.length > 0) {
  byId("recording").hidden = false;
  fillIncidents(withFewRepeats(incidents, REPEATS_LISTED).slice(0, FIRST_LISTED));
  connectSearch();
  connectClicks();
  connectControls(chart, point, { "/": () => byId("search").focus() });
  addEventListener("scroll", () => point());
  chart.show(chart.extent.start, chart.extent.end);
}
