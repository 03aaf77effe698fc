// Finding episodes. The concordances answer most terms at once; only a phrase needs episodes to be read.

const wordBreak = /[^a-z0-9_.\-\u0080-\uffff]+/;
const [no, yes, unsure] = [0, 1, 2];
const comparisons = { "<": (a, b) => a < b, "<=": (a, b) => a <= b, "=": (a, b) => a === b, ">=": (a, b) => a >= b, ">": (a, b) => a > b };
const concordances = {};

// termsOf reads a query. A term has a field, a text in lower case, and whether it is negated.
function termsOf(query = "") {
  const pattern = /(-(?=[^\s\d]))?(?:(tool|error|stop):)?(?:"((?:[^"\\]|\\.)*)"?(?=\s|$)|(\S*))/gi;
  return [...query.matchAll(pattern)].map(([, minus, field = "text", quoted, bare]) => {
    const term = { negated: Boolean(minus), field: field.toLowerCase(), text: (bare ?? unquoted(quoted)).toLowerCase() };
    const [, name, sign, value] = (term.field === "text" && bare && /^(reward|score|steps|refused|faults|tokens)([<>]=?|=)(-?\d*\.?\d+)$/.exec(term.text)) || [];
    return name ? { ...term, field: "figure", holds: (e) => e[name] !== null && comparisons[sign](e[name], Number(value)) } : term;
  }).filter((term) => term.text || term.field !== "text");
}

function unquoted(text) {
  try {
    return JSON.parse(`"${text}"`);
  } catch {
    return text;
  }
}

function concordance(name) {
  return concordances[name] ??= unpack(byId(`by-${name}`)).then((bytes) => {
    const end = bytes.indexOf(10);
    const { terms, sizes } = JSON.parse(utf8(bytes.subarray(0, end)));
    return { terms: terms.map((term) => term.toLowerCase()), sizes, gaps: bytes.subarray(end + 1) };
  });
}

// holding marks the episodes that have a term of which the text is a part.
async function holding(name, text) {
  const { terms, sizes, gaps } = await concordance(name);
  const marks = new Uint8Array(data.episodes.length);
  for (let i = 0, from = 0; i < terms.length; from += sizes[i++]) {
    if (!terms[i].includes(text)) continue;
    for (let at = from, episode = 0, shift = 0; at < from + sizes[i]; at++) {
      episode += (gaps[at] & 127) << shift;
      shift = gaps[at] & 128 ? shift + 7 : 0;
      if (!shift) marks[episode] = yes;
    }
  }
  return marks;
}

// judgeOf returns a function that says whether an episode matches a term, leaving negation aside.
async function judgeOf({ field, text, holds }) {
  if (field === "figure") return (e) => Number(holds(e));
  if (field === "stop") return (e) => Number(e.ending.toLowerCase().includes(text));
  if (field !== "text") {
    const marks = await holding(field, text);
    return (e) => marks[e.number];
  }
  const words = text.split(wordBreak).filter(Boolean);
  const marks = await Promise.all(words.map((word) => holding("word", word)));
  return (e) => {
    if (e.id === text || `${e.name}\n${e.group}\n${e.player.name}\n${e.ending}`.toLowerCase().includes(text)) return yes;
    if (!marks.every((m) => m[e.number])) return no;
    return words[0] === text ? yes : unsure;
  };
}

// textsOf lists what detail.texts in search.go does.
function textsOf(d) {
  const said = (remarks = []) => remarks?.map((r) => r.text);
  return [
    d.asked, d.reason, d.fault, d.memory, d.notes, said(d.after),
    d.steps.map((s) => [s.tool, s.arguments, s.text, s.imagined, s.fault, s.traceback, said(s.before)]),
    d.attempts?.map((a) => [a.assessment, said(a.remarks)]), d.mismatches?.map((m) => [m.path, m.want, m.got]),
  ].flat(Infinity).filter(Boolean);
}

// search yields the episodes that match so far, with the share of the work that is done. The last share is 1.
async function* search(episodes, query) {
  const terms = termsOf(query);
  const judges = await Promise.all(terms.map(judgeOf));
  const [found, doubts] = [[], []];
  for (const e of episodes) {
    const verdicts = judges.map((judge) => judge(e));
    if (terms.some((term, i) => verdicts[i] === (term.negated ? yes : no))) continue;
    if (verdicts.includes(unsure)) doubts.push([e, terms.filter((_, i) => verdicts[i] === unsure)]);
    else found.push(e);
  }
  let shown = performance.now();
  for (const [i, [e, open]] of doubts.entries()) {
    const text = textsOf(await shelved(e.detail)).join("\0").toLowerCase();
    if (open.every((term) => text.includes(term.text) !== term.negated)) found.push(e);
    if (performance.now() - shown > 150) {
      yield [found, i / doubts.length];
      await new Promise((resume) => setTimeout(resume));
      shown = performance.now();
    }
  }
  yield [found, 1];
}
