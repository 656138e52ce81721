"use strict";
// The project's files and regions with their links, and helpers that put names in as text only.

const { project, regions, files, links } = JSON.parse(document.getElementById("data").textContent);

for (const region of regions) {
  const name = region.label + (region.kind === "rest" ? " (rest)" : "");
  Object.assign(region, { name, files: [], lines: 0, uses: new Map(), usedBy: new Map() });
}
for (const file of files) {
  Object.assign(file, { name: file.path, region: regions[file.region], uses: [], usedBy: [] });
  file.region.files.push(file);
  file.region.lines += file.lines;
}
for (const [from, to] of links) {
  const [source, target] = [files[from], files[to]];
  source.uses.push(target);
  target.usedBy.push(source);
  if (source.region !== target.region) {
    const count = (source.region.uses.get(target.region) ?? 0) + 1;
    source.region.uses.set(target.region, count);
    target.region.usedBy.set(source.region, count);
  }
}

const state = { view: "map", chosen: null, search: "" };

function sum(numbers) {
  return [...numbers].reduce((total, number) => total + number, 0);
}

function largest(numbers) {
  return [...numbers].reduce((most, number) => Math.max(most, number), 1);
}

function ranked(items, score) {
  return [...items].sort((a, b) => score(b) - score(a));
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function matchesSearch(file) {
  const names = [file.path, ...file.symbols.map(([name]) => name)];
  return names.some((name) => name.toLowerCase().includes(state.search));
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.addEventListener("click", value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function swatch(kind, text) {
  return html("span", {}, html("i", { class: kind }), text);
}

const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, font) {
  ruler.font = `${font} system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

// The longest end of a path that fits, or else the start of its last part.
function fitted(path, width, font) {
  const parts = path.split("/");
  const name = parts.at(-1);
  const ends = parts.map((_, start) => parts.slice(start).join("/"));
  const starts = [...name].map((_, cut) => `${name.slice(0, -cut - 1)}…`).slice(0, -4);
  return [...ends, ...starts].find((text) => widthOf(text, font) <= width) ?? "";
}
