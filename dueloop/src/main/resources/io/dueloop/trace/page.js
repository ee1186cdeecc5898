// Fills in the page, and connects the mouse and the keys to the chart.

const LISTED = 20;
const model = new Model(JSON.parse(byId("data").textContent));
const chart = new Chart(byId("chart"), model);

function link(text, from, until) {
  const onclick = () => chart.showAround(from, until);
  return Object.assign(element("button", text), { className: "link", onclick });
}

function describe(event) {
  const parts = [event.name, `at ${moment(event.start)} for ${duration(event.end - event.start)}`];
  if (event.kind === "timer") {
    parts.push(lateness(event) > 0 ? `${duration(lateness(event))} late` : "on time");
  }
  if (event.task) {
    parts.push(event.awaits ? `then it awaits ${event.awaits}` : "then it has ended");
  }
  if (event.stall) {
    parts.push(`it stalled the loop for ${duration(event.stall)} of real time`);
  }
  return parts.join(" · ");
}

function fillHeader() {
  document.title = `Timeline of ${model.loop}`;
  byId("title").textContent = document.title;
  byId("summary").textContent = [
    `${count(model.events.length, "event")} in ${duration(model.end - model.start)}`,
    count(model.timers.length, "timer"),
    count(model.tasks.length, "task"),
    count(model.stalls.length, "stall"),
  ].join(" · ");
  byId("dropped").hidden = model.dropped === 0;
  byId("dropped").textContent =
    `The buffer was full, and dropped ${count(model.dropped, "older event")}. To keep more, pass a larger capacity to Timeline.record.`;
}

function fillTimers() {
  const timers = model.latestTimers(LISTED);
  byId("late").hidden = timers.length === 0;
  byId("late-note").textContent = timers.length === 0 ? "No timer was late." : "";
  for (const timer of timers) {
    const cells = [
      link(timer.name, timer.deadline, timer.end),
      moment(timer.deadline),
      moment(timer.start),
      duration(lateness(timer)),
      model.culprit(timer),
    ];
    byId("late").tBodies[0].append(element("tr", ...cells.map((cell) => element("td", cell))));
  }
}

function fillStalls() {
  const longest = [...model.stalls].sort((a, b) => b.stall - a.stall);
  if (longest.length === 0 || longest.length > LISTED) {
    byId("stalls-note").textContent =
      longest.length === 0 ? "Nothing stalled the loop." : `These are the ${LISTED} longest.`;
  }
  for (const stall of longest.slice(0, LISTED)) {
    const heading = link(stall.name, stall.start, stall.end);
    const frames = stall.stack.map((frame) =>
      element(/^(java|jdk)\.[^/]*\//.test(frame) ? "span" : "b", `at ${frame}\n`),
    );
    const summary = element(
      "summary",
      heading,
      ` blocked the loop for ${duration(stall.stall)}, from ${moment(stall.start)}`,
    );
    const details = element("details", summary, element("pre", ...frames));
    details.open = stall === longest[0];
    byId("stalls").append(details);
  }
}

function point(pointer) {
  const event = pointer && chart.eventAt(pointer.offsetX, pointer.offsetY);
  if (event) {
    byId("detail").textContent = describe(event);
  }
}

fillHeader();
fillTimers();
fillStalls();
connectControls(chart, point);
chart.draw(); // The lists may have brought a scroll bar, which narrows the canvas.
