// Why an episode earned what it did.

const listedLosses = 6;
const listedSteps = 12;

// meaningOf takes an ending's meaning from the help.
function meaningOf(ending) {
  const name = ending.startsWith("cut_off (") ? "cut_off (cause)" : ending;
  return [...byId("endings").querySelectorAll("dt")].find((dt) => dt.textContent === name)?.nextElementSibling.textContent ?? `It ended with ${ending}.`;
}

// whyOf explains a play. Side is "b" for the second of two, and otherwise "".
function whyOf(play, side) {
  const { entry, detail: d, task } = play;
  const stepLink = (n, text = n) => make("a", { href: changed({ step: side + n }) }, text);
  const stepLinks = (numbers) => [numbers.length > 1 ? "steps " : "step ", between(numbers.slice(0, listedSteps).map((n) => stepLink(n)), ", "), numbers.length > listedSteps && " and more"];
  const where = (is) => d.steps.flatMap((s, i) => (is(s) ? [i + 1] : []));
  const [refused, faulty] = [where((s) => s.refused), where((s) => s.fault)];
  const early = entry.ending !== "finished" && d.optimum !== null;
  return make("section.why",
    make("h3", entry.reward === null ? "Why there is no reward" : "Why this reward"),
    entry.ending !== "finished" && make("p.stopped", meaningOf(entry.ending), early && " That is scored as quitting, with any unfinished duties charged."),
    d.practice && make("p", "This is a practice fork, whose hidden values were drawn afresh."),
    entry.reward === null && !d.practice && !entry.ending.startsWith("cut_off (") && make("p", "Its bundle has tools, but no family and no task set to score them."),
    d.utility !== null && utilityOf(d, task, entry),
    d.optimum === null && entry.reward !== null && !d.reason && !d.fault && make("p", `The checker gave ${figure(entry.reward)}.`),
    labelled(entry.reward === null ? "The final state could not be read" : "Checking failed, so the reward is 0", "bad", d.fault),
    labelled("The checker's reason", "prose.reason", d.reason),
    d.parts && table("parts", ["Part of the checker's verdict", "#Value"], Object.entries(d.parts).map(([name, value]) => [name, String(value)])),
    d.mismatches && table("mismatches.cards", ["Where the final state is not the solution's", "This play", "The solution"],
      d.mismatches.map((m) => [make("code", marked(m.path || "/")), valueOf("bad", m.got), valueOf("good", m.want)])),
    refused.length > 0 && make("p.refusals", `${whole(refused.length)} of ${counted(d.steps.length, "call")} ${refused.length > 1 ? "were" : "was"} refused: `, stepLinks(refused), "."),
    faulty.length > 0 && make("p", "The tools' code failed in ", stepLinks(faulty), "."),
    d.losses && lossesOf(play, stepLink, stepLinks));
}

const valueOf = (kind, json) => (json ? make(`code.${kind}`, marked(json)) : make("span.quiet", "absent"));

function utilityOf(d, task, entry) {
  const meaning = { min: "its total cost, so lower is better", max: "its total gain, so higher is better" }[task.sense] ?? "its total in the task's own units";
  return make("p.utility", "Its utility was ", make("strong", String(d.utility)), `: ${meaning}. `, d.optimum !== null && [
    "The best play gets ", make("strong", String(d.optimum)), ", which scores 1. The default policy, which trusts the values it is shown, gets ",
    make("strong", String(d.default)), `, which scores 0. So this play scores ${figure(entry.score)}.`]);
}

// gist is the start of a result, without the punctuation of JSON.
const gist = (text) => clip(/^[[{]/.test(text) ? text.slice(0, 400).replace(/":/g, ": ").replace(/,(?=["{[])/g, ", ").replace(/["{}]/g, "") : text, 120);

// briefly shows a call and the start of its result, which says what a call such as a confirmation did.
const briefly = (s) => [make("code", s.tool, " ", s.arguments !== "{}" && breakable(clip(s.arguments, 160))), make("span.outcome", gist(s.text))];

function lossesOf({ detail: d, task }, stepLink, stepLinks) {
  const total = sum(d.losses.map((l) => l.amount));
  const bestMoves = task.best?.filter((s) => s.move) ?? [];
  const amountOf = (losses) => {
    const amount = sum(losses.map((l) => l.amount));
    return make("td", { "data-label": "Score lost" }, make("strong", figure(amount)), make("span.bar", make("span.fill", { style: `width: ${percent(amount / total)}` })));
  };
  const doneIn = (l) => {
    if (l.kind === "stop") return "Stopping before the end";
    const s = d.steps[l.step - 1];
    return [stepLink(l.step, l.from < l.step ? `Steps ${l.from} to ${l.step}, of which the last` : `Step ${l.step}`), s.move ? briefly(s) : make("code", l.move)];
  };
  const instead = ({ instead }) => (!instead ? make("span.quiet", "Nothing more.") : bestMoves[instead - 1] ? briefly(bestMoves[instead - 1]) : make("code", task.plan[instead - 1]));
  const isProbe = (l) => l.kind === "probe" && l.from === l.step;
  const probes = d.losses.filter(isProbe), choices = d.losses.filter((l) => !isProbe(l)).sort((a, b) => b.amount - a.amount);
  const rest = choices.splice(listedLosses), steps = (losses) => stepLinks([...new Set(losses.map((l) => l.step ?? d.steps.length))].sort((a, b) => a - b));
  const rows = d.losses.filter((l) => choices.includes(l)).map((l) => [[l], doneIn(l), instead(l)]);
  if (probes.length) rows.unshift([probes, ["Paying for probes: ", steps(probes)], make("span.quiet", "It knows the hidden values, and need not look.")]);
  if (rest.length) rows.push([rest, [`${counted(rest.length, "smaller choice")}: `, steps(rest)], make("td")]);
  return [
    table("losses.cards", ["Score lost", "Where", "What the best play does next"], rows.map(([losses, ...cells]) => [amountOf(losses), ...cells])),
    make("p.outcome", `The losses add up to ${figure(total)}. Each is an estimate, from letting the best play take over after that step.`),
  ];
}
