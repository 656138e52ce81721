// The lists beside the drawing: for the project, a region, a file or a search.

const SMELLS = {
  god_module: "A god module: many definitions, and tied to many files.",
  mutual_dependency: "It and another file import and call each other.",
  orphan_file: "An orphan: it has no known link to any file.",
  weak_component_member: "It is tied to one other file only.",
};

// Each entry is what a click chooses, a number, and a name if not that of the thing chosen.
function list(title, unit, entries, kind = "", limit = 12) {
  if (!entries.length) return [];
  const shown = ranked(entries, ([, number]) => number).slice(0, limit);
  const most = largest(shown.map(([, number]) => number));
  const items = shown.map(([thing, number, name]) => {
    const item = html("button", { class: `item ${kind}`, onclick: () => choose(thing) },
      html("span", {}, name ?? thing.name), html("b", {}, number.toLocaleString("en")));
    item.style.setProperty("--share", `${(100 * number) / most}%`);
    return item;
  });
  const count = entries.length > limit ? ` (${limit} of ${entries.length.toLocaleString("en")})` : "";
  return [html("h3", {}, title + count, html("span", {}, unit)), ...items];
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
  return [
    html("h2", {}, "Overview"),
    html("p", {}, files.length ? "Choose a subsystem or a file to see its links." : "No code was found."),
    hotspots(files, 10),
    list("Subsystems", "lines", sizes, "uses", Infinity),
  ];
}

function regionPanel(region) {
  return [
    html("h2", {}, region.name),
    html("p", {}, `${counted(region.files.length, "file")}, ${counted(region.lines, "line")}`),
    list("Depends on", "pairs of files", [...region.uses], "uses", 8),
    list("Used by", "pairs of files", [...region.usedBy], "used-by", 8),
    hotspots(region.files, 8),
  ];
}

function filePanel(file) {
  const symbols = file.symbols.map(([name, line, users]) => [file, users, `${name}, line ${line}`]);
  return [
    html("h2", {}, file.path),
    html("p", {}, `${counted(file.lines, "line")}, in ${file.region.name}`),
    file.smells.map((smell) => html("p", {}, SMELLS[smell])),
    list("Most used symbols", "dependents", symbols),
    list("Used by", "files that use it", byUsers(file.usedBy), "used-by"),
    list("Depends on", "files that use it", byUsers(file.uses), "uses"),
  ];
}

function searchPanel() {
  const found = files.filter(matchesSearch);
  return [
    html("h2", {}, `${counted(found.length, "file")} found`),
    html("p", {}, "By path, and by the names of each file's most used symbols."),
    list("Files", "files that use it", byUsers(found), "", 40),
  ];
}

function panel() {
  if (state.search) return searchPanel();
  if (!state.chosen) return projectPanel();
  const above = state.chosen.region ?? null;
  const back = html("button", { class: "back", onclick: () => choose(above) },
    `← ${above?.name ?? "Overview"}`);
  return [back, ...(above ? filePanel(state.chosen) : regionPanel(state.chosen))];
}
