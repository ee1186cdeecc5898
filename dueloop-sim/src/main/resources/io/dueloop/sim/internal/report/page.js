// Fills in the page, and connects its switches to the diagram.

const run = new Run(JSON.parse(byId("data").textContent));
const diagram = new Diagram(byId("chart"), run, (events) => list.update(events));
const list = new EventList(diagram);
const finder = new Finder(diagram);
const switches = [byId("causes"), byId("true-scale")];
let applied = [];

function fillHeader() {
  document.title = run.headline;
  byId("headline").textContent = run.headline;
  byId("details").textContent = run.details.replace(/^ {2}/gm, "").trim();
  byId("details").hidden = run.details === "";
  byId("token").textContent = run.token;
  byId("dropped").hidden = !run.truncated;
  if (!run.failures.some((failure) => failure.host)) {
    byId("causes").disabled = true;
    byId("causes").parentElement.title = "The run did not fail in the code of one host.";
  }
}

function addLink(list, text, go) {
  const onclick = () => {
    go();
    diagram.canvas.scrollIntoView({ block: "nearest" });
  };
  const link = Object.assign(element("button", text), { className: "link", onclick });
  byId(list).append(element("li", link));
}

function fillLandmarks() {
  for (const landmark of finder.landmarks) {
    const text = landmark.hosts ? landmark.text : lineOf(landmark);
    addLink(isFailure(landmark) ? "failures" : "faults", text, () => finder.goToLandmark(landmark));
  }
  for (const operation of run.operations) {
    addLink("operations", operation.text, () => diagram.focusOn(operation));
  }
  byId("history").hidden = run.operations.length === 0;
  if (!byId("faults").hasChildNodes()) {
    byId("faults").append(element("li", "No fault had begun."));
  }
}

// Makes the picture agree with the switches and the search.
function applyControls() {
  const hasChanged = switches.some(({ checked }, i) => checked !== applied[i]);
  const query = byId("search").value;
  const isNewPart = switches[0].checked !== applied[0];
  applied = switches.map(({ checked }) => checked);
  if (hasChanged) {
    const [onlyCauses, toScale] = applied;
    diagram.choose(onlyCauses ? run.causes() : run, toScale);
  }
  if (query !== finder.query || (isNewPart && query !== "")) {
    finder.search(query);
  }
}

function onSearchKey({ key, shiftKey, target }) {
  if (key === "Enter") {
    finder.stepToMatch(shiftKey ? -1 : 1);
  } else if (key === "Escape") {
    target.value = "";
    target.blur();
    applyControls();
  }
}

function goToFailure() {
  finder.goToLandmark(run.failures[0]);
}

function point(pointer) {
  const thing = pointer && diagram.thingAt(pointer.offsetX, pointer.offsetY);
  diagram.highlight(thing);
  showTooltip(pointer, thing && describe(thing));
}

fillHeader();
fillLandmarks();
applyControls();
// A history is checked long after the operations that went wrong.
if (run.operations.length > 0) {
  diagram.focusOn(spanOfOperations(run));
} else {
  goToFailure();
}
for (const control of switches) {
  control.onchange = applyControls;
}
byId("search").oninput = applyControls;
byId("search").onkeydown = onSearchKey;
// After Back, the browser sets the controls as they were, and fires no event for that.
addEventListener("pageshow", applyControls);
byId("to-failure").onclick = goToFailure;
byId("previous").onclick = () => finder.stepToLandmark(-1);
byId("next").onclick = () => finder.stepToLandmark(1);
addEventListener("scroll", () => {
  point();
  diagram.keepAxisInSight();
});
connectControls(diagram, point, {
  f: goToFailure,
  p: () => finder.stepToLandmark(-1),
  n: () => finder.stepToLandmark(1),
  c: () => byId("causes").click(),
  t: () => byId("true-scale").click(),
  "/": () => byId("search").focus(),
});
