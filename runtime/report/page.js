"use strict";
const pageLength = 25;
const stepsAtOnce = 300;
const byId = (id) => document.getElementById(id);
const chunks = document.querySelectorAll(".chunk");
const orders = {
  file: () => 0,
  worst: (a, b) => a.reward - b.reward,
  best: (a, b) => b.reward - a.reward,
  longest: (a, b) => b.steps - a.steps,
  faults: (a, b) => b.faults - a.faults,
};
let index, matches, first, chosen;

function element(tag, className, ...children) {
  const e = document.createElement(tag);
  e.className = className;
  e.append(...children);
  return e;
}

function unpack(holder) {
  const binary = atob(holder.content.textContent.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const figure = (f) => (f === null ? "–" : f.toFixed(3));

function filter() {
  const [series, family, end, search] = ["series", "family", "end", "search"].map((id) => byId(id).value);
  matches = index.episodes
    .filter((e) => (!series || index.series[e.series] === series) && (!family || e.family === family) && (!end || e.end === end))
    .filter((e) => e.name.toLowerCase().includes(search.toLowerCase()))
    .sort(orders[byId("order").value]);
  first = 0;
  choose(matches[0]);
}

function list() {
  const rows = matches.slice(first, first + pageLength).map((e) => {
    const row = element("tr", e === chosen ? "chosen" : "",
      element("td", "n", e.number), element("td", "", e.name), element("td", "", index.series[e.series]),
      element("td", "n", figure(e.reward)), element("td", "n", e.steps), element("td", e.faults ? "fault" : "", e.end));
    row.tabIndex = 0;
    row.onclick = () => choose(e);
    row.onkeydown = (event) => event.key === "Enter" && choose(e);
    return row;
  });
  byId("episodes").tBodies[0].replaceChildren(...rows);
  byId("range").textContent = rows.length ? `${first + 1}–${first + rows.length} of ${matches.length}` : "none";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + pageLength >= matches.length;
}

async function choose(e) {
  chosen = e;
  list();
  const d = e && (await unpack(chunks[e.chunk]))[e.place];
  if (e !== chosen) return;
  byId("episode").replaceChildren(...(e ? heading(e, d) : []));
  if (e) showSteps(d, 0);
}

function heading(e, d) {
  const facts = [`ended: ${d.end}${d.cause ? ` (${d.cause})` : ""}`];
  if (d.reward !== null) facts.unshift(`reward ${figure(d.reward)}`, `score ${figure(d.score)}`);
  for (const name of ["utility", "optimum", "default"]) if (d[name] !== null) facts.push(`${name} ${d[name]}`);
  if (d.tokens.input) facts.push(`${d.tokens.input} tokens in, ${d.tokens.output} out`);
  const parts = [element("h3", "", `${e.name}, played by ${index.series[e.series]}`), element("p", "quiet", facts.join(" · "))];
  if (d.plan) parts.push(element("div", "quiet", "Optimal plan"), element("pre", "plan", d.plan.map((move) => move.replaceAll(" ", "\u00a0")).join("  ")));
  const section = (title, text, className = "") => text && parts.push(element("div", "quiet", title), element("pre", className, text));
  section("Task", d.instruction);
  section("Fault at the end", d.fault, "fault");
  section("Checker's reason", d.reason);
  section("Parts of the reward", Object.entries(d.parts ?? {}).map(([name, value]) => `${name}: ${value}`).join("\n"));
  section("Where the final state is not the solution's", d.mismatches?.map((m) => `${m.path} is ${m.got ?? "absent"}, and should be ${m.want ?? "absent"}`).join("\n"));
  section("Changes to the base state", d.changes?.map((c) => `${c.op} ${c.path} ${JSON.stringify(c.value) ?? ""}`).join("\n"));
  section("Final state", d.state && JSON.stringify(d.state));
  return parts;
}

function showSteps(d, from) {
  const out = byId("episode");
  const say = (when) => (d.said ?? []).filter((s) => when(s.after))
    .forEach((s) => out.append(element("div", "said", element("div", "quiet", s.role), element("pre", "", s.text))));
  const to = Math.min(from + stepsAtOnce, d.steps.length);
  for (let i = from; i < to; i++) {
    const s = d.steps[i];
    say((after) => after === i);
    if (s.said !== undefined) {
      out.append(element("div", "step", element("div", "call", element("span", "quiet", i + 1), element("span", "quiet", "to the user")), element("pre", "", s.said),
        element("div", "quiet", "the user"), element("pre", "", s.text || "(leaves)")));
      continue;
    }
    const call = element("div", "call", element("span", "quiet", i + 1), element("code", "", `${s.tool} ${s.arguments}`));
    if (s.move) call.append(element("span", "move", s.move));
    call.append(element("span", "quiet n", `fuel ${s.fuel.toLocaleString("en")}`));
    const step = element("div", `step ${s.move ? "moved" : ""} ${s.refused ? "refused" : ""}`, call, element("pre", "", s.text));
    for (const text of [s.fault, s.traceback]) if (text) step.append(element("pre", "fault", text));
    out.append(step);
  }
  if (to === d.steps.length) return say((after) => after >= to);
  const more = element("button", "", `Show more of the ${d.steps.length} steps`);
  more.onclick = () => { more.remove(); showSteps(d, to); };
  out.append(more);
}

unpack(byId("index")).then((unpacked) => {
  index = unpacked;
  const offer = (id, values) => byId(id).append(...[...new Set(values)].filter(Boolean).map((v) => new Option(v, v)));
  offer("series", index.series);
  offer("family", index.episodes.map((e) => e.family).sort());
  offer("end", index.episodes.map((e) => e.end));
  for (const id of ["series", "family", "end", "order", "search"]) byId(id).oninput = filter;
  byId("previous").onclick = () => { first -= pageLength; list(); };
  byId("next").onclick = () => { first += pageLength; list(); };
  filter();
});
