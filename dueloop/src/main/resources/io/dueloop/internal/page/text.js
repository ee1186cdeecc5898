// Puts times, counts and names into a page. All times are in microseconds.

const byId = (id) => document.getElementById(id);

// Strings become text nodes, so no name is ever read as markup.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function unitFor(micros) {
  return micros >= 1e6 ? [1e6, "s"] : micros >= 1e3 ? [1e3, "ms"] : [1, "µs"];
}

function duration(micros) {
  const [size, unit] = unitFor(micros);
  return `${(micros / size).toLocaleString("en", { maximumSignificantDigits: 4 })} ${unit}`;
}

// A time on the axis, with enough digits to show a difference of `step`.
function moment(micros, step = 1) {
  return `${(micros / 1e6).toFixed(Math.min(9, Math.max(0, 6 - Math.floor(Math.log10(step)))))} s`;
}

function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
