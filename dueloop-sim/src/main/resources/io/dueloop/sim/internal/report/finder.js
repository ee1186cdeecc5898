// Moves the diagram's focus among the matches of a search, or among the faults and the failures.

class Finder {
  query = "";
  matches = [];

  constructor(diagram) {
    const { faults, mishaps, failures } = diagram.run;
    this.diagram = diagram;
    this.landmarks = [...faults, ...mishaps, ...failures].sort((a, b) => a.time - b.time);
  }

  // Matches of whole words come first, and each kind is in the order of time.
  search(query) {
    const { diagram } = this;
    const fitOf = matcher(query);
    const things = query.trim() === "" ? [] : [...diagram.run.faults, ...diagram.part.events];
    this.query = query;
    this.matches = things
      .map((thing) => ({ thing, fit: Math.min(FIT.wholeWord, fitOf(thing.text)) }))
      .filter(({ fit }) => fit > FIT.none)
      .sort((a, b) => b.fit - a.fit || a.thing.time - b.thing.time)
      .map(({ thing }) => thing);
    diagram.matches = new Set(this.matches);
    if (this.matches.length > 0) {
      this.goTo(this.matches, 0, "Match ");
    } else {
      setText("found", query.trim() === "" ? "" : "No event that is shown has that text.");
      diagram.focus = undefined;
      diagram.draw();
    }
  }

  // A step is 1 for the next, and -1 for the previous.
  stepToMatch(step) {
    const index = this.matches.indexOf(this.diagram.focus);
    if (this.matches.length > 0) {
      this.goTo(this.matches, index < 0 ? Math.min(0, step) : index + step, "Match ");
    }
  }

  // Steps from the focus, or from the middle of the view if that has moved away.
  stepToLandmark(step) {
    const { diagram, landmarks } = this;
    const focus = diagram.focusInView();
    const now = focus?.time ?? diagram.timeScale.time(diagram.from + diagram.span / 2);
    const index = landmarks.indexOf(focus);
    const next = firstWhere(landmarks, ({ time }) => time > now);
    this.goTo(landmarks, index < 0 ? next + Math.min(0, step) : index + step);
  }

  goToLandmark(landmark) {
    this.goTo(this.landmarks, this.landmarks.indexOf(landmark));
  }

  // Past either end of the things, it begins again at the other.
  goTo(things, wanted, prefix = "") {
    const index = (wanted + things.length) % things.length;
    const [nth, total] = [index + 1, things.length].map((n) => n.toLocaleString("en"));
    setText("found", `${prefix}${nth} of ${total}: ${things[index].text}`);
    this.diagram.focusOn(things[index]);
  }
}
