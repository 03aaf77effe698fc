// Steps, and what a model wrote between them.

const stepsAtOnce = 200;
const longestInlineArguments = 160;
const roles = new Map([["reasoning", "Reasoning"], ["assistant", "Model"], ["user", "User"], ["call", "A call that was not run"]]);
const users = new Map([["script", "scripted"], ["model", "model-played"], ["caller", "played by the caller"]]);

const remarksOf = (remarks, rehearsed = false) => (remarks ?? []).map(({ role, text }) => {
  if (role === "tool") return make("div.remark.answered", block("code", text));
  if (role === "call") return make("div.remark.called", !rehearsed && make("div.label", roles.get(role)), block("code", text));
  return make(role === "reasoning" ? "div.remark.reasoning" : "div.remark", labelled(roles.get(role) ?? role, "prose", text));
});

// stepOf shows a step. Its name is its number, with a b before that in the second play; loss is the score that it lost.
function stepOf(s, name, loss, brief = false) {
  const number = String(name).replace("b", "");
  const long = s.arguments.length > longestInlineArguments;
  const call = s.user ? make("code", "Words to the user") : make("code", make("strong", marked(s.tool)), " ", !long && s.arguments !== "{}" && breakable(s.arguments));
  const body = s.user ? [
    make("div.speech", labelled("Agent", "prose", s.arguments)),
    make("div.speech.user", make("div.label", `User, ${users.get(s.user.by) ?? s.user.by}${s.user.ends ? "; ends the episode" : ""}`), block("prose", s.text)),
  ] : [
    long && block("arguments", s.arguments),
    labelled("Result that the model imagined, and saw", "imagined", s.imagined), s.imagined && make("div.label", "Real result"),
    block(brief ? "result.brief" : "result", s.text),
  ];
  return [remarksOf(s.before), make(`div.step.${s.failed ? "failed" : s.user ? "spoken" : s.move ? "moved" : ""}`, { "data-step": name, tabindex: -1 },
    make("div.call",
      make("a.number", { href: changed({ step: name }), "aria-label": `Link to step ${number}` }, number), call,
      s.refused && make("span.chip.bad", "refused"), s.fault && make("span.chip.bad", "fault"),
      loss >= 0.0005 && make("span.chip.bad.loss", `lost ${figure(loss)}`),
      s.move && make("span.chip.move", { title: "The move that this call made, in the family's own terms" }, s.move),
      s.fuel && make("span.fuel", { title: "The work that the tool's code did. It has no effect on the reward." }, `fuel ${whole(s.fuel)}`)),
    body, labelled("Fault in the tool's code", "bad", s.fault), labelled("Traceback", "quiet", s.traceback))];
}

// timelineHead heads the steps. The choice of calls only lasts from one episode to the next.
function timelineHead(title) {
  const { classList } = byId("episode");
  const label = () => (classList.contains("calls-only") ? "Show results" : "Calls only");
  const toggle = ({ target }) => { classList.toggle("calls-only"); target.textContent = label(); };
  const expand = () => byId("episode").querySelectorAll(".folded > button").forEach((button) => button.click());
  return make("div.timeline-head", make("h3", title), make("button.link", { type: "button", click: toggle }, label()), make("button.link", { type: "button", click: expand }, "Expand all"));
}

// lossesByStep returns the score that each step lost.
function lossesByStep(detail) {
  const losses = new Map();
  for (const { step, amount } of detail.losses ?? []) losses.set(step, amount + (losses.get(step) ?? 0));
  return losses;
}

// inBatches shows a long list a part at a time. The element's reveal(n) shows at least the first n.
function inBatches(length, draw, noun) {
  const more = make("button", { type: "button", click: () => holder.reveal(shown + 1) });
  const holder = make("div.batches", more);
  let shown = 0;
  holder.reveal = (wanted) => {
    for (const to = Math.min(Math.ceil(wanted / stepsAtOnce) * stepsAtOnce, length); shown < to; shown++) more.before(...[draw(shown)].flat(Infinity));
    more.hidden = shown === length;
    more.textContent = `Show more of the ${counted(length, noun)}`;
  };
  holder.reveal(1);
  return holder;
}

// notable reports whether a step has an error, a loss or a match.
const notable = (s, loss) => s.failed || loss >= 0.0005 || Boolean(sought && textsOf({ steps: [s] }).some((text) => sought.test(text)));
