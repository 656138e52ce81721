"use strict";
// The project's files and regions with their links, and helpers that put names in as text only.

const { project, vendored, regions, files, links } =
  JSON.parse(document.getElementById("data").textContent);

// Whatever the reader can choose, by the name that it has in the page's address.
const things = new Map();

function named(kind, name, thing) {
  things.set(`${kind} ${name}`, thing);
  return Object.assign(thing, { type: kind, name, key: `${kind} ${name}` });
}

for (const region of regions) {
  named("region", region.label + (region.kind === "rest" ? " (rest)" : ""), region);
  Object.assign(region, { files: [], lines: 0, uses: new Map(), usedBy: new Map() });
}
for (const file of files) {
  named("file", file.path, file);
  Object.assign(file, { region: regions[file.region], uses: [], usedBy: [] });
  file.region.files.push(file);
  file.region.lines += file.lines;
}
// A dependency is one region's on another, with the pairs of files behind it.
for (const [from, to, uses] of links) {
  const [user, used] = [files[from], files[to]];
  user.uses.push(used);
  used.usedBy.push(user);
  const [source, target] = [user.region, used.region];
  if (source === target) continue;
  if (!source.uses.has(target)) {
    const dependency = { source, target, pairs: [] };
    source.uses.set(target, named("dependency", `${source.name} → ${target.name}`, dependency));
    target.usedBy.set(source, dependency);
  }
  source.uses.get(target).pairs.push({ user, used, uses });
}
const dependencies = regions.flatMap((region) => [...region.uses.values()]);

function reverseOf(dependency) {
  return dependency.target.uses.get(dependency.source);
}

// `opened` holds how many rows each list shows that the reader has opened, by its title.
const state = { view: "map", chosen: null, search: "", opened: new Map() };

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

function isMatch(name) {
  return name.toLowerCase().includes(state.search.toLowerCase());
}

function matchesSearch(file) {
  return isMatch(file.path) || file.symbols.some(([name]) => isMatch(name));
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) node.append(child);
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
