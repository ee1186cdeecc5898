// Puts times, counts and names into a page. All times are in microseconds.

const byId = (id) => document.getElementById(id);

// Strings become text nodes, so no name is ever read as markup.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Text that is already there is left alone, and so stays selected.
function setText(id, text) {
  if (byId(id).textContent !== text) {
    byId(id).textContent = text;
  }
}

// How well a text matches a query, in any case. Each level includes those below it.
const FIT = { none: 0, anywhere: 1, endOfWord: 2, wholeWord: 3, betweenSpaces: 4, exact: 5 };

// Returns a function that gives a text's FIT.
function matcher(query) {
  const literal = query.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const letter = "[\\p{L}\\p{N}]";
  const patterns = [
    literal,
    `${literal}(?!${letter})`,
    `(?<!${letter})${literal}(?!${letter})`,
    `(?<!\\S)${literal}(?!\\S)`,
    `^${literal}$`,
  ].map((pattern) => new RegExp(pattern, "iu"));
  return (text) => {
    const missed = patterns.findIndex((pattern) => !pattern.test(text));
    return missed < 0 ? FIT.exact : missed;
  };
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
