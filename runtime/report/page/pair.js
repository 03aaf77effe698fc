// Two plays of one task, side by side.

// mostAligned bounds the table that lines up two plays. Past it, steps are paired by number.
const mostAligned = 4_000_000;

function bestAsPlay({ task }) {
  return {
    best: true, task, detail: { steps: task.best },
    entry: { player: { name: "Best play" }, reward: task.bestReward, score: task.bestReward, steps: task.best.length, refused: task.best.filter((s) => s.refused).length },
  };
}

// likeness is the worth of showing two steps in one row.
function likeness(a, b) {
  if (a.tool !== b.tool || Boolean(a.move) !== Boolean(b.move)) return 0;
  return a.move ? (a.move === b.move ? 4 : 3) : a.arguments === b.arguments ? 2 : 1;
}

// align returns the rows [i, j] of the greatest total likeness, in which -1 stands for no step.
function align(a, b) {
  const width = b.length + 1, rows = [];
  if (a.length * b.length > mostAligned) return Array.from({ length: Math.max(a.length, b.length) }, (_, i) => [i < a.length ? i : -1, i < b.length ? i : -1]);
  // worth[i * width + j] is the most that the steps from i and from j on can give.
  const worth = new Uint32Array((a.length + 1) * width);
  const both = (i, j) => likeness(a[i], b[j]) && likeness(a[i], b[j]) + worth[(i + 1) * width + j + 1];
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) worth[i * width + j] = Math.max(both(i, j), worth[(i + 1) * width + j], worth[i * width + j + 1]);
  }
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    const here = worth[i * width + j];
    if (i < a.length && j < b.length && here > 0 && both(i, j) === here) rows.push([i++, j++]);
    else if (i < a.length && worth[(i + 1) * width + j] === here) rows.push([i++, -1]);
    else rows.push([-1, j++]);
  }
  return rows;
}

function pairOf(a, b) {
  const plays = [a, b], prefixes = ["", "b"], losses = plays.map((p) => lossesByStep(p.detail));
  const badge = (side) => make(side ? "span.side.b" : "span.side", side ? "B" : "A");
  const halves = (kind, draw) => make(`div.halves.${kind}`, plays.map((play, side) => make("div.half", draw(play, side))));
  const rows = align(a.detail.steps, b.detail.steps);
  const same = ([i, j]) => i >= 0 && j >= 0 && ["tool", "arguments", "text"].every((part) => a.detail.steps[i][part] === b.detail.steps[j][part]);
  const steps = inBatches(rows.length, (n) => halves(same(rows[n]) ? "aligned.same" : "aligned", ({ detail }, side) => {
    const i = rows[n][side];
    return i >= 0 && [badge(side), stepOf(detail.steps[i], prefixes[side] + (i + 1), losses[side].get(i + 1), same(rows[n]))];
  }), "row");
  panel.reveal = (name) => steps.reveal(rows.findIndex((row) => row[Number(name[0] === "b")] + 1 === Number(name.replace("b", ""))) + 1);

  const [movesA, movesB] = plays.map((p) => p.detail.steps.flatMap((s, i) => (s.move && !s.probe ? [[s.move, i + 1]] : [])));
  const [, parting] = (movesB.length > 0 && movesA.find(([move], i) => move !== movesB[i]?.[0])) || [];
  const title = (play, side) => make("span", badge(side), " ", play.best ? play.entry.player.name : make("a", { href: linkTo(play.entry) }, play.entry.player.name));
  return [
    make("div.actions", backTo({ beside: "", step: "" }, "This episode alone"), !b.best && buttonTo(linkTo(b.entry, { beside: a.entry.id }), "Swap")),
    make("h2", { tabindex: -1 }, a.entry.name),
    !b.best && a.entry.identity !== b.entry.identity && make("p.warning", `These are different tasks: B played ${b.entry.name}.`),
    halves("summary", (play, side) => [make("h3", title(play, side)), factsOf(play), play.best
      ? make("p.quiet", play.task.plan ? "It knows every hidden value from the start." : "It is the task's own solution.") : whyOf(play, prefixes[side])]),
    instructionOf(a, false), toolsOf(a),
    timelineHead("Steps, lined up"),
    parting && make("p", "Probes aside, their moves first differ at ", make("a", { href: changed({ step: parting }) }, `step ${parting} of A`), "."),
    make("div", halves("names", title), steps), halves("aligned", (play, side) => play.detail.after && [badge(side), remarksOf(play.detail.after)]),
  ];
}
