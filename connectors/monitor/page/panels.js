
// What stands above the graph: the pipelines, a group's partitions, the verdict and the totals.

const isBad = (p) => p.status === "stalled" || p.status === "failed";
const toneOf = (p) => (isBad(p) ? "bad" : p.status !== "running" ? "idle" : isHeldBack(p) ? "warn" : "good");
const isHeldBack = (p) => series(p.run, "held_back").slice(-3).filter(Boolean).length >= 2;
const worst = (list) => list.reduce((a, b) => (urgency.indexOf(toneOf(b)) > urgency.indexOf(toneOf(a)) ? b : a));

function linkTo(link, p, isCurrent) {
  link.href = `#${new URLSearchParams({ pipeline: p.name, partition: p.partition })}`;
  link.dataset.tone = toneOf(p);
  link.ariaCurrent = isCurrent ? "true" : null;
}

function showNames(pipelines, shown) {
  const names = [...new Set(pipelines.map((p) => p.name))];
  resize(byId("names"), names.length, () => add(byId("names"), "a", "state")).forEach((link, i) => {
    linkTo(link, worst(pipelines.filter((p) => p.name === names[i])), names[i] === shown.name);
    setText(link, names[i] || "pipeline");
    if (link.ariaCurrent && view.named === undefined) link.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

function showPartitions(pipelines, shown) {
  const group = pipelines.filter((p) => p.name === shown.name);
  byId("group").hidden = group.every((p) => p.partition === "");
  const fastest = Math.max(...group.map((p) => p.rate ?? 0)) || 1;
  const make = () => {
    const link = add(byId("partitions"), "a");
    add(link, "span");
    add(link, "i");
  };
  resize(byId("partitions"), group.length, make).forEach((link, i) => {
    const p = group[i];
    linkTo(link, p, p.run === shown.run);
    link.title = link.ariaLabel = [
      `Partition ${p.partition}: ${toneOf(p) === "warn" ? "held back" : p.status}`,
      p.rate !== undefined && perSecond(p.rate),
      p.lag_ns !== undefined && `lag ${duration(p.lag_ns)}`,
      p.behind && `${count(p.behind)} behind`,
    ].filter(Boolean).join(", ");
    setText(link.firstChild, (p.partition || "all") + (isBad(p) ? "!" : ""));
    link.lastChild.style.width = percent((p.rate ?? 0) / fastest);
  });

  const states = group.map((p) => (toneOf(p) === "warn" ? "held back" : p.status));
  const behind = sum(group, (p) => p.behind);
  const notes = ["failed", "stalled", "held back", "running", "starting", "stopped", "finished"]
    .filter((state) => states.includes(state))
    .map((state) => `${states.filter((s) => s === state).length} ${state}`);
  notes.push(`${perSecond(sum(group, (p) => p.rate ?? 0))} in all`);
  if (behind) notes.push(`${count(behind)} behind`);
  setText(byId("group-note"), notes.join(" · "));
}

// showVerdict returns the stage that it has named, or -1.
function showVerdict(p, now) {
  const [tone, headline, named] = verdict(p);
  byId("verdict").dataset.tone = tone;
  setText(byId("status"), p.partition === "" ? sentence(p.status) : `Partition ${p.partition} · ${p.status}`);
  setText(byId("headline"), headline);
  const withheld = "Run returns the error. It is not shown here, since it may quote an event.";
  const cause = p.culprit < 0 ? `${sentence(p.problem ?? "")}. ` : "";
  setText(byId("explain"), p.status === "failed" ? cause + withheld : p.explain);
  byId("locate").hidden = named < 0 || byId("fit").hidden;

  const earlier = p.status !== "failed" || p.failed_runs?.count > 1 ? p.failed_runs : undefined;
  byId("earlier").hidden = !earlier;
  if (earlier) {
    const ago = duration(1e6 * (now - Date.parse(earlier.last)));
    setText(byId("earlier"), `${counted(earlier.count, "run")} failed. The last was ${ago} ago: ${earlier.why}.`);
  }
  document.title = `${isBad(p) ? `${sentence(p.status)}: ` : ""}${p.name} · braid`;
  return named;
}

function tilesOf(p) {
  const failures = sum(p.stages, (s) => s.failures);
  const files = p.stages.filter((s) => s.total);
  const read = files.length ? `, ${percent(sum(files, (s) => s.read ?? 0) / sum(files, (s) => s.total))} read` : "";
  const noLag = p.over ? "the run is over" : "no watermark of times";
  return [
    p.over
      ? { title: "Events in", value: count(p.events), note: `in all${read}` }
      : { title: "Events in", value: perSecond(p.rate), note: `${count(p.events)} so far${read}`, line: series(p.run, "rate") },
    {
      title: "Watermark lag", value: p.lag_ns === undefined ? "–" : duration(p.lag_ns), line: p.over ? [] : series(p.run, "lag_ns"),
      note: p.behind ? `${counted(p.behind, "record")} behind` : p.lag_ns === undefined ? noLag : "behind the clock",
    },
    { title: "Late events", value: count(p.late), note: `${count(p.dropped)} dropped`, tone: p.late + p.dropped ? "warn" : "" },
    { title: "Keys held", value: count(sum(p.stages, (s) => s.keys ?? 0)), note: counted(sum(p.stages, (s) => s.timers ?? 0), "timer") },
    { title: "Failures", value: count(failures), note: failures ? `in ${counted(p.stages.filter((s) => s.failures).length, "stage")}` : "in this run", tone: failures ? "warn" : "" },
    { title: "Checkpoint", ...checkpointTile(p.checkpoint, p.over) },
  ];
}

function checkpointTile(c, over) {
  if (!c) return { value: "Off", note: "state is not saved" };
  const failed = c.failures ? `${count(c.failures)} failed, ` : "";
  const overdue = !over && c.every_ns > 0 && c.age_ns > 3 * c.every_ns + 10e9;
  const tone = c.failures || overdue ? "warn" : "";
  if (c.time.startsWith("0001")) return { value: "None yet", note: failed + (c.every_ns ? `every ${duration(c.every_ns)}` : "on request"), tone };
  const note = `${failed}${count(c.taken)} taken, ${bytes(c.bytes)}, ${duration(c.pause_ns)} pause`;
  return { value: over ? "Saved" : `${duration(c.age_ns)} ago`, note, tone };
}

function showTiles(p) {
  const tiles = tilesOf(p);
  const make = () => {
    const tile = add(byId("tiles"), "div");
    for (const tag of ["h2", "b", "small"]) add(tile, tag);
    const chart = addShape(tile, "svg");
    chart.setAttribute("viewBox", "0 0 100 20");
    chart.setAttribute("preserveAspectRatio", "none");
    addShape(chart, "path");
    addShape(chart, "path");
  };
  resize(byId("tiles"), tiles.length, make).forEach((tile, i) => {
    const [title, value, note, chart] = tile.children;
    setText(title, tiles[i].title);
    setText(value, tiles[i].value);
    setText(note, tiles[i].note);
    value.className = tiles[i].tone ?? "";
    drawLine(chart, tiles[i].line ?? []);
  });
}

// drawLine draws values on a scale from zero.
function drawLine(chart, values) {
  const top = Math.max(...values) || 1;
  const points = values.map((v, i) => [(100 * i) / (values.length - 1), 19 - (17 * v) / top]).join("L");
  chart.children[0].setAttribute("d", values.length > 1 ? `M0,20L${points}L100,20Z` : "");
  chart.children[1].setAttribute("d", values.length > 1 ? `M${points}` : "");
}
