// Records are untrusted text. They reach the page through textContent and append only.
const PAGE = 300;
const PREVIEW = { tool: 160, other: 700 };
// A word ends at anything but a letter or digit. Scripts without spaces have no such ends.
const LETTER = "[\\p{L}\\p{N}]";
const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}]";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// The session with the latest record comes first, and each session reads from its start.
const sessions = new Map();
for (const record of data.records) {
  const earlier = sessions.get(record.session) ?? [];
  sessions.delete(record.session);
  sessions.set(record.session, earlier);
  earlier.push(record);
}
const records = [...sessions.values()].reverse().flat();
const ticked = new Set();

let terms = [];
let listed = [];
let shown = 0;
let opened = null;
let lastOpened = null;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const two = (number) => String(number).padStart(2, "0");

function day(record) {
  const time = new Date(record.time);
  return `${time.getFullYear()}-${two(time.getMonth() + 1)}-${two(time.getDate())}`;
}

function clock(record) {
  const time = new Date(record.time);
  return `${two(time.getHours())}:${two(time.getMinutes())}`;
}

function termsOf(query) {
  const spaced = `(?!${UNSPACED})${LETTER}`;
  const parts = query.replace(/[“”]/g, '"').match(/"[^"]*"?|[^\s"]+/g) ?? [];
  return parts.flatMap((part) => {
    const text = part.replace(/^"|"$|\*$/g, "").trim();
    if (!text) return [];
    const body = text.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&").replace(/\s+/g, "\\s+");
    const startsWord = new RegExp(`^${spaced}`, "u").test(text);
    const endsWord = new RegExp(`${spaced}$`, "u").test(text) && !part.endsWith("*");
    const pattern = `${startsWord ? `(?<!${spaced})` : ""}${body}${endsWord ? `(?!${spaced})` : ""}`;
    return [new RegExp(pattern, "iu")];
  });
}

function matches(record) {
  const fields = [record.text, record.id, record.session, record.author, record.branch];
  return terms.every((term) => fields.some((field) => term.test(field)) || term.test(day(record)));
}

const anyTerm = () => new RegExp(`(${terms.map((term) => term.source).join("|")})`, "iu");

function highlighted(text) {
  if (!terms.length) return [text];
  const parts = text.split(anyTerm());
  const marked = parts.slice(0, 200).map((part, i) => (i % 2 ? element("mark", "", part) : part));
  return [...marked, parts.slice(200).join("")];
}

function preview(text, size) {
  const hit = terms.length ? text.search(anyTerm()) : 0;
  const start = hit > size * 0.7 ? hit - Math.floor(size / 3) : 0;
  const part = text.slice(start, start + size).replace(/\n\s*\n/g, "\n");
  return `${start ? "…" : ""}${part}${start + size < text.length ? "…" : ""}`;
}

function body(record) {
  const size = PREVIEW[record.role === "tool" ? "tool" : "other"];
  const text = element("div", "text", ...highlighted(record.text.slice(0, size * 1.5)));
  if (record.text.length <= size * 1.5) return [text];
  const fold = element("button", "fold");
  const show = (whole) => {
    text.replaceChildren(...highlighted(whole ? record.text : preview(record.text, size)));
    fold.textContent = whole ? "Show less" : `Show all ${record.text.length} characters`;
    fold.setAttribute("aria-expanded", whole);
    fold.onclick = () => show(!whole);
  };
  show(record === opened);
  return [text, fold];
}

function article(record) {
  const facts = [
    clock(record),
    record.subagent && "subagent",
    record.tool || record.role,
    data.pinned.includes(record.id) && "pinned",
    record.failed && "failed",
    record.id,
  ];
  const box = Object.assign(element("input", ""), { type: "checkbox", checked: ticked.has(record.id) });
  box.setAttribute("aria-label", `Forget ${record.id}`);
  box.onchange = () => {
    ticked[box.checked ? "add" : "delete"](record.id);
    showCommand();
  };
  const about = element("p", "about", element("label", "", box, " forget"));
  about.append(facts.filter(Boolean).join(" · "));
  if (!opened && listed.length < records.length) {
    const link = element("a", "open", "Show in its exchange");
    about.append(" · ", Object.assign(link, { href: `#${encodeURIComponent(record.id)}` }));
  }
  const made = element("article", record.failed ? "failed" : "", about, ...body(record));
  made.classList.toggle("opened", record === opened);
  made.dataset.role = record.role;
  made.dataset.id = record.id;
  made.tabIndex = -1;
  return made;
}

function heading(record) {
  const parts = [record.author, record.branch, `session ${record.session}`];
  return element("h2", "", day(record), " ", element("small", "", parts.filter(Boolean).join(" · ")));
}

function showMore(upTo = shown + PAGE) {
  const made = [];
  for (const end = Math.min(upTo, listed.length); shown < end; shown++) {
    const [before, record] = [listed[shown - 1], listed[shown]];
    const isNew = !before || before.session !== record.session || day(before) !== day(record);
    made.push(article(record));
    byId("timeline").append(...(isNew ? [heading(record)] : []), made.at(-1));
  }
  byId("more").hidden = shown === listed.length;
  return made;
}

function render() {
  const role = byId("role").value;
  terms = termsOf(byId("search").value);
  opened = records.find((record) => `#${encodeURIComponent(record.id)}` === location.hash);
  listed = opened
    ? sessions.get(opened.session)
    : records.filter((record) => (!role || record.role === role) && matches(record));
  const hint = !listed.length && terms.length ? ". End a word with * to match its start" : "";
  byId("count").textContent = `${listed.length} of ${records.length} records${hint}`;
  byId("back").hidden = !opened;
  byId("timeline").replaceChildren();
  shown = 0;
  // Opening a hit, and coming back from it, both land on that record.
  const place = listed.indexOf(opened ?? lastOpened);
  const target = showMore(Math.max(place, 0) + PAGE)[place];
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: target.offsetHeight > innerHeight / 2 ? "start" : "center" });
  lastOpened = opened;
}

function search() {
  if (location.hash) history.pushState(null, "", location.pathname);
  lastOpened = null;
  render();
  scrollTo(0, 0);
}

function showCommand() {
  const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const ids = [...ticked];
  const words = [...data.forget, ...(ids.some((id) => id.startsWith("-")) ? ["--"] : []), ...ids];
  byId("command").textContent = words.map(quoted).join(" ");
  byId("ticked").textContent = ids.length === 1 ? "this record" : `these ${ids.length} records`;
  byId("copy").textContent = "Copy";
  byId("forgetting").hidden = !ids.length;
}

byId("zone").textContent = Intl.DateTimeFormat().resolvedOptions().timeZone;
byId("search").addEventListener("input", search);
byId("role").addEventListener("change", search);
byId("more").addEventListener("click", () => showMore()[0]?.focus());
byId("copy").addEventListener("click", async () => {
  getSelection().selectAllChildren(byId("command"));
  const copied = navigator.clipboard?.writeText(byId("command").textContent) ?? Promise.reject();
  byId("copy").textContent = await copied.then(() => "Copied", () => "Selected");
});
byId("clear").addEventListener("click", () => {
  ticked.clear();
  for (const box of document.querySelectorAll(":checked[type=checkbox]")) box.checked = false;
  showCommand();
});
addEventListener("hashchange", render);
render();
