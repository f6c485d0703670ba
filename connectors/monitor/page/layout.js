
// Where the stages and edges go. Stages stand in the even ranks. An edge has a point in every rank
// that it crosses, and the last of those holds its label, so that no label covers anything.

// arrange returns the ranks in an order with few crossings. Stages come writers first, and edges by their readers.
function arrange(stageCount, edges) {
  const point = (kind, rank) => ({ kind, rank, before: [], after: [] });
  const stages = Array.from({ length: stageCount }, () => point("stage", 0));
  for (const e of edges) stages[e.to].rank = Math.max(stages[e.to].rank, stages[e.from].rank + 2);
  // A stage with more readers than inputs moves on to just before its first reader, which shortens its edges.
  for (let i = stageCount - 1; i >= 0; i--) {
    const readers = edges.filter((e) => e.from === i).map((e) => stages[e.to].rank);
    if (readers.length > edges.filter((e) => e.to === i).length) stages[i].rank = Math.min(...readers) - 2;
  }
  const routes = edges.map((e) => {
    const route = [stages[e.from]];
    const end = stages[e.to];
    for (let rank = route[0].rank + 1; rank <= end.rank; rank++) {
      const next = rank === end.rank ? end : point(rank === end.rank - 1 ? "label" : "bend", rank);
      next.before.push(route.at(-1));
      route.at(-1).after.push(next);
      route.push(next);
    }
    return route;
  });

  // A walk in depth keeps each branch together. The sweeps then sort a rank by its neighbours.
  const ranks = [];
  const visit = (p) => {
    if (p.order !== undefined) return;
    p.order = (ranks[p.rank] ??= []).push(p) - 1;
    p.after.forEach(visit);
  };
  stages.forEach(visit);
  sweep(ranks, 4, (rank, side) => {
    for (const p of rank) p.wanted = mean(p[side], (q) => q.order / ranks[q.rank].length) ?? p.order / rank.length;
    rank.sort((a, b) => a.wanted - b.wanted).forEach((p, i) => (p.order = i));
  });
  return { stages, routes, ranks };
}

const mean = (list, f) => (list.length ? sum(list, f) / list.length : undefined);

// sweep visits the ranks backwards and then forwards, with the side that it has come from.
function sweep(ranks, times, f) {
  for (let i = 0; i < times; i++) {
    [...ranks].reverse().forEach((rank) => f(rank, "after"));
    ranks.forEach((rank) => f(rank, "before"));
  }
}

// Each kind of point's size along the flow and across it, and the room between points.
const shapes = {
  right: { stage: [152, 62], label: [58, 30], bend: [0, 30], along: 18, across: 14 },
  down: { stage: [62, 152], label: [30, 58], bend: [0, 58], along: 14, across: 12 },
};

// place gives every point its centre, and returns the size of the whole as [along, across].
function place({ ranks }, shape) {
  const all = ranks.flat();
  for (const p of all) p.across = 0;
  sweep(ranks, 6, (rank, side) => pack(rank, shape, (p) => mean(p[side], (q) => q.across) ?? p.across));
  // Where a stage has several readers, each label lines up with its reader.
  const guide = (p) => (p.before[0].after.length > 1 && p.after[0].before.length === 1 ? p.after[0] : p.before[0]);
  for (let i = 1; i < ranks.length; i += 2) pack(ranks[i], shape, (p) => guide(p).across);
  const half = (p) => shape[p.kind][1] / 2;
  const least = all.reduce((x, p) => Math.min(x, p.across - half(p)), Infinity);
  for (const p of all) p.across = Math.round(p.across - least);

  let along = 0;
  ranks.forEach((rank, i) => {
    // Edges that go far across get more room in which to turn.
    const turn = rank.reduce((x, p) => Math.max(x, ...p.before.map((q) => Math.abs(p.across - q.across))), 0);
    const depth = shape[i % 2 ? "label" : "stage"][0];
    if (i > 0) along += shape.along + Math.round(Math.min(turn / 3, 48));
    for (const p of rank) Object.assign(p, { along: along + depth / 2, depth });
    along += depth;
  });
  return [along, all.reduce((x, p) => Math.max(x, p.across + half(p)), 0)];
}

// pack puts a rank's points as near to where they want to be as their order and sizes allow. Points
// that would overlap become one block, which stands at the mean of their wishes.
function pack(rank, shape, wish) {
  const blocks = [];
  let offset = 0;
  rank.forEach((p, i) => {
    if (i > 0) offset += (shape[rank[i - 1].kind][1] + shape[p.kind][1]) / 2 + shape.across;
    p.offset = offset;
    let block = { points: [p], total: wish(p) - offset };
    while (blocks.length && startOf(blocks.at(-1)) > startOf(block)) {
      const previous = blocks.pop();
      block = { points: previous.points.concat(block.points), total: previous.total + block.total };
    }
    blocks.push(block);
  });
  for (const block of blocks) for (const p of block.points) p.across = startOf(block) + p.offset;
}

const startOf = (block) => block.total / block.points.length;
