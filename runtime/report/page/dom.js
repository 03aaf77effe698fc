// Building elements. Strings become text nodes, so nothing from a trace is ever read as markup.

const byId = (id) => document.getElementById(id);

// make("a.chip", {href}, "text") makes an element. Children may be nested in lists, and false, null or "" for none.
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (typeof value === "function") element.addEventListener(name, value);
      else if (value !== undefined && value !== false) element.setAttribute(name, value);
    }
  }
  return fill(element, children);
}

function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

const figure = (value) => (value === null || value === undefined ? "–" : value.toFixed(3));
const signed = (value) => (value > 0 ? "+" : value < 0 ? "−" : "") + figure(Math.abs(value));
const whole = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => `${100 * Math.min(Math.max(share, 0), 1)}%`;
const sum = (values) => values.reduce((a, b) => a + b, 0);
const mean = (values) => sum(values) / values.length;
const clip = (text, length) => (text.length > length ? text.slice(0, length) + "…" : text);
const between = (items, separator) => items.flatMap((item, i) => (i ? [separator, item] : [item]));

function grouped(items, key) {
  const groups = new Map();
  for (const item of items) groups.get(key(item))?.push(item) ?? groups.set(key(item), [item]);
  return groups;
}

// table takes headings and rows of cells. A heading that begins with # is that of a column of numbers.
function table(kind, headings, rows) {
  const names = headings.map((h) => h.replace(/^#/, ""));
  const cell = (content, i) => (content?.tagName === "TD" || content?.tagName === "TH" ? content
    : make(headings[i][0] === "#" ? "td.n" : "td.wide", { "data-label": names[i] }, content));
  return make(`table.${kind}`,
    make("thead", make("tr", names.map((name, i) => make(headings[i][0] === "#" ? "th.n" : "th", name)))),
    make("tbody", rows.map((cells) => make("tr", cells.map(cell)))));
}

// fold makes a section whose contents are built when it is first opened.
function fold(kind, title, note, build, open = false) {
  const details = make(`details.${kind}`, { open: open && "" }, make("summary", title, note && make("span.quiet", " ", note)));
  const add = () => details.append(make("div", build()));
  if (open) add();
  else details.addEventListener("toggle", add, { once: true });
  return details;
}

const buttonTo = (href, text, rel) => (href ? make("a.button", { href, rel }, text) : make("span.button", text));
const endingChip = (ending) => make("span.chip", { "data-ending": ending }, ending);
