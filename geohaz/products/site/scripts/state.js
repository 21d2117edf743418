// The reader's choices, kept in the address so that every view can be bookmarked.

const CHOICES = ["view", "code", "station", "date", "layer", "show", "cleared", "at", "lang", "palette"];
const SETTLE_MS = 150;

export const choices = {};

let onChange;
let pendingAddress;
let knownHash;

function readAddress() {
  knownHash = location.hash;
  const address = new URLSearchParams(location.hash.slice(1));
  for (const name of CHOICES) choices[name] = address.get(name);
}

/** The address of the present choices with some of them changed. */
export function addressWith(changes = {}) {
  const wanted = { ...choices, ...changes };
  const pairs = CHOICES.filter((name) => wanted[name]).map((name) => [name, wanted[name]]);
  return `#${new URLSearchParams(pairs)}`;
}

/** A link that was just followed wins, although the browser has not reported it yet. */
function writeAddress() {
  if (location.hash !== knownHash) return;
  history.replaceState(null, "", addressWith());
  knownHash = location.hash;
}

/** Changes the address without redrawing. Browsers limit how often, so a burst is written at its ends. */
export function remember(changes) {
  Object.assign(choices, changes);
  if (!pendingAddress) writeAddress();
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(() => {
    pendingAddress = null;
    writeAddress();
  }, SETTLE_MS);
}

export function choose(changes) {
  remember(changes);
  onChange();
}

export function redraw() {
  onChange();
}

export function followChoices(listener) {
  onChange = listener;
  addEventListener("hashchange", () => {
    readAddress();
    listener();
  });
  readAddress();
}
