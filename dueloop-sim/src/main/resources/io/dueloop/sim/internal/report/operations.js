// Draws the operations of a history that no order explains, above the lanes. Each has a row, with a
// bar from its call to its return. That of an unknown outcome is broken, and has no end.

const OPERATION_ROW = 26;
const OPERATION_COLOURS = { OK: "ink", UNKNOWN: "fault", UNEXPLAINED: "red" };

function heightOfOperations({ operations }) {
  return operations.length === 0 ? 0 : operations.length * OPERATION_ROW + 8;
}

// From the first call to the last call or return.
function spanOfOperations({ operations }) {
  const times = operations.flatMap(({ time, end, verdict }) =>
    verdict === "UNKNOWN" ? [time] : [time, end],
  );
  return { time: Math.min(...times), end: Math.max(...times) };
}

// The label stays in sight, and points to its bar if that is not.
function drawOperation(diagram, operation, row) {
  const { pen, rightEdge } = diagram;
  const top = AXIS + 2 + row * OPERATION_ROW;
  const colour = OPERATION_COLOURS[operation.verdict];
  const within = (place) => Math.max(GUTTER - 6, Math.min(rightEdge, diagram.x(place)));
  const [left, right] = [operation.left, operation.right].map(within);
  let label = operation.label;
  if (diagram.isInView(operation)) {
    pen.lineWidth = operation === diagram.pointed || operation === diagram.focus ? 7 : 5;
    pen.setLineDash(operation.verdict === "UNKNOWN" ? DASHES.held : []);
    diagram.stroke(colour, [left, top + 20], [Math.max(left + 3, right), top + 20]);
    pen.setLineDash([]);
  } else {
    label = operation.right < diagram.from ? `◂ ${label}` : `${label} ▸`;
  }
  const x = Math.max(GUTTER - 6, Math.min(left, rightEdge - pen.measureText(label).width - 2));
  diagram.text(colour, label, x, top + 8, rightEdge - x);
  diagram.text("faint", operation.host, 12, top + 14, GUTTER - 24);
  diagram.shapes.push({ thing: operation, area: [0, top, rightEdge, OPERATION_ROW] });
}
