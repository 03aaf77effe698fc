// Drawing whatever the address asks for.

const views = ["overview", "episodes", "compare", "help"];
// before is the state that was last drawn.
let before = {};

function showView(view) {
  for (const name of views) byId(name).hidden = name !== view;
  for (const tab of document.querySelectorAll("[data-view]")) tab.ariaCurrent = tab.dataset.view === view ? "page" : null;
}

const viewOf = (state) => (views.includes(state.view) ? state.view : views[0]);

async function render() {
  const state = route(), last = before, view = viewOf(state);
  before = state;
  showView(view);
  if (view !== viewOf(last)) scrollTo(0, 0);
  document.title = [view === "episodes" && data.byId.get(state.episode)?.name, "Orrery report"].filter(Boolean).join(" · ");
  if (view === "compare") showComparison(state);
  if (view !== "episodes") {
    panel.key = null; // its links hold the filters of the time
    return;
  }
  byId("episodes").classList.toggle("open", Boolean(state.episode));
  byId("episodes").classList.toggle("paired", Boolean(state.episode && state.beside));
  const turning = byId("episode").contains(document.activeElement) && document.activeElement.rel;
  // A search for a phrase may go on for a while, and the episode does not wait for it.
  showList(state).then(() => before === state && returnToList(state, last)).catch(fail);
  const another = await showEpisode(state);
  if (before !== state || !state.episode || (!another && state.step === last.step) || showStep(state.step)) return;
  scrollTo(0, 0);
  ((turning && byId("episode").querySelector(`[rel=${turning}]`)) || byId("episode").querySelector("h2"))?.focus({ preventScroll: true });
}

// returnToList gives the focus to the row of an episode that has just been put away.
function returnToList(state, last) {
  if (state.episode || !last.episode || byId("filters").contains(document.activeElement)) return;
  const entry = data.byId.get(last.episode), page = Math.floor(list.matches.indexOf(entry) / pageLength) + 1;
  if (page > 1 && !state.page) {
    history.replaceState(null, "", changed({ page }));
    drawList();
  }
  rowElement(entry)?.focus();
}

function fail(error) {
  Object.assign(byId("failure"), { hidden: false, textContent: `This report could not be read, and may be cut short or need a newer browser: ${error}` });
}

async function start() {
  history.scrollRestoration = "manual";
  addEventListener("unhandledrejection", (event) => fail(event.reason));
  showView(viewOf(route()));
  await loadIndex();
  setUpFilters();
  setUpSides();
  addEventListener("hashchange", render);
  addEventListener("keydown", onKey);
  // A link to the step that is already chosen changes no address, and should still go there.
  byId("episode").addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && showStep(route().step));
  await render();
}
