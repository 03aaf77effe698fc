// Laying out JSON without parsing its values, so that every number keeps its spelling.

const lineWidth = 100;
const longestLaidOut = 200_000;

// laidOut breaks the objects and lists that do not fit on a line. Any other text is returned as it is.
function laidOut(text) {
  if (text.length > longestLaidOut || !/^[[{]/.test(text)) return text;
  try {
    JSON.parse(text);
    const tokens = text.match(/"(?:[^"\\]|\\.)*"|[[\]{}:,]|[^\s"[\]{}:,]+/g);
    return layOut(readValue(tokens.reverse()), "");
  } catch {
    return text;
  }
}

// readValue takes a value from the end of the tokens. It returns the value on one line, with its members if it has any.
function readValue(tokens) {
  const open = tokens.pop();
  if (open !== "{" && open !== "[") return { line: open };
  const members = [];
  while (!"]}".includes(tokens.at(-1))) {
    const key = open === "{" ? tokens.pop() + tokens.pop() + " " : "";
    members.push({ key, ...readValue(tokens) });
    if (tokens.at(-1) === ",") tokens.pop();
  }
  const close = tokens.pop();
  return { line: open + members.map((m) => m.key + m.line).join(", ") + close, open, close, members };
}

function layOut({ line, open, close, members }, indent) {
  // A record in a list stays on its line, so that a list of them reads as a table.
  const flat = members?.every((m) => !m.members) && (open === "[" || indent);
  if (!members || flat || indent.length + line.length <= lineWidth) return line;
  const inner = indent + "  ";
  return `${open}\n${members.map((m) => inner + m.key + layOut(m, inner)).join(",\n")}\n${indent}${close}`;
}
