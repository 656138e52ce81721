// Which subsystem depends on which, as a table. Users stand above what they use, as far as can be.

const LABELS = 210;
const COLUMN_LABELS = 104;

// Takes the region that most uses the remaining ones and is least used by them, again and again.
const layered = (() => {
  const left = new Set(regions);
  const ties = (counts) => sum([...counts].map(([other, count]) => (left.has(other) ? count : 0)));
  const order = [];
  while (left.size) {
    const [top] = ranked(left, (region) => (ties(region.uses) + 1) / (ties(region.usedBy) + 0.1));
    left.delete(top);
    order.push(top);
  }
  return order;
})();

function drawCell(source, target, box, most) {
  const count = source.uses.get(target);
  const strength = 0.15 + (0.85 * Math.log(count)) / Math.log(most + 1);
  const kind = layered.indexOf(target) < layered.indexOf(source) ? "against" : "uses";
  const title = `${source.name} → ${target.name}\n${counted(count, "pair")} of files`;
  const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 + 3.5 };
  return svg("g", { class: `cell ${kind} ${strength > 0.6 ? "strong" : ""}` },
    svg("rect", { ...box, rx: 2, "fill-opacity": strength }, svg("title", {}, title)),
    svg("text", { ...middle, "text-anchor": "middle" }, String(count)));
}

function drawMatrix(width, height) {
  const within = (space, least, most) => Math.min(Math.max(space / regions.length, least), most);
  const across = within(width - LABELS - COLUMN_LABELS * 0.7, 21, 72);
  const down = within(height - COLUMN_LABELS - 2, 17, 48);
  const [right, bottom] = [LABELS + across * regions.length, COLUMN_LABELS + down * regions.length];
  const most = largest(regions.flatMap((region) => [...region.uses.values()]));
  const boxAt = (row, column) =>
    inset({ x: LABELS + column * across, y: COLUMN_LABELS + row * down, width: across, height: down }, 1);
  const shapes = layered.flatMap((region, at) => {
    const [x, y] = [LABELS + (at + 0.5) * across, COLUMN_LABELS + at * down];
    const isChosen = region === state.chosen || region === state.chosen?.region;
    return [
      svg("g", { class: isChosen ? "row chosen" : "row", onclick: () => choose(region) },
        svg("rect", { x: 0, y, width: right, height: down }),
        svg("text", { x: LABELS - 8, y: y + down / 2 + 4, "text-anchor": "end" },
          fitted(region.name, LABELS - 12, "12px")),
        svg("g", { class: "cell" }, svg("rect", { ...boxAt(at, at), rx: 2 })),
        [...region.uses.keys()].map((to) => drawCell(region, to, boxAt(at, layered.indexOf(to)), most))),
      svg("line", { class: "grid", x1: LABELS, x2: right, y1: y + down, y2: y + down }),
      svg("text", { transform: `translate(${x} ${COLUMN_LABELS - 6}) rotate(-50)` },
        fitted(region.name, COLUMN_LABELS * 1.15, "11px")),
    ];
  });
  const legend = [
    "Each row depends on the columns, by this many pairs of files:",
    swatch("uses", "on a lower layer"),
    swatch("against", "on a higher layer"),
  ];
  return { width: right + COLUMN_LABELS * 0.7, height: bottom + 1, shapes, legend };
}
