// The page's packed data: the list of episodes, and the shelf of their details.

const keptChunks = 16;
const data = { players: [], episodes: [], byId: new Map(), byTask: new Map(), firsts: [], chunks: [], unpacked: new Map() };

async function unpack(holder) {
  const text = holder.content.textContent;
  const bytes = Uint8Array.fromBase64?.(text, { alphabet: "base64url" })
    ?? Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  return new Uint8Array(await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

const utf8 = (bytes) => new TextDecoder().decode(bytes);

async function loadIndex() {
  const { players, texts, episodes, firsts } = JSON.parse(utf8(await unpack(byId("index"))));
  Object.assign(data, { players: players ?? [], firsts, chunks: document.querySelectorAll(".chunk") });
  // Episodes of one task share an identity, whatever their bundle and view. The last three are places on the shelf.
  data.episodes = episodes.map(([id, player, name, group, ending, file, identity, reward, score, steps, refused, faults, tokens, detail, task, tools], number) => ({
    number, id, player: players[player], name: texts[name], group: texts[group], ending: texts[ending], file: texts[file],
    identity, reward, score, steps, refused, faults, tokens, detail, task, tools,
  }));
  for (const e of data.episodes) data.byId.set(e.id, e);
  data.byTask = grouped(data.episodes, (e) => e.identity);
}

function chunkOf(place) {
  let [low, high] = [0, data.firsts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (data.firsts[middle] <= place) low = middle;
    else high = middle;
  }
  return low;
}

// shelved returns the value at a place on the shelf, or null for -1.
async function shelved(place) {
  if (place < 0) return null;
  const chunk = chunkOf(place);
  if (!data.unpacked.has(chunk)) {
    if (data.unpacked.size >= keptChunks) data.unpacked.delete(data.unpacked.keys().next().value);
    data.unpacked.set(chunk, unpack(data.chunks[chunk]).then((bytes) => utf8(bytes).split("\n")));
  }
  return JSON.parse((await data.unpacked.get(chunk))[place - data.firsts[chunk]]);
}

// playOf returns all that is known of an episode: its entry in the list, its detail, its task and its tools.
async function playOf(entry) {
  const [detail, task, tools] = await Promise.all([entry.detail, entry.task, entry.tools].map(shelved));
  return { entry, detail, task, tools };
}
