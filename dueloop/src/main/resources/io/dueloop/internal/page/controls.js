// Connects the buttons, the mouse and the keys to a plot. The plain wheel is left to the page.

// `onPoint` gets a pointer's event over the canvas, or nothing once it points no more.
function connectControls(plot, onPoint, moreKeys = {}) {
  const { canvas } = plot;
  const keys = {
    "+": () => plot.zoom(2),
    "=": () => plot.zoom(2),
    "-": () => plot.zoom(0.5),
    0: () => plot.show(plot.extent.start, plot.extent.end),
    ArrowLeft: () => plot.move(-100),
    ArrowRight: () => plot.move(100),
    ...moreKeys,
  };
  byId("zoom-in").onclick = keys["+"];
  byId("zoom-out").onclick = keys["-"];
  byId("zoom-all").onclick = keys[0];
  addEventListener("keydown", (key) => {
    const isTyping = key.target.matches?.("input:not([type=checkbox])");
    if (keys[key.key] && !(isTyping || key.ctrlKey || key.metaKey || key.altKey)) {
      key.preventDefault();
      onPoint();
      keys[key.key]();
    }
  });
  canvas.onwheel = (wheel) => {
    onPoint();
    if (wheel.ctrlKey || wheel.metaKey) {
      wheel.preventDefault();
      plot.zoom(2 ** (-wheel.deltaY / 200), plot.timeAt(wheel.offsetX));
    } else if (Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY)) {
      wheel.preventDefault();
      plot.move(wheel.deltaX);
    }
  };
  canvas.onpointerdown = (pointer) => canvas.setPointerCapture(pointer.pointerId);
  canvas.onpointerleave = () => onPoint();
  canvas.onpointermove = (pointer) => {
    if (pointer.buttons === 1) {
      onPoint();
      plot.move(-pointer.movementX);
    } else {
      onPoint(pointer);
    }
  };
  addEventListener("resize", () => plot.draw());
  matchMedia("(prefers-color-scheme: dark)").onchange = () => plot.draw();
}

// Shows lines of text beside the pointer, and inside the window. With no lines, it hides.
function showTooltip(pointer, lines = []) {
  const tooltip = byId("tooltip");
  tooltip.hidden = lines.length === 0;
  tooltip.replaceChildren(...lines.map((line) => element("div", line)));
  if (!tooltip.hidden) {
    const place = (at, size, room) => Math.max(0, at + 16 + size > room ? at - 12 - size : at + 16);
    const { clientWidth, clientHeight } = document.documentElement;
    tooltip.style.left = `${place(pointer.clientX, tooltip.offsetWidth, clientWidth)}px`;
    tooltip.style.top = `${place(pointer.clientY, tooltip.offsetHeight, clientHeight)}px`;
  }
}
