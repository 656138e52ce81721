// Draws the page from `state`. The address holds the state, so that Back and a reload keep it.

const byId = (id) => document.getElementById(id);

function replaceContent(id, children) {
  byId(id).replaceChildren();
  filled(byId(id), {}, children);
}

function drawPanel() {
  replaceContent("panel", panel());
}

function drawStage() {
  const [stage, isMap] = [byId("stage"), state.view === "map"];
  const { scrollLeft, scrollTop } = stage;
  // The legend goes first, because its height decides how much the stage has.
  replaceContent("legend", isMap ? mapLegend() : matrixLegend());
  const { width, height } = stage.getBoundingClientRect();
  replaceContent("stage", [(isMap ? drawMap : drawMatrix)(Math.floor(width), Math.floor(height))]);
  stage.scrollTo(scrollLeft, scrollTop);
  for (const view of ["map", "matrix"]) {
    byId(`show-${view}`).setAttribute("aria-pressed", view === state.view);
  }
}

function showAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  state.view = address.get("view") === "matrix" ? "matrix" : "map";
  state.chosen = things.get(address.get("chosen")) ?? null;
  state.search = address.get("search") ?? "";
  state.opened.clear();
  if (byId("search").value.trim() !== state.search) byId("search").value = state.search;
  document.body.classList.toggle("searching", Boolean(state.search));
  drawStage();
  drawPanel();
}

// Each letter of a search is no step of its own in the history.
function update(changes) {
  const { view, chosen, search } = { ...state, ...changes };
  const address = `#${new URLSearchParams({ view, chosen: chosen?.key ?? "", search })}`;
  const isSameStep = address === location.hash || (search && state.search && view === state.view);
  history[isSameStep ? "replaceState" : "pushState"](null, "", address);
  showAddress();
}

function focusDetails() {
  const heading = document.querySelector("#panel h2");
  heading.tabIndex = -1;
  heading.focus();
}

function choose(chosen) {
  update({ chosen, search: "" });
  byId("panel").scrollTop = 0;
  focusDetails();
}

document.title = `${project}: code map`;
byId("project").textContent = project;
byId("totals").textContent = [
  counted(regions.length, "subsystem"),
  counted(files.length, "file"),
  counted(sum(files.map((file) => file.lines)), "line"),
].join(" · ");

byId("skip").addEventListener("click", focusDetails);
byId("show-map").addEventListener("click", () => update({ view: "map" }));
byId("show-matrix").addEventListener("click", () => update({ view: "matrix" }));
byId("search").addEventListener("input", (event) => update({ search: event.target.value.trim() }));
byId("search").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  document.querySelector("#panel .item")?.focus();
});
addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
addEventListener("popstate", showAddress);
addEventListener("resize", drawStage);
showAddress();
