
// Asking the process once a second, and what the reader has chosen.

const period = 1000; // ms between questions
const patience = 5000; // ms for an answer

// picked is the stage that the reader has marked. named is the headline's, and undefined until a run has been drawn.
const view = { answer: undefined, heard: undefined, run: undefined, picked: -1, named: undefined };
let asking = new AbortController();
let timer = 0;

// poll asks the page's own address, so that it works under any prefix. The fragment says which pipeline to show.
async function poll() {
  clearTimeout(timer);
  asking.abort();
  const mine = (asking = new AbortController());
  const address = new URL(location.origin + location.pathname + location.search);
  for (const [name, value] of new URLSearchParams(location.hash.slice(1))) address.searchParams.set(name, value);
  address.searchParams.set("json", "");

  const overdue = setTimeout(() => mine.abort(), patience);
  const answer = await ask(address, mine.signal);
  clearTimeout(overdue);
  if (mine !== asking) return; // the reader has chosen another pipeline meanwhile
  timer = setTimeout(poll, period);
  if (answer.pipelines) accept(answer);
  else showGone(answer.status);
}

// ask returns the answer, or else the HTTP status if there was one.
async function ask(address, signal) {
  try {
    const response = await fetch(address, { signal, cache: "no-store" });
    return response.ok ? { ...(await response.json()) } : { status: response.status };
  } catch {
    return {};
  }
}

function accept(answer) {
  remember(answer);
  if (answer.shown) work(answer);
  Object.assign(view, { answer, heard: new Date() });
  showLink("good", "Live");
  render();
}

function showGone(status) {
  answers = []; // the next answer may be another process's
  const cause = status ? `The server answers with status ${status}.` : "The process has gone, or cannot be reached.";
  const since = view.heard ? ` These figures are from ${view.heard.toLocaleTimeString()}.` : "";
  setText(byId("gone"), `${cause}${since} The page keeps trying.`);
  showLink("bad", "Disconnected");
  document.title = "Disconnected · braid";
}

function showLink(tone, text) {
  byId("link").dataset.tone = tone;
  setText(byId("link"), text);
  byId("gone").hidden = tone === "good";
  document.body.classList.toggle("gone", tone !== "good");
}

function render() {
  if (!view.answer) return;
  const { pipelines, shown, at } = view.answer;
  byId("empty").hidden = Boolean(shown);
  byId("main").hidden = !shown;
  if (shown?.run !== view.run) Object.assign(view, { run: shown?.run, picked: -1, named: undefined });
  showNames(pipelines, shown);
  if (!shown) return;
  showPartitions(pipelines, shown);
  showTiles(shown);
  byId("panels").hidden = shown.stages.length === 0;
  const isNew = shown.stages.length > 0 && showGraph(shown);
  showTable(shown);
  const named = showVerdict(shown, at);
  if (named >= 0 && (isNew || named !== view.named) && view.picked < 0) centreNode(named);
  view.named = named;
}

// pick marks a stage in the graph and in the table, or takes the mark off.
function pick(place, reveal) {
  view.picked = view.picked === place ? -1 : place;
  render();
  if (view.picked >= 0) reveal(place);
}

byId("locate").addEventListener("click", () => revealNode(view.named));
byId("filter").addEventListener("input", render);
byId("fit").addEventListener("click", () => {
  byId("fit").ariaPressed = String(byId("fit").ariaPressed !== "true");
  scaleGraph();
});
addEventListener("resize", render);
addEventListener("hashchange", poll);
buildHeadings();
poll();
