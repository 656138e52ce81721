// Subsystems and their files as nested boxes: area is lines, colour is how many files use it.

const HEADING = 20;
const heatSteps = (() => {
  const most = largest(files.map((file) => file.usedBy.length));
  const steps = [0, 1];
  for (let step = 1; step < 5; step++) {
    steps.push(Math.max(Math.round(most ** (step / 5)), steps.at(-1) + 1));
  }
  return steps;
})();

// Fills a box with rows that keep each item as near to a square as they can.
function squarify(items, box) {
  const weight = (item) => Math.max(item.lines, 1);
  const queue = ranked(items, weight);
  const scale = (box.width * box.height) / sum(queue.map(weight));
  const boxes = new Map();
  let { x, y, width, height } = box;
  while (queue.length && scale > 0) {
    const side = Math.min(width, height);
    const thickness = (row) => (sum(row.map(weight)) * scale) / side;
    const worst = (row) =>
      largest([row[0], row.at(-1)].flatMap((item) => {
        const ratio = (weight(item) * scale) / thickness(row) ** 2;
        return [ratio, 1 / ratio];
      }));
    const row = [queue.shift()];
    while (queue.length && worst([...row, queue[0]]) <= worst(row)) row.push(queue.shift());
    const thick = thickness(row);
    const upright = width >= height;
    let along = upright ? y : x;
    for (const item of row) {
      const length = (weight(item) * scale) / thick;
      boxes.set(item, upright
        ? { x, y: along, width: thick, height: length }
        : { x: along, y, width: length, height: thick });
      along += length;
    }
    if (upright) [x, width] = [x + thick, width - thick];
    else [y, height] = [y + thick, height - thick];
  }
  return boxes;
}

function inset(box, margin, top = margin) {
  return {
    x: box.x + margin,
    y: box.y + top,
    width: Math.max(box.width - 2 * margin, 0),
    height: Math.max(box.height - margin - top, 0),
  };
}

function fileClass(file) {
  const chosen = state.chosen;
  const heat = `heat${heatSteps.findLastIndex((least) => file.usedBy.length >= least)}`;
  if (state.search) return matchesSearch(file) ? `${heat} chosen` : `${heat} dim`;
  if (!chosen || chosen === file.region) return heat;
  if (chosen.pairs) {
    if (chosen.pairs.some((pair) => pair.user === file)) return "used-by";
    return chosen.pairs.some((pair) => pair.used === file) ? "uses" : `${heat} dim`;
  }
  if (chosen === file) return `${heat} chosen`;
  const [isUser, isUsed] = [file.uses.includes(chosen), file.usedBy.includes(chosen)];
  if (isUser) return isUsed ? "both" : "used-by";
  return isUsed ? "uses" : `${heat} dim`;
}

function drawFile(file, box) {
  const name = file.path.replace(`${file.region.label}/`, "").replace(/\.\w+$/, "");
  const label = box.height >= 18 && box.width >= 36 && fitted(name, box.width - 7, "11px");
  const facts = `${counted(file.lines, "line")}, used by ${counted(file.usedBy.length, "file")}`;
  return svg("g", { class: `file ${fileClass(file)}`, onclick: () => choose(file) },
    svg("rect", { ...box, rx: 2 }, svg("title", {}, `${file.path}\n${facts}`)),
    label && svg("text", { x: box.x + 4, y: box.y + 13 }, label));
}

function asButton(region) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(region);
  };
  return { role: "button", tabindex: 0, "aria-label": region.name, onclick: () => choose(region), onkeydown };
}

function drawRegion(region, outer) {
  const box = inset(outer, 2);
  const label = box.height >= 1.6 * HEADING && fitted(region.name, box.width - 9, "600 12px");
  const inner = squarify(region.files, inset(box, 2, label ? HEADING : 2));
  const kind = region === state.chosen ? "region chosen" : "region";
  return [
    svg("g", { class: kind, ...asButton(region) },
      svg("rect", { ...box, rx: 4 }, svg("title", {}, region.name)),
      label && svg("text", { x: box.x + 5, y: box.y + 14 }, label)),
    ...[...inner].map(([file, place]) => drawFile(file, place)),
  ];
}

function centre(box) {
  return [box.x + box.width / 2, box.y + box.height / 2];
}

// Where the line from a box's centre to another's leaves the box.
function border(box, other) {
  const [[x, y], [farX, farY]] = [centre(box), centre(other)];
  const part = Math.min(box.width / Math.abs(farX - x), box.height / Math.abs(farY - y)) / 2;
  return [x + (farX - x) * part, y + (farY - y) * part];
}

// Bends to its right, so that the arrows in both directions between two regions stay apart.
function drawArrow(chosen, other, kind, share) {
  const ends = [border(chosen, other), centre(other)];
  const [[x1, y1], [x2, y2]] = kind === "uses" ? ends : ends.reverse();
  const [bendX, bendY] = [(x1 + x2) / 2 - (y2 - y1) / 6, (y1 + y2) / 2 + (x2 - x1) / 6];
  const angle = Math.atan2(y2 - bendY, x2 - bendX);
  const stroke = 1.5 + 5 * share;
  const head = 7 + 1.6 * stroke;
  const [endX, endY] = [x2 - head * Math.cos(angle), y2 - head * Math.sin(angle)];
  return svg("g", { class: `arrow ${kind}` },
    svg("path", { d: `M${x1} ${y1}Q${bendX} ${bendY} ${endX} ${endY}`, "stroke-width": stroke }),
    svg("polygon", {
      points: `${head},0 0,${head / 2} 0,${-head / 2}`,
      transform: `translate(${endX} ${endY}) rotate(${(angle * 180) / Math.PI})`,
    }));
}

function drawArrows(region, boxes) {
  const counts = (links) => [...links].map(([other, { pairs }]) => [other, pairs.length]);
  const most = largest([...counts(region.uses), ...counts(region.usedBy)].map(([, count]) => count));
  const strongest = (links) => ranked(counts(links), ([, count]) => count).slice(0, 6);
  const here = boxes.get(region);
  return [
    ...strongest(region.uses).map(([to, n]) => drawArrow(here, boxes.get(to), "uses", n / most)),
    ...strongest(region.usedBy).map(([by, n]) => drawArrow(here, boxes.get(by), "used-by", n / most)),
  ];
}

function mapLegend() {
  if (state.chosen && !state.search) {
    if (state.chosen.pairs) return [swatch("used-by", "files that use"), swatch("uses", "files that are used")];
    const ways = [swatch("uses", "it depends on"), swatch("used-by", "depends on it")];
    return state.chosen.path ? [...ways, swatch("both", "both")] : ["The strongest links:", ...ways];
  }
  const steps = heatSteps.map((least, step) => swatch(`heat${step}`, least ? `${least}+` : "0"));
  return ["Area is lines of code. Colour is how many files use it:", ...steps];
}

function drawMap(width, height) {
  const boxes = squarify(regions, { x: 0, y: 0, width, height });
  const shapes = [...boxes].flatMap(([region, box]) => drawRegion(region, box));
  const arrows = boxes.has(state.chosen) && !state.search ? drawArrows(state.chosen, boxes) : [];
  return svg("svg", { width, height, role: "group", "aria-label": "Subsystems" }, shapes, arrows);
}
