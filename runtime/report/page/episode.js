// The open episode.

// panel.key names what is on show. Reveal builds a step's element, and notable lists the numbers of steps worth a look.
const panel = { key: null, reveal: () => {}, notable: [] };

// showEpisode draws the state's episode, and reports whether that is another than before.
async function showEpisode({ episode, beside, q, player, group, end, order }) {
  // The filters are part of every link in it.
  const key = JSON.stringify([episode, beside, q, player, group, end, order]);
  if (key === panel.key) return false;
  panel.key = key;
  const [entry, other] = [data.byId.get(episode), data.byId.get(beside)];
  const [play, second] = await Promise.all([entry && playOf(entry), other && playOf(other)]);
  if (key !== panel.key) return false;
  seek(q);
  Object.assign(panel, { reveal: () => {}, notable: [] });
  if (!play) {
    fill(byId("episode"), episode && [backTo(closed, "Episodes"), make("h2", { tabindex: -1 }, "No such episode"), make("p", "The link is to an episode that this report does not hold.")]);
    return true;
  }
  const losses = lossesByStep(play.detail);
  panel.notable = play.detail.steps.flatMap((s, i) => (notable(s, losses.get(i + 1)) ? [i + 1] : []));
  const rival = second || (beside === "best" && play.task.best && bestAsPlay(play));
  fill(byId("episode"), rival ? pairOf(play, rival) : singleOf(play, losses));
  drawNeighbours();
  return true;
}

const backTo = (changes, text) => make("a.button.back", { href: changed(changes) }, `← ${text}`);

function factsOf({ entry }) {
  const facts = [
    ["Reward", figure(entry.reward)], entry.score !== entry.reward && ["Score", figure(entry.score)], entry.ending && ["Ending", entry.ending], ["Steps", whole(entry.steps)],
    ["Refused calls", whole(entry.refused), entry.refused > 0], entry.faults > 0 && ["Faults", whole(entry.faults), true], entry.tokens > 0 && ["Tokens", whole(entry.tokens)],
  ];
  return make("dl.facts", facts.filter(Boolean).map(([name, value, bad]) => make("div", make("dt", name), make(bad ? "dd.bad" : "dd", value))));
}

function singleOf(play, losses) {
  const { entry, detail: d, task } = play;
  const steps = inBatches(d.steps.length, (i) => stepOf(d.steps[i], i + 1, losses.get(i + 1)), "step");
  panel.reveal = (name) => steps.reveal(Number(name));
  const matching = sought && d.steps.findIndex((s) => notable({ ...s, failed: false }, 0)) + 1;
  return [
    make("div.actions", backTo(closed, "Episodes"), task.best && make("a.button.beside-best", { href: changed({ beside: "best", step: "" }) }, "Beside the best play"), make("span.neighbours")),
    make("h2", { tabindex: -1 }, entry.name), make("p.quiet.player", "Played by ", make("bdi", entry.player.name), task.title && [" · ", task.title]),
    factsOf(play), matching > 0 && make("p", "The search first matches in ", make("a", { href: changed({ step: matching }) }, `step ${matching}`), "."),
    whyOf(play, ""), instructionOf(play), toolsOf(play), bestOf(play), otherPlaysOf(play), rehearsalsOf(play),
    timelineHead(d.steps.length ? "Steps" : "No call was made"),
    steps, remarksOf(d.after), aftermathOf(play),
  ];
}

function drawNeighbours() {
  const holder = byId("episode").querySelector(".neighbours");
  const link = (places) => neighbour(places) && linkTo(neighbour(places));
  if (holder) keepingFocus(holder, () => fill(holder, buttonTo(link(-1), "Previous", "prev"), buttonTo(link(1), "Next", "next")));
}

// showStep marks a step and goes to it, and reports whether there is one of that name.
function showStep(name = "") {
  byId("episode").querySelector(".step.chosen")?.classList.remove("chosen");
  if (!/^b?\d+$/.test(name)) return false;
  panel.reveal(name);
  const step = byId("episode").querySelector(`[data-step="${name}"]`);
  step?.classList.add("chosen");
  step?.focus({ preventScroll: true });
  step?.scrollIntoView({ block: step.offsetHeight < innerHeight / 2 ? "center" : "start" });
  return Boolean(step);
}
