// Which subsystem depends on which, as a table. Users stand above what they use, as far as can be.

// Takes the region that most uses the remaining ones and is least used by them, again and again.
const layered = (() => {
  const left = new Set(regions);
  const weight = (links) => sum([...links].map(([other, { pairs }]) => (left.has(other) ? pairs.length : 0)));
  const order = [];
  while (left.size) {
    const [top] = ranked(left, (region) => (weight(region.uses) + 1) / (weight(region.usedBy) + 0.1));
    left.delete(top);
    order.push(top);
  }
  return order;
})();

function drawCell(source, target, most) {
  const dependency = source.uses.get(target);
  if (!dependency) return html("td", { class: source === target ? "self" : "" });
  const count = dependency.pairs.length;
  const strength = 0.15 + (0.85 * Math.log(count)) / Math.log(most + 1);
  const isMutual = Boolean(reverseOf(dependency));
  const title = `${dependency.name}: ${counted(count, "pair")} of files${isMutual ? ", mutual" : ""}`;
  const kinds = ["cell", isMutual ? "mutual" : "uses", strength > 0.7 && "strong", dependency === state.chosen && "chosen"];
  const button = html("button",
    { class: kinds.filter(Boolean).join(" "), title, "aria-label": title, onclick: () => choose(dependency) },
    `${count}${isMutual ? " ⇄" : ""}`);
  button.style.setProperty("--strength", `${100 * strength}%`);
  return html("td", {}, button);
}

function drawMatrix(width) {
  const most = largest(dependencies.map(({ pairs }) => pairs.length));
  const label = (region, room) => fitted(region.name, room, "12px");
  const columns = layered.map((region) =>
    html("th", { scope: "col", title: region.name }, html("span", {}, label(region, 130))));
  const rows = layered.map((region) => {
    const name = html("button", { title: region.name, onclick: () => choose(region) },
      label(region, Math.min(240, width / 3)));
    return html("tr", { class: [state.chosen, state.chosen?.region].includes(region) ? "chosen" : "" },
      html("th", { scope: "row" }, name), layered.map((target) => drawCell(region, target, most)));
  });
  return html("table", {}, html("thead", {}, html("tr", {}, html("td", {}), columns)), html("tbody", {}, rows));
}

function matrixLegend() {
  return [
    "Each row depends on the columns, by this many pairs of files. Choose a number to see them:",
    swatch("uses", "one way"),
    swatch("mutual", "⇄ mutual"),
  ];
}
