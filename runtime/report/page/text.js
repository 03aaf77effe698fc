// Showing text from a trace: matches are marked, and long text is folded until it is asked for.

const foldedLines = 12;
const foldedLength = 1200;
const mostMarks = 500;
// sought matches what the search asks for, or is null.
let sought = null;

function seek(query) {
  const texts = termsOf(query).filter((t) => t.text && !t.negated && ["text", "tool", "error"].includes(t.field)).map((t) => t.text);
  // Laying out JSON adds white space after a colon or a comma.
  const patterns = texts.map((text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/[:,](?=\S)/g, "$&\\s*"));
  sought = patterns.length ? new RegExp(`(${patterns.join("|")})`, "i") : null;
}

function marked(text) {
  if (!sought) return text;
  const parts = text.split(sought);
  return [parts.slice(0, 2 * mostMarks).map((part, i) => (i % 2 ? make("mark", part) : part)), parts.slice(2 * mostMarks).join("")];
}

// breakable marks compact JSON, and lets a line break between its members.
const breakable = (json) => json.split(/(?<=,)(?=")/).map((part) => [marked(part), make("wbr")]);

// block shows any length of text. Its kind is a list of classes; "prose" is not laid out as JSON, and "brief" folds sooner.
function block(kind, text) {
  if (!text) return null;
  const prose = kind.includes("prose");
  if (!prose) text = laidOut(text);
  const lines = text.split("\n").length;
  const pre = make(prose ? "pre.prose" : "pre");
  const box = make(`div.text.${kind}`, pre);
  const [mostLines, longest] = kind.includes("brief") ? [2, foldedLength / 4] : [foldedLines + 2, foldedLength];
  if (lines <= mostLines && text.length <= longest) return fill(pre, marked(text)) && box;
  const button = make("button.link", { type: "button", click: () => unfold(button.ariaExpanded !== "true") });
  const unfold = (open) => {
    fill(pre, marked(open ? text : text.slice(0, 4 * foldedLength)));
    box.classList.toggle("folded", !open);
    button.ariaExpanded = open;
    button.textContent = open ? "Show less" : `Show all ${lines > mostLines ? counted(lines, "line") : counted(text.length, "character")}`;
  };
  unfold(Boolean(sought?.test(text)));
  box.append(button);
  return box;
}

const labelled = (label, kind, text) => text && [make("div.label", label), block(kind, text)];

