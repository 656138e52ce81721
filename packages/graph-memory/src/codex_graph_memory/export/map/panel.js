// The lists beside the drawing: for the project, a region, a dependency, a file or a search.

const SMELLS = {
  god_module: "A god module: many definitions, and linked to many files.",
  mutual_dependency: "It and another file import and call each other.",
  orphan_file: "An orphan: it has no known link to any file.",
  weak_component_member: "It is linked to one other file only.",
};

// More rows than this at once would stall the page.
const LONGEST_LIST = 2000;

// Each entry is what a click chooses, a number, and a name if not that of the thing chosen.
function list(title, unit, entries, kind = "", limit = 12) {
  if (!entries.length) return [];
  const isOpen = state.opened.has(title);
  const shown = ranked(entries, ([, number]) => number).slice(0, isOpen ? state.opened.get(title) : limit);
  const most = largest(shown.map(([, number]) => number));
  const items = shown.map(([thing, number, name]) => {
    const item = html("button", { class: `item ${kind}`, onclick: () => choose(thing) },
      html("span", {}, name ?? thing.name), html("b", {}, number.toLocaleString("en")));
    item.style.setProperty("--share", `${(100 * number) / most}%`);
    return item;
  });
  const left = entries.length - shown.length;
  const more = html("button", { class: "more", onclick: () => openList(title, shown.length) },
    left > LONGEST_LIST ? `Show ${counted(LONGEST_LIST, "row")} more` : `Show all ${entries.length.toLocaleString("en")}`);
  const count = left ? ` (${shown.length} of ${entries.length.toLocaleString("en")})` : "";
  return html("section", { "aria-label": title },
    html("h3", {}, title + count, html("span", {}, unit)), items, left > 0 && more);
}

// The focus goes on to the first new row, since the button that had it is gone.
function openList(title, shown) {
  state.opened.set(title, shown + LONGEST_LIST);
  drawPanel();
  const section = [...document.querySelectorAll("section")].find((node) => node.ariaLabel === title);
  section.querySelectorAll(".item")[shown].focus();
}

function byPairs(links) {
  return [...links].map(([other, dependency]) =>
    [dependency, dependency.pairs.length, other.name + (reverseOf(dependency) ? " ⇄ mutual" : "")]);
}

function byUsers(some) {
  return some.map((file) => [file, file.usedBy.length]);
}

function hotspots(some, limit) {
  const used = some.filter((file) => file.usedBy.length);
  return list("Hotspots", "files that use it", byUsers(used), "", limit);
}

function projectPanel() {
  const sizes = regions.map((region) => [region, region.lines]);
  const mutual = dependencies
    .filter((one) => reverseOf(one) && one.source.name < one.target.name)
    .map((one) => [one, one.pairs.length + reverseOf(one).pairs.length, one.name.replace(" → ", " ⇄ ")]);
  return [
    html("h2", {}, "Overview"),
    html("p", {}, files.length ? "Choose a subsystem or a file to see its links." : "No code was found."),
    vendored > 0 && html("p", {}, `Left out: ${counted(vendored, "vendored file")}.`),
    hotspots(files, 10),
    list("Mutual dependencies", "pairs of files", mutual, "mutual", 5),
    list("Subsystems", "lines", sizes, "uses", Infinity),
  ];
}

function regionPanel(region) {
  return [
    html("h2", {}, region.name),
    html("p", {}, `${counted(region.files.length, "file")}, ${counted(region.lines, "line")}`),
    list("Depends on", "pairs of files", byPairs(region.uses), "uses", 8),
    list("Used by", "pairs of files", byPairs(region.usedBy), "used-by", 8),
    hotspots(region.files, 8),
    list("Files", "lines", region.files.map((file) => [file, file.lines]), "", 8),
  ];
}

function filePanel(file) {
  const symbols = file.symbols.map(([name, line, users]) => [file, users, `${name}, line ${line}`]);
  const marked = (some) => byUsers(some).map(([other, users]) =>
    [other, users, other.name + (file.uses.includes(other) && file.usedBy.includes(other) ? " ⇄ mutual" : "")]);
  return [
    html("h2", {}, file.path),
    html("p", {}, `${counted(file.lines, "line")}, in ${file.region.name}`),
    file.smells.map((smell) => html("p", {}, SMELLS[smell])),
    list("Symbols", "dependents", symbols, "", 8),
    list("Used by", "files that use it", marked(file.usedBy), "used-by"),
    list("Depends on", "files that use it", marked(file.uses), "uses"),
  ];
}

function dependencyPanel(dependency) {
  const reverse = reverseOf(dependency);
  const behind = ({ name, pairs }, kind) => list(name, "uses",
    pairs.map(({ user, used, uses }) => [user, uses, `${user.name} → ${used.name}`]), kind);
  return [
    html("h2", {}, dependency.name),
    html("p", {}, `${counted(dependency.pairs.length, "pair")} of files. ${reverse ? "The dependency is mutual." : "It runs one way."}`),
    behind(dependency, "uses"),
    reverse && behind(reverse, "mutual"),
  ];
}

function highlighted(text) {
  const term = state.search.toLowerCase();
  const start = text.toLowerCase().indexOf(term);
  const end = start + term.length;
  return [text.slice(0, start), html("mark", {}, text.slice(start, end)), text.slice(end)];
}

function searchPanel() {
  const paths = files.filter((file) => isMatch(file.path));
  const symbols = files.flatMap((file) =>
    file.symbols.filter(([name]) => isMatch(name)).map(([name, line, users]) =>
      [file, users, [...highlighted(name), html("small", {}, `${file.path}:${line}`)]]));
  return [
    html("h2", {}, `${counted(symbols.length, "symbol")} and ${counted(paths.length, "file")} found`),
    list("Symbols", "dependents", symbols, "", 20),
    list("Files", "files that use it", paths.map((file) => [file, file.usedBy.length, highlighted(file.path)]), "", 20),
  ];
}

function panel() {
  if (state.search) return searchPanel();
  if (!state.chosen) return projectPanel();
  const above = state.chosen.region ?? state.chosen.source ?? null;
  const back = html("button", { class: "back", onclick: () => choose(above) },
    `← ${above?.name ?? "Overview"}`);
  const details = { file: filePanel, region: regionPanel, dependency: dependencyPanel };
  return [back, ...details[state.chosen.type](state.chosen)];
}
