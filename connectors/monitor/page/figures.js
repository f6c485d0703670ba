
// What the page works out from a run of answers: rates, shares of time, and the stage to blame.

const kept = 60; // answers, for the sparklines
const smoothed = 3; // answers back, for a rate

// answers holds the latest answers, oldest first.
let answers = [];

function remember(answer) {
  answer.at = Date.parse(answer.time);
  answer.byRun = new Map(answer.pipelines.map((p) => [p.run, p]));
  // The clock goes back, or a count does, if another process answers.
  const last = answers.at(-1);
  if (last && (answer.at <= last.at || answer.pipelines.some((p) => p.events < last.byRun.get(p.run)?.events))) answers = [];
  answers = [...answers.slice(1 - kept), answer];
  for (const p of answer.pipelines) {
    const then = answers.slice(-1 - smoothed, -1).find((a) => a.byRun.has(p.run));
    if (then) p.rate = (1000 * (p.events - then.byRun.get(p.run).events)) / (answer.at - then.at);
  }
  if (answers.length > smoothed + 2) delete answers.at(-smoothed - 3).shown; // only its totals are needed now
}

// series returns a figure of one run from every answer that has it.
const series = (run, figure) => answers.map((a) => a.byRun.get(run)?.[figure]).filter((v) => v !== undefined);

// work adds rates, shares and words to the pipeline that the latest answer shows.
function work(answer) {
  const p = answer.shown;
  const alike = answers.filter((a) => a.shown?.run === p.run && a.shown.stages.length === p.stages.length && a.shown.edges.length === p.edges.length);
  const then = p.over ? undefined : alike.slice(-1 - smoothed, -1)[0];
  const rate = (now, before) => then && (1000 * Math.max(now - before, 0)) / (answer.at - then.at);

  p.edges.forEach((e, i) => {
    e.rate = rate(e.taken, then?.shown.edges[i].taken);
    e.fill = e.capacity ? Math.min(e.queued / e.capacity, 1) : 0;
  });
  const readers = new Set(p.edges.map((e) => e.to));
  const writers = new Set(p.edges.map((e) => e.from));
  p.stages.forEach((s, i) => {
    const before = then?.shown.stages[i];
    s.role = !readers.has(i) ? "source" : writers.has(i) ? "operator" : "sink";
    s.inRate = rate(s.in, before?.in);
    s.outRate = rate(s.out, before?.out);
    s.shares = shares(s, before);
  });
  p.rate = rate(p.events, then?.shown.events);
  p.holder = p.over ? -1 : holder(alike);
  p.stages.forEach((s, i) => ([s.tone, s.doing] = doing(p, s, i)));
  return p;
}

// shares divides a stage's time since an earlier answer, or since its start.
function shares(s, before) {
  const [working, held, waiting] = ["working_ns", "held_back_ns", "waiting_ns"].map((time) => s[time] - (before?.[time] ?? 0));
  const total = working + held + waiting || 1;
  return { working: working / total, held: held / total, waiting: waiting / total };
}

// holder returns the stage that has held others back in most of the latest answers, or -1. One answer
// alone would flicker, since any queue may be full for a moment.
function holder(alike) {
  const votes = alike.slice(-5).map((a) => a.shown.bottleneck);
  if (votes.slice(-2).every((v) => v < 0)) return -1;
  return votes.find((v) => v >= 0 && votes.filter((other) => other === v).length > Math.max(votes.length / 2, 1)) ?? -1;
}

const long = 3e9; // ns without progress that are worth a word

// doing returns a stage's tone, and its state in a word or two.
function doing(p, s, i) {
  const source = s.role === "source";
  if (s.failed) return ["bad", "failed"];
  if (i === p.culprit) return ["bad", `stuck ${duration(s.for_ns)}`];
  if (p.over) return ["idle", p.status === "finished" ? "finished" : "stopped"];
  if (s.state === "finished" || s.state === "not started") return ["idle", s.state];
  if (i === p.holder) return ["warn", source ? "awaited" : "bottleneck"];
  if (s.state === "working" && s.for_ns >= long) return source ? ["idle", `quiet ${duration(s.for_ns)}`] : ["warn", `busy ${duration(s.for_ns)}`];
  if (s.state === "waiting" && !s.peer) return ["idle", "paused"];
  if (s.shares.held > 0.5) return ["held", "held back"];
  if (source) return ["good", "reading"];
  if (s.shares.working > 0.5) return ["good", "working"];
  return s.inRate > 0 ? ["good", "keeping up"] : ["idle", "waiting"];
}

// verdict returns the pipeline's tone, its headline, and the stage which that names or -1.
function verdict(p) {
  const name = (i) => `“${p.stages[i].name}”`;
  if (p.status === "failed") return ["bad", p.culprit >= 0 ? `${name(p.culprit)} has failed` : "The run has failed", p.culprit];
  if (p.status === "stalled" && p.culprit < 0) return ["bad", sentence(p.problem), -1];
  if (p.status === "stalled") return ["bad", `${name(p.culprit)} has made no progress for ${duration(p.stages[p.culprit].for_ns)}`, p.culprit];
  if (p.status === "starting") return ["idle", "The stages have yet to start", -1];
  if (p.over) return ["idle", `The run is over, after ${counted(p.events, "event")}`, -1];
  if (p.holder >= 0) return ["warn", `${name(p.holder)} holds the rest back`, p.holder];
  const busy = p.stages.findIndex((s) => s.tone === "warn");
  if (busy >= 0) return ["warn", `${name(busy)} has been busy for ${duration(p.stages[busy].for_ns)}`, busy];
  if (p.rate === undefined) return ["good", "Measuring", -1];
  if (p.stages.some((s) => s.tone === "held")) return ["good", "Several stages share the load", -1];
  return ["good", p.rate > 0 ? "Every stage keeps up" : "Waiting for events", -1];
}

const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
