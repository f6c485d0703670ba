
// The table of stages. A column is shown only if some stage has a value in it.

const nonzero = (n) => n || undefined;
const markRank = (s) => s.watermark && (s.watermark.includes("T") ? Date.parse(s.watermark) : Number(s.watermark));

const columns = [
  { title: "In", value: (s, p) => (s.role === "source" ? undefined : p.over ? s.in : s.inRate), text: (n, p) => (p.over ? count(n) : perSecond(n)) },
  { title: "Out", value: (s, p) => (s.role === "sink" ? undefined : p.over ? s.out : s.outRate), text: (n, p) => (p.over ? count(n) : perSecond(n)) },
  { title: "Queued", value: (s) => (s.role === "source" ? undefined : s.queued), text: count },
  { title: "Watermark", value: (s) => s.watermark, text: (w) => watermark(w, view.answer.at), rank: markRank },
  { title: "Lag", value: (s) => s.lag_ns, text: duration },
  { title: "Read", value: (s) => s.total && (s.read ?? 0) / s.total, text: percent },
  { title: "Behind", value: (s) => s.behind, text: count },
  { title: "Late", value: (s) => nonzero(s.late), text: count, tone: "warn" },
  { title: "Dropped", value: (s) => nonzero(s.dropped), text: count, tone: "warn" },
  { title: "Keys", value: (s) => s.keys, text: count },
  { title: "Timers", value: (s) => s.timers, text: count },
  { title: "Held", value: (s) => s.held, text: count },
  { title: "Failures", value: (s) => nonzero(s.failures), text: count, tone: "bad" },
];

const urgency = ["idle", "good", "held", "warn", "bad"];
const headings = [
  { title: "Stage" },
  { title: "State", value: (s) => urgency.indexOf(s.tone) },
  { title: "Time", value: (s) => (s.role === "source" ? 0 : s.shares.working) },
  ...columns,
];

// A column that has been shown stays for the rest of the run, so that the table does not jump about.
const table = { run: 0, used: new Set(), sortBy: headings[0] };

function buildHeadings() {
  for (const heading of headings) {
    heading.cell = add(byId("columns"), "th");
    add(heading.cell, "button", "", heading.title).addEventListener("click", () => {
      table.sortBy = table.sortBy === heading ? headings[0] : heading;
      render();
    });
  }
}

function showTable(p) {
  if (table.run !== p.run) Object.assign(table, { run: p.run, used: new Set() });
  for (const column of columns) {
    if (p.stages.some((s) => column.value(s, p) !== undefined)) table.used.add(column);
    column.cell.hidden = !table.used.has(column);
  }
  for (const heading of headings) heading.cell.ariaSort = heading.value && heading === table.sortBy ? "descending" : null;

  byId("filter").hidden = p.stages.length <= 12;
  const wanted = byId("filter").hidden ? "" : byId("filter").value.toLowerCase();
  const places = [...p.stages.keys()].filter((i) => `${p.stages[i].name} ${p.stages[i].operator ?? ""}`.toLowerCase().includes(wanted));
  const key = (i) => (table.sortBy.rank ?? table.sortBy.value)?.(p.stages[i], p) ?? -Infinity;
  places.sort((a, b) => key(b) - key(a) || a - b);
  resize(byId("rows"), places.length, addRow).forEach((row, n) => updateRow(row, p, places[n]));
}

function addRow() {
  const row = add(byId("rows"), "tr");
  const name = add(add(row, "th"), "button");
  name.addEventListener("click", () => pick(Number(row.dataset.place), revealNode));
  add(name, "b");
  add(name, "small");
  add(add(row, "td"), "span", "state");
  addTimeBar(add(row, "td"));
  for (const column of columns) add(row, "td").dataset.title = column.title;
}

function updateRow(row, p, i) {
  const s = p.stages[i];
  const [name, state, time, ...cells] = row.children;
  Object.assign(row.dataset, { place: i, tone: s.tone });
  row.classList.toggle("picked", i === view.picked);
  name.title = s.operator ? `${s.name}\n${s.operator}` : s.name;
  setText(name.querySelector("b"), s.name);
  setText(name.querySelector("small"), s.operator ?? "");
  setText(state.firstChild, s.doing);
  state.title = s.peer ? `${s.state === "waiting" ? "waits for" : "held back by"} ${s.peer}` : "";
  updateTimeBar(time.firstChild, s);
  time.title = `${percent(s.shares.working)} working, ${percent(s.shares.held)} held back, ${percent(s.shares.waiting)} waiting`;
  columns.forEach((column, n) => {
    const value = column.value(s, p);
    cells[n].hidden = column.cell.hidden;
    cells[n].className = column.tone ?? "";
    cells[n].title = typeof value === "string" ? value : "";
    setText(cells[n], value === undefined ? "" : column.text(value, p));
  });
}

function revealRow(i) {
  [...byId("rows").children].find((row) => Number(row.dataset.place) === i)?.scrollIntoView({ block: "nearest" });
}
