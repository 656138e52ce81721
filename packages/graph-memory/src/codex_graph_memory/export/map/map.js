// Draws the page from `state`, and changes `state` as the reader asks.

const byId = (id) => document.getElementById(id);

function replaceContent(id, children) {
  byId(id).replaceChildren();
  filled(byId(id), {}, children);
}

function draw() {
  const drawView = state.view === "map" ? drawMap : drawMatrix;
  // The legend goes first, because its height decides how much the stage has.
  replaceContent("legend", drawView(0, 0).legend);
  const stage = byId("stage").getBoundingClientRect();
  const { width, height, shapes } = drawView(Math.floor(stage.width), Math.floor(stage.height));
  filled(byId("drawing"), { width, height }, []);
  replaceContent("drawing", shapes);
  replaceContent("panel", panel());
  for (const view of ["map", "matrix"]) {
    byId(`show-${view}`).setAttribute("aria-pressed", view === state.view);
  }
}

function update(changes) {
  Object.assign(state, changes);
  draw();
}

function choose(chosen) {
  byId("search").value = "";
  update({ chosen, search: "" });
  byId("panel").scrollTop = 0;
}

document.title = `${project}: code map`;
byId("project").textContent = project;
byId("totals").textContent = [
  counted(regions.length, "subsystem"),
  counted(files.length, "file"),
  counted(sum(files.map((file) => file.lines)), "line"),
].join(" · ");

byId("show-map").addEventListener("click", () => update({ view: "map" }));
byId("show-matrix").addEventListener("click", () => update({ view: "matrix" }));
byId("search").addEventListener("input", (event) =>
  update({ search: event.target.value.trim().toLowerCase() }));
addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
addEventListener("resize", draw);
draw();
