// Two players, paired by task.

const resamples = 2000;
const fewTasks = 10;
// compared keeps the latest comparison, since its intervals take a moment on many tasks.
let compared = null;

function setUpSides() {
  const form = byId("sides");
  for (const select of form.elements) for (const p of data.players) select.add(new Option(p.name, p.name));
  form.addEventListener("input", () => go(changed({ a: form.elements.a.value, b: form.elements.b.value, page: "" })));
}

// intervalOf returns the 95% percentile interval of a mean, from resamples of the values, or null for a single one.
function intervalOf(values) {
  if (values.length < 2) return null;
  const sorted = Float64Array.from(values).sort(), means = new Float64Array(resamples), n = sorted.length;
  let state = 0x9e3779b9 | 0; // a fixed xorshift stream gives every reader the same figures
  for (let i = 0; i < resamples; i++) {
    let total = 0;
    for (let k = 0; k < n; k++) {
      state ^= state << 13;
      state ^= state >>> 17;
      state ^= state << 5;
      total += sorted[Math.floor((state >>> 0) / 2 ** 32 * n)];
    }
    means[i] = total / n;
  }
  means.sort();
  return [means[resamples / 40], means[resamples - 1 - resamples / 40]];
}

// pairsOf returns the tasks on which both players have a reward, and counts those on which only one has.
function pairsOf(a, b) {
  const pairs = [], only = [0, 0];
  for (const episodes of data.byTask.values()) {
    const sides = [a, b].map((player) => episodes.filter((e) => e.player === player && e.reward !== null));
    if (!sides[0].length || !sides[1].length) {
      sides.forEach((side, i) => { only[i] += Math.min(side.length, 1); });
      continue;
    }
    const [rewards, scores] = ["reward", "score"].map((name) => sides.map((side) => mean(side.map((e) => e[name]))));
    // Of several episodes, the one nearest to their mean stands for them.
    const typical = sides.map((side, i) => side.reduce((x, y) => (Math.abs(y.reward - rewards[i]) < Math.abs(x.reward - rewards[i]) ? y : x)));
    pairs.push({ rewards, typical, difference: rewards[0] - rewards[1], gap: Math.abs(scores[0] - scores[1]) });
  }
  return { pairs: pairs.sort((x, y) => Math.abs(y.difference) - Math.abs(x.difference) || y.gap - x.gap), only };
}

function summaryOf(name, pairs) {
  const differences = pairs.map((p) => p.difference);
  return {
    name, tasks: pairs.length, means: [0, 1].map((i) => mean(pairs.map((p) => p.rewards[i]))), difference: mean(differences), interval: intervalOf(differences),
    better: differences.filter((d) => d > 0).length, worse: differences.filter((d) => d < 0).length,
  };
}

function compare(a, b) {
  const { pairs, only } = pairsOf(a, b);
  const groups = [...grouped(pairs, (p) => p.typical[0].group)].sort(([x], [y]) => x.localeCompare(y));
  const rows = groups.length > 1 ? [["All", pairs], ...groups] : groups;
  return { a, b, pairs, only, summaries: rows.map(([name, part]) => summaryOf(name, part)) };
}

function differenceOf({ difference, interval }) {
  const [from, to] = [Math.min(difference, 0), Math.max(difference, 0)];
  const span = (low, high) => ({ style: `left: ${percent((low + 1) / 2)}; right: ${percent((1 - high) / 2)}` });
  return make("td.mean",
    make("span.figure", make("strong", signed(difference)), interval && make("span.quiet", ` [${interval.map(signed).join(", ")}]`)),
    make("span.bar", make("span.fill", span(from, to)), make("span.zero"), interval && make("span.interval", span(...interval))));
}

function verdictOf({ a, b, summaries: [{ difference, interval, tasks }] }) {
  const on = `on the ${counted(tasks, "task")} that both played`;
  if (!interval) return `A less B is ${signed(difference)} ${on}. One task gives no interval.`;
  if (interval[0] <= 0 && interval[1] >= 0) return `Neither is clearly ahead ${on}: the 95% interval of the difference includes 0.`;
  return [make("strong", make("bdi", (difference > 0 ? a : b).name)), ` is ahead by ${figure(Math.abs(difference))} ${on}, and the 95% interval excludes 0.`,
    tasks < fewTasks && " With so few tasks, such an interval is too narrow to rely on."];
}

function showComparison(state) {
  if (data.players.length < 2) return fill(byId("comparison"), make("p.hint", "There is only one player. Give ", make("code", "orrery report"), " the traces of two to compare them."));
  const named = (name) => data.players.find((p) => p.name === name);
  const a = named(state.a) ?? data.players[0];
  const others = data.players.filter((p) => p !== a);
  const b = named(state.b) ?? others.find((p) => p.condition === a.condition) ?? others[0];
  byId("sides").elements.a.value = a.name;
  byId("sides").elements.b.value = b.name;
  if (compared?.a !== a || compared?.b !== b) compared = compare(a, b);
  const { pairs, only, summaries } = compared;
  const { from, to, links, range } = paged(pairs.length, state.page);
  const sideBySide = ([x, y]) => make("th", make("a", { href: address({ view: "episodes", episode: x.id, beside: y.id }) }, x.name));
  keepingFocus(byId("comparison"), () => fill(byId("comparison"),
    sum(only) > 0 && make("p.warning", `Their tasks differ: only A has a reward on ${counted(only[0], "task")}, and only B on ${whole(only[1])}. `,
      pairs.length ? "Those are left out here." : "None is common to both; play both on the same bundles, with the same seed and number of tasks."),
    pairs.length > 0 && [
      make("p.verdict", verdictOf(compared)),
      table("paired.cards", ["Tasks of", "A − B [95%]", "#Tasks", "#Reward of A", "#Reward of B", "#A better", "#B better"],
        summaries.map((s) => [make("th", s.name), differenceOf(s), whole(s.tasks), ...s.means.map(figure), whole(s.better), whole(s.worse)])),
      make("h2", "Tasks, by the size of the difference"),
      make("div.pager", make("span", `${range}. Choose one to see both plays side by side.`), make("span", links)),
      table("tasks", ["Task", "#A", "#B", "#A − B"], pairs.slice(from, to).map((p) => [sideBySide(p.typical), ...p.rewards.map(figure), signed(p.difference)])),
    ]));
}
