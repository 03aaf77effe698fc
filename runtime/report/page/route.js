// The address is the page's whole state, so every place has a link and Back works.

const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// address returns the link to a state. Empty values are left out.
const address = (state) => "#" + new URLSearchParams(Object.entries(state).filter(([, value]) => value));

// changed returns the link to the present state with some changes.
const changed = (changes) => address({ ...route(), ...changes });

// closed is the changes that put an episode away.
const closed = { episode: "", beside: "", step: "" };
const linkTo = (entry, more) => changed({ ...closed, view: "episodes", page: "", episode: entry.id, ...more });

// go follows a link. Replacing keeps a run of small changes, such as typing, to one step of Back.
function go(link, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", link);
  return render();
}
