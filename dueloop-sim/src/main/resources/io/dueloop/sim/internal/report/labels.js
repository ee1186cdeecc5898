// Finds room for the diagram's labels, the most important first. One that finds none is left out.
// The label of a mark begins at the mark's time. Labels of one moment form a stack, which reads
// from top to bottom in the order of the events.

const MOST_LABELLED = 250;
const WIDEST_LABEL = 190;
const LABEL_HEIGHT = 16;
const RANK = { focus: 0, failure: 1, fault: 2, loss: 3, match: 4, note: 5, data: 6, other: 7 };

class Labels {
  all = [];

  constructor(diagram) {
    this.diagram = diagram;
  }

  // Takes a stack's labels in the order of their events, and the points [x, y] where they may go,
  // best first. If those are too few, the most important labels are kept, and of them the latest.
  add(labels, spots) {
    const kept = new Set(byImportance(labels).slice(0, spots.length));
    const stack = labels.filter((label) => kept.has(label));
    const own = spots.slice(0, stack.length).sort((a, b) => a[1] - b[1]);
    stack.forEach((label, index) => {
      this.all.push(Object.assign(label, { stack, index, spots: [own[index], ...spots] }));
    });
  }

  // Returns the labels that have found room, each with its `area` and the text `shown` in it.
  // In a crowd, only the important ranks are tried.
  place() {
    const { diagram } = this;
    const upTo = (rank) => this.all.filter((label) => label.rank <= rank);
    const few = [RANK.other, RANK.note].map(upTo).find((some) => some.length <= MOST_LABELLED);
    const lanes = [...diagram.lanes.values()].map((y) => [0, y - 6, diagram.width, 12]);
    const placed = [];
    for (const label of byImportance(few ?? upTo(RANK.match)).slice(0, MOST_LABELLED)) {
      const room = Math.min(WIDEST_LABEL, diagram.width - label.spots[0][0] - 12);
      label.shown = diagram.shortened(label.text, room);
      const width = diagram.pen.measureText(label.shown).width + 8;
      const obstacles = [...(label.centred ? lanes : []), ...placed.map(({ area }) => area)];
      label.area = label.spots
        .map(([x, y]) => [label.centred ? Math.max(GUTTER - 4, x - width / 2) : x, y])
        .map(([x, y]) => [x, y - LABEL_HEIGHT / 2, width, LABEL_HEIGHT])
        .find((area) => keepsOrder(label, area) && !obstacles.some((it) => overlap(area, it)));
      if (label.area) {
        placed.push(label);
      }
    }
    return placed;
  }
}

function byImportance(labels) {
  return [...labels].reverse().sort((a, b) => a.rank - b.rank);
}

function keepsOrder({ stack, index }, [, top]) {
  return stack.every(({ area }, other) => !area || (other < index ? area[1] < top : area[1] > top));
}

// Splits things, which are in order, into lists of those with one key and nearly the same x.
function stacksOf(things, keyOf, xOf) {
  const stacks = [];
  const latest = new Map();
  for (const thing of things) {
    const stack = latest.get(keyOf(thing));
    if (stack && xOf(thing) - xOf(stack[0]) < 4) {
      stack.push(thing);
    } else {
      stacks.push([thing]);
      latest.set(keyOf(thing), stacks.at(-1));
    }
  }
  return stacks;
}

function overlap([x1, y1, width1, height1], [x2, y2, width2, height2]) {
  return x1 < x2 + width2 && x2 < x1 + width1 && y1 < y2 + height2 && y2 < y1 + height1;
}
