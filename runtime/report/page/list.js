// The list of episodes, with its filters.

const pageLength = 50;
const everyone = "*";
const unscoredLast = (a, b) => (a.reward === null) - (b.reward === null);
const worstFirst = (a, b) => unscoredLast(a, b) || a.reward - b.reward || a.score - b.score;
const mostFirst = (name) => (a, b) => b[name] - a[name] || worstFirst(a, b);
const orders = new Map([
  ["best", (a, b) => unscoredLast(a, b) || worstFirst(b, a)], ["file", () => 0],
  ...["refused", "faults", "steps", "tokens"].map((name) => [name, mostFirst(name)]),
]);
// list.filters is those of the latest search, and list.rows the episodes on show.
const list = { filters: null, matches: [], done: 0, rows: [] };

function setUpFilters() {
  const form = byId("filters");
  const offer = (name, values) => { for (const value of new Set(values)) form.elements[name].add(new Option(value, value)); };
  const baselines = data.players.some((p) => p.baseline);
  form.elements.player.add(new Option(baselines ? "Any but baselines" : "Any player", ""));
  if (baselines) form.elements.player.add(new Option("Any player", everyone));
  offer("player", data.players.map((p) => p.name));
  offer("group", [...new Set(data.episodes.map((e) => e.group))].sort());
  offer("end", data.episodes.map((e) => e.ending));
  let typed = null;
  form.addEventListener("input", ({ target }) => {
    const typing = target.name === "q";
    go(changed({ ...closed, page: "", [target.name]: target.value }), typing && typed === location.hash);
    typed = typing ? location.hash : null;
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.elements.q.addEventListener("focus", () => concordance("word"));
}

async function showList(state) {
  const { q = "", player = "", group = "", end = "", order = "" } = state;
  const filters = { q, player, group, end, order };
  if (JSON.stringify(filters) === JSON.stringify(list.filters)) return drawList();
  list.filters = filters;
  for (const [name, value] of Object.entries(filters)) {
    const control = byId("filters").elements[name];
    if (control.value !== value) control.value = value;
  }
  const plays = (e) => (player ? player === everyone || e.player.name === player : !e.player.baseline);
  for await (const [found, done] of search(data.episodes.filter((e) => plays(e) && (!group || e.group === group) && (!end || e.ending === end)), q)) {
    if (list.filters !== filters) return;
    const first = orders.get(order) ?? worstFirst;
    Object.assign(list, { matches: found.toSorted((a, b) => first(a, b) || a.number - b.number), done });
    drawList();
  }
}

// paged returns the bounds of a page of a list, and the links to its neighbours.
function paged(length, wanted) {
  const last = Math.max(Math.ceil(length / pageLength), 1);
  const page = Math.min(Math.max(Math.trunc(wanted) || 1, 1), last);
  const [from, to] = [(page - 1) * pageLength, Math.min(page * pageLength, length)];
  const links = last > 1 && [buttonTo(page > 1 && changed({ page: page - 1 }), "Previous", "prev"), buttonTo(page < last && changed({ page: page + 1 }), "Next", "next")];
  return { from, to, links, range: `${whole(from + 1)}–${whole(to)} of ${whole(length)}` };
}

// keepingFocus redraws a part of the page, and gives the focus back to its link for Previous or Next.
function keepingFocus(holder, draw) {
  const rel = holder.contains(document.activeElement) && document.activeElement.rel;
  draw();
  if (rel) (holder.querySelector(`[rel=${rel}]`) ?? holder.querySelector("[rel]"))?.focus({ preventScroll: true });
}

function drawList() {
  const state = route();
  if (state.view !== "episodes") return;
  const chosen = data.byId.get(state.episode);
  const { from, to, links, range } = paged(list.matches.length, state.page ?? list.matches.indexOf(chosen) / pageLength + 1);
  const rows = list.matches.slice(from, to);
  // Rows are kept if they can be, since one of them may have the focus.
  if (rows.length !== list.rows.length || rows.some((e, i) => e !== list.rows[i])) fill(byId("rows"), rows.map(rowOf));
  list.rows = rows;
  rows.forEach((e, i) => {
    const row = rowElement(e, i);
    row.href = linkTo(e);
    row.ariaCurrent = e === chosen ? "true" : null;
  });
  const searching = list.done < 1 ? ` so far; ${Math.floor(100 * list.done)}% searched` : "";
  byId("range").textContent = (rows.length ? range : "No episode matches") + searching;
  keepingFocus(byId("pages"), () => fill(byId("pages"), links));
  drawNeighbours();
  const current = rowElement(chosen), pane = byId("list");
  if (current && (current.offsetTop < pane.scrollTop || current.offsetTop + current.offsetHeight > pane.scrollTop + pane.clientHeight - 100)) {
    pane.scrollTop = current.offsetTop - pane.clientHeight / 3;
  }
}

const rowElement = (e, i = list.rows.indexOf(e)) => byId("rows").children[i]?.firstChild;

// neighbour returns the episode some places after the open one in the list, or the first if that is not in it.
function neighbour(places) {
  const at = list.matches.indexOf(data.byId.get(route().episode));
  return at < 0 && places > 0 ? list.rows[0] : list.matches[at + places];
}

function rowOf(e) {
  return make("li", make("a.row",
    make("span.reward", make("strong", figure(e.reward)), e.score !== e.reward && make("span.quiet", { title: "The score" }, make("span.word", " score "), e.score.toFixed(2))),
    make("span.task", e.name), make("span.who", e.player.name), make("span.ending", endingChip(e.ending)),
    make("span.counts", between([
      e.faults > 0 && make("span.bad", counted(e.faults, "fault")), e.refused > 0 && make("span.bad", `${whole(e.refused)} refused`), make("span", counted(e.steps, "step")),
    ].filter(Boolean), " · "))));
}
