// Keys. Everything is also a link, a button or a field, so Tab and Enter reach it all.

function openNeighbour(places) {
  const entry = neighbour(places);
  if (entry) go(linkTo(entry), Boolean(route().episode));
}

function goToNotable(forward) {
  const now = Number(route().step) || 0;
  const step = forward ? panel.notable.find((n) => n > now) : panel.notable.findLast((n) => n < now);
  if (step) go(changed({ step }), true);
}

async function startSearch() {
  const field = byId("filters").elements.q;
  if (!field.offsetParent) await go(changed({ ...closed, view: "episodes" }));
  field.select();
  field.focus();
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const inList = route().view === "episodes", row = target.closest("#rows li");
  const act = (action) => { event.preventDefault(); action(); };
  if (target.name === "q" && (key === "ArrowDown" || key === "Enter")) return act(() => rowElement(list.rows[0])?.focus());
  if (target.matches("input, select")) return;
  if (key === "/") act(startSearch);
  else if (key === "?") act(() => go("#view=help"));
  else if (row && key === "ArrowDown") act(() => row.nextSibling?.firstChild.focus());
  else if (row && key === "ArrowUp") act(() => (row.previousSibling?.firstChild ?? byId("filters").elements.q).focus());
  else if (inList && (key === "j" || key === "k")) act(() => openNeighbour(key === "j" ? 1 : -1));
  else if (inList && (key === "n" || key === "p")) act(() => goToNotable(key === "n"));
  else if (inList && key === "Escape") byId("episode").querySelector(".back")?.click();
}
