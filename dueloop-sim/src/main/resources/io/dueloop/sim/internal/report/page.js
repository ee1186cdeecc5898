// Fills in the page, and connects its switches to the diagram.

const LISTED = 100;
const run = new Run(JSON.parse(byId("data").textContent));
const diagram = new Diagram(byId("chart"), run, fillEvents);

function fillHeader() {
  document.title = run.headline;
  byId("headline").textContent = run.headline;
  byId("details").textContent = run.details.replace(/^ {2}/gm, "").trim();
  byId("details").hidden = run.details === "";
  byId("token").textContent = run.token;
  byId("dropped").hidden = !run.truncated;
  if (!run.failedHost) {
    byId("causes").disabled = true;
    byId("causes").parentElement.title = "The run did not fail in the code of one host.";
  }
}

function fillFaults() {
  for (const fault of run.faults) {
    const onclick = () => {
      const room = Math.max(fault.right - fault.left, diagram.span) / 4;
      diagram.showAround(fault.left - room, fault.right + room);
    };
    const link = Object.assign(element("button", fault.text), { className: "link", onclick });
    byId("faults").append(element("li", link));
  }
  if (run.faults.length === 0) {
    byId("faults").append(element("li", "No fault had begun."));
  }
}

function fillEvents(events) {
  const lines = events.slice(-LISTED).map(({ time, text, packets }) => {
    const notable = packets.find((packet) => packet.held || packet.fate !== "ARRIVED");
    return element("li", `${instant(time)} ${text}${notable ? `, which ${fateOf(notable)}` : ""}`);
  });
  byId("events").replaceChildren(...lines);
  byId("events-note").textContent =
    events.length > LISTED ? `The last ${LISTED} of ${count(events.length, "event")}.` : "";
}

function applySwitches() {
  diagram.choose(byId("causes").checked ? run.causes() : run, byId("true-scale").checked);
}

function point(pointer) {
  const thing = pointer && diagram.thingAt(pointer.offsetX, pointer.offsetY);
  diagram.highlight(thing);
  showTooltip(pointer, thing && describe(thing));
}

fillHeader();
fillFaults();
applySwitches();
diagram.showFailure();
byId("causes").onchange = applySwitches;
byId("true-scale").onchange = applySwitches;
byId("to-failure").onclick = () => diagram.showFailure();
addEventListener("scroll", () => diagram.draw());
connectControls(diagram, point, {
  f: () => diagram.showFailure(),
  c: () => byId("causes").click(),
  t: () => byId("true-scale").click(),
});
