// Records are untrusted text. They reach the page through textContent and append only.
const PAGE = 300;
const FOLDED = 1200;
const byId = (id) => document.getElementById(id);

// The latest session comes first, and each session reads from its start.
const sessions = new Map();
for (const record of JSON.parse(byId("records").textContent)) {
  if (!sessions.has(record.session)) sessions.set(record.session, []);
  sessions.get(record.session).push(record);
}
const records = [...sessions.values()].reverse().flat();
const haystacks = records.map((record) =>
  [record.text, record.id, record.session, record.author, record.branch, record.time]
    .join("\n")
    .toLowerCase(),
);

let words = [];
let matches = [];
let shown = 0;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function highlighted(text) {
  if (!words.length) return [text];
  const escaped = words.map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const parts = text.split(new RegExp(`(${escaped.join("|")})`, "i"));
  const marked = parts.slice(0, 200).map((part, i) => (i % 2 ? element("mark", "", part) : part));
  return [...marked, parts.slice(200).join("")];
}

function body(record) {
  const text = element("div", "text", ...highlighted(record.text));
  if (record.role !== "tool" && record.text.length <= FOLDED) return text;
  const summary = element("summary", "", record.text.slice(0, 200).split("\n")[0]);
  return Object.assign(element("details", "", summary, text), { open: words.length > 0 });
}

function article(record) {
  const about = [
    record.time.slice(11, 16),
    record.subagent && "subagent",
    record.tool || record.role,
    record.failed && "failed",
    record.id,
  ];
  const made = element("article", record.failed ? "failed" : "");
  made.append(element("p", "about", about.filter(Boolean).join(" · ")), body(record));
  made.dataset.role = record.role;
  return made;
}

function heading(record) {
  const parts = [record.time.slice(0, 10), record.author, record.branch, record.session];
  return element("h2", "", parts.filter(Boolean).join(" · "));
}

function showMore() {
  const end = Math.min(shown + PAGE, matches.length);
  for (; shown < end; shown++) {
    const record = matches[shown];
    if (record.session !== matches[shown - 1]?.session) byId("timeline").append(heading(record));
    byId("timeline").append(article(record));
  }
  byId("more").hidden = shown === matches.length;
}

function filter() {
  const role = byId("role").value;
  words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  matches = records.filter(
    (record, i) =>
      (!role || record.role === role) && words.every((word) => haystacks[i].includes(word)),
  );
  shown = 0;
  byId("count").textContent = `${matches.length} of ${records.length} records`;
  byId("timeline").replaceChildren();
  showMore();
}

byId("search").addEventListener("input", filter);
byId("role").addEventListener("change", filter);
byId("more").addEventListener("click", showMore);
filter();
