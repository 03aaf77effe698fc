// What stands around an episode's steps: its task, tools, rehearsals, final state and origin.

const bundlesHint = (what) => make("p.hint", "Add ", make("code", "--bundles PATH"), " to ", make("code", "orrery report"), ` for ${what}.`);
const lackOf = (task, what) => (task.trouble ? make("p.warning", `The bundle could not give ${what}: `, task.trouble) : task.unbundled && bundlesHint(what));

function instructionOf({ detail, task }, open = true) {
  return fold("instruction", "Instruction", "", () => [
    block("prose", detail.prompt ?? task.instruction),
    labelled("Added from the model's notes or rehearsals", "prose", detail.advice),
    !detail.prompt && (task.unbundled || !task.instruction) && lackOf(task, task.instruction ? "the rest of the instruction" : "the instruction"),
  ], open);
}

function toolsOf({ detail, task, tools }) {
  const calls = grouped(detail.steps, (s) => s.tool);
  return fold("tools", "Tools", tools && clip(tools.map((t) => t.name).join(", "), 90), () => (tools?.map((t) => fold("tool",
    [make("code", t.name), " ", t.description], `(${counted(calls.get(t.name)?.length ?? 0, "call")})`, () => block("code", t.parameters))) ?? lackOf(task, "the tools")));
}

function bestOf({ task }) {
  if (!task.best && !task.plan && !task.unbundled && !task.trouble) return null;
  const flawed = task.bestReward < 1 && make("p.warning", `This earns only ${figure(task.bestReward)}, so the task's solution is missing or flawed.`);
  const line = (s) => make("li", s.user ? ["Says: ", s.arguments] : [make("code", s.tool, " ", s.arguments !== "{}" && breakable(s.arguments)), " ", make("span.outcome", gist(s.text))]);
  return fold("best", "Best play", task.best ? counted(task.best.length, "call") : "", () => (task.best ? [flawed, make("ol", task.best.map(line))]
    : [labelled("In the family's own terms", "plan", task.plan?.join("  ")), lackOf(task, "the best play as tool calls")]));
}

function otherPlaysOf({ entry }) {
  const others = data.byTask.get(entry.identity).filter((e) => e !== entry);
  const line = (e) => make("li", make("strong", figure(e.reward)), make("span", make("a", { href: linkTo(e) }, e.player.name), " ", endingChip(e.ending)),
    make("a.beside", { href: changed({ beside: e.id, step: "" }) }, "Side by side"));
  return others.length > 0 && fold("others", "Other plays of this task", whole(others.length), () => make("ul.plays", inBatches(others.length, (i) => line(others[i]), "play")));
}

function rehearsalsOf({ detail: d }) {
  const has = (value) => Boolean(sought && textsOf({ steps: [], ...value }).some((text) => sought.test(text)));
  return [
    d.attempts?.map((a, i) => fold("attempt", `Rehearsal ${i + 1}`, a.utility === undefined ? "" : `utility ${a.utility}`,
      () => [remarksOf(a.remarks, true), labelled("The model's assessment", "prose", a.assessment)], has({ attempts: [a] }))),
    d.memory && fold("memory", "What the model concluded from rehearsing", "", () => block("prose", d.memory), has({ memory: d.memory })),
  ];
}

function aftermathOf({ entry, detail: d, task }) {
  const change = ([op, path, value]) => [make("td", op), make("code", path || "/"), block("code", value)];
  const origin = [
    ["Trace", `${entry.file}, episode ${d.number}`], ["Id", entry.id], ["Bundle", [task.title, d.bundle].filter(Boolean).join(", ")], ["Seed", d.seed], ["User's model", d.userModel],
    ["Tokens", d.tokens && `${whole(d.tokens.input)} in, ${whole(d.tokens.output)} out`],
  ];
  return [
    d.notes && fold("notes", "Notes carried to the next episode", "", () => block("prose", d.notes), true),
    d.changes && fold("changed", "Changes to the base state", `${whole(d.changes.length)}, with the task's own patch`,
      () => table("changes.cards", ["Change", "Where", "Value"], d.changes.map(change)), d.changes.length <= stepsAtOnce),
    d.state && fold("state", "Final state", "", () => block("code", d.state), true),
    fold("origin", "Where this came from", "", () => make("dl", origin.map(([name, value]) => value && [make("dt", name), make("dd", value)]))),
  ];
}
