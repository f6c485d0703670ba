
// The graph. It is built when its shape or its room changes, and only updated in between.

const margin = 24;
const leastScale = 0.8; // at which names can still be read
const graph = { key: "", nodes: [], edges: [], width: 0, height: 0 };

function showGraph(p) {
  const room = byId("panels").clientWidth - 2 * margin;
  const key = JSON.stringify([room, p.stages.length, p.edges.map((e) => [e.from, e.to])]);
  const isNew = key !== graph.key;
  if (isNew) {
    graph.key = key;
    buildGraph(p, room);
  }
  p.stages.forEach((s, i) => updateNode(graph.nodes[i], s, i));
  p.edges.forEach((e, i) => updateEdge(graph.edges[i], e, p));
  setText(byId("graph-note"), p.over ? "events passed" : "rate and queue fill");
  return isNew;
}

function buildGraph(p, room) {
  const plan = arrange(p.stages.length, p.edges);
  // It flows to the right if that fits, or if it would be wider still downwards.
  const [, widthDown] = place(plan, shapes.down);
  const [widthRight] = place(plan, shapes.right);
  const right = widthRight * leastScale <= room || widthRight < widthDown;
  const xy = (along, across) => (right ? [along, across] : [across, along]);
  [graph.width, graph.height] = xy(...place(plan, right ? shapes.right : shapes.down));

  const root = byId("graph");
  root.replaceChildren();
  const wires = addShape(root, "svg");
  wires.setAttribute("width", graph.width);
  wires.setAttribute("height", graph.height);
  const moveTo = (element, point) => {
    const [x, y] = xy(point.along, point.across);
    Object.assign(element.style, { left: `${x}px`, top: `${y}px` });
  };
  graph.edges = plan.routes.map((route) => {
    const wire = addShape(wires, "g");
    for (const part of ["line", "flow", "arrow"]) {
      const path = addShape(wire, "path");
      path.setAttribute("class", part);
      path.setAttribute("d", part === "arrow" ? arrowPath(route.at(-1), xy) : wirePath(route, xy));
    }
    const label = add(root, "div", "edge");
    moveTo(label, route.at(-2));
    return { wire, label, rate: add(label, "span"), fill: add(add(label, "span", "meter"), "i") };
  });
  graph.nodes = plan.stages.map((point, i) => {
    const box = add(root, "button", "node");
    box.addEventListener("click", () => pick(i, revealRow));
    moveTo(box, point);
    return { box, name: add(box, "b"), operator: add(box, "small"), doing: add(box, "span", "state"), time: addTimeBar(box) };
  });
  // A narrow graph leaves room for the table beside it.
  const beside = !right && room - graph.width >= 760;
  byId("panels").classList.toggle("beside", beside);
  byId("graph-card").style.width = beside ? `${Math.max(graph.width + 2 * margin + 18, 320)}px` : "";
  scaleGraph();
  byId("viewport").scrollLeft = right ? 0 : (byId("viewport").scrollWidth - byId("viewport").clientWidth) / 2;
}

function wirePath(route, xy) {
  let path = "";
  route.forEach((p, i) => {
    const [enter, leave] = [p.along - p.depth / 2, p.along + p.depth / 2];
    if (i === 0) return (path = `M${xy(leave, p.across)}`);
    const from = route[i - 1];
    const end = p.kind === "stage" ? enter - 6 : enter;
    const middle = (from.along + from.depth / 2 + end) / 2;
    path += `C${xy(middle, from.across)} ${xy(middle, p.across)} ${xy(end, p.across)}`;
    if (p.kind !== "stage") path += `L${xy(leave, p.across)}`;
  });
  return path;
}

function arrowPath(p, xy) {
  const tip = p.along - p.depth / 2;
  return `M${xy(tip, p.across)}L${xy(tip - 7, p.across - 4)}L${xy(tip - 7, p.across + 4)}Z`;
}

// scaleGraph shrinks the graph a little if that saves scrolling, or as far as it takes if Fit is on.
function scaleGraph() {
  const viewport = byId("viewport");
  const across = Math.min((viewport.offsetWidth - 2 * margin - 2) / graph.width, 1);
  const whole = Math.min(across, (parseFloat(getComputedStyle(viewport).maxHeight) - 2 * margin - 2) / graph.height);
  const legible = across >= leastScale * 0.95 ? across : 1;
  const scale = byId("fit").ariaPressed === "true" ? whole : legible;
  byId("fit").hidden = whole >= legible;
  byId("graph").style.transform = `scale(${scale})`;
  byId("graph").classList.toggle("tiny", scale < 0.5);
  Object.assign(byId("extent").style, { width: `${graph.width * scale}px`, height: `${graph.height * scale}px` });
}

function updateNode(node, s, i) {
  node.box.dataset.tone = s.tone;
  node.box.title = s.operator ? `${s.name}\n${s.operator}` : s.name;
  node.box.classList.toggle("picked", i === view.picked);
  setText(node.name, s.name);
  setText(node.operator, s.operator ?? s.role);
  setText(node.doing, s.doing);
  updateTimeBar(node.time, s);
}

function updateEdge(edge, e, p) {
  const tone = e.fill >= 0.9 ? "held" : e.rate > 0 ? "good" : "idle";
  edge.wire.dataset.tone = edge.label.dataset.tone = tone;
  edge.wire.classList.toggle("moving", e.rate > 0);
  edge.label.title = `${p.stages[e.from].name} → ${p.stages[e.to].name}\n${count(e.queued)} of ${count(e.capacity)} queued, ${count(e.taken)} taken`;
  setText(edge.rate, p.over ? count(e.taken) : perSecond(e.rate));
  edge.fill.style.width = percent(e.fill);
}

function addTimeBar(parent) {
  const bar = add(parent, "span", "time");
  for (const part of ["working", "held"]) add(bar, "i").dataset.part = part;
  return bar;
}

// A source that waits for its feed counts as working, so only its time held back is drawn.
function updateTimeBar(bar, s) {
  const idle = s.role === "source" || s.state === "not started";
  bar.children[0].style.width = percent(idle ? 0 : s.shares.working);
  bar.children[1].style.width = percent(s.shares.held);
}

// centreNode scrolls the graph, and not the page, to a stage.
function centreNode(i) {
  const viewport = byId("viewport");
  const [box, frame] = [graph.nodes[i].box.getBoundingClientRect(), viewport.getBoundingClientRect()];
  viewport.scrollBy((box.left + box.right - frame.left - frame.right) / 2, (box.top + box.bottom - frame.top - frame.bottom) / 2);
}

function revealNode(i) {
  centreNode(i);
  graph.nodes[i].box.scrollIntoView({ block: "nearest", inline: "nearest" });
}
