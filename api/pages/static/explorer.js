// The explorer. A touch is answered from the map, with no request.
"use strict";

const explorer = byId("explorer");
const [surface, picture, shade] = ["surface", "picture", "shade"].map(byId);
const QUARTERS = ["ahead", "right", "behind", "left"];
const SIDES = { left: "on the left", ahead: "in the middle", right: "on the right" };
// Shares of the picture: a key's step, and how near the salient spot counts as on it.
const [STEP, ON_SPOT] = [0.05, 0.06];
// Milliseconds before a sliding finger is told that it is on nothing, since outlines leave seams.
const DWELL = 250;

let [palette, view] = [null, null];
// Rises whenever the listener moves on, so that a late answer does not speak over them.
let turn = 0;
const finger = { x: 0.5, y: 0.5, region: undefined, colour: undefined, active: 0, down: false };
const modes = { music: false, lead: false, ...storage("localStorage").get("explorer") };
const timers = { dwell: 0, lead: 0 };

function unpack({ columns, rows, runs }) {
  const cells = new Uint16Array(columns * rows);
  let at = 0;
  for (const [value, length] of runs) cells.fill(value, at, (at += length));
  const cell = (share, count) => Math.min(Math.floor(share * count), count - 1);
  return { columns, rows, cells, at: ({ x, y }) => cells[cell(y, rows) * columns + cell(x, columns)] };
}

function trouble(text) {
  byId("trouble").hidden = !text;
  byId("trouble").textContent = text ?? "";
  if (!text) return;
  byId("said").textContent = "";
  fillScreen(false);
}

function closeView() {
  [view, turn] = [null, turn + 1];
  surface.hidden = byId("tools").hidden = byId("filling").hidden = true;
  fillScreen(false);
  picture.removeAttribute("src");
  hush();
}

async function openView(address, facing = "ahead") {
  const query = new URLSearchParams({ facing, ...(explorer.dataset.address && { time: explorer.dataset.time }) });
  const opening = (view = { address, query, facing });
  turn += 1;
  trouble(null);
  showRegions([]);
  say("Looking at the picture. This takes a few seconds.");
  picture.src = `${address}/picture?${query}`;
  try {
    palette ??= await askApi(`${explorer.dataset.api}/colours`);
    const map = await askApi(`${address}?${query}`);
    if (view !== opening) return;
    Object.assign(view, { map, regions: unpack(map.region_grid), colours: unpack(map.colour_grid) });
  } catch (error) {
    if (view !== opening) return;
    closeView();
    trouble(error.message);
    throw error;
  }
  const { regions } = view.map;
  // The first request may have waited out the worker's patience.
  if (picture.complete && !picture.naturalWidth) picture.src = picture.src;
  Object.assign(finger, { x: 0.5, y: 0.5, region: undefined, colour: undefined });
  surface.hidden = byId("tools").hidden = byId("filling").hidden = false;
  byId("turning").hidden = !view.map.facing;
  byId("reach").hidden = !regions.some((region) => region.metres !== null);
  showRegions(regions);
  if (!document.activeElement.closest("#tools")) surface.focus();
  tone({ hertz: 660, vibrate: 40 });
  tone({ hertz: 880, delay: 0.12, seconds: 0.16 });
  const count = regions.length === 1 ? "One thing is" : `${regions.length || "No"} things are`;
  say(`${view.map.facing ? `Facing ${facing}.` : "Ready."} ${count} named.`);
}

const regionUnder = (point) => view.map.regions.find(({ id }) => id === view.regions.at(point)) ?? null;
const colourUnder = (point) => palette[view.colours.at(point)];
const panAt = (x) => 2 * x - 1;
const loudness = (region) => 0.35 + 0.65 * (region?.nearness ?? 0.5);
const inWords = (region) => (region ? [region.label, region.distance].filter(Boolean).join(", ") : "Not sure");

function placed(region) {
  const wide = region.box[2] - region.box[0] > 0.6 || region.kind !== "thing";
  return wide ? inWords(region) : `${inWords(region)}, ${SIDES[region.direction]}`;
}

function showRegions(regions) {
  byId("found").replaceChildren(...regions.map((region) => {
    const button = Object.assign(document.createElement("button"), { type: "button", dir: "auto", textContent: placed(region) });
    button.addEventListener("click", () => {
      visit(region);
      commands.object();
    });
    const item = document.createElement("li");
    item.append(button);
    return item;
  }));
  byId("finger").hidden = true;
  shade.width = 0;
}

// For those with some sight, all but the region under the finger is dimmed.
function highlight(region) {
  const { columns, rows, cells } = view.regions;
  Object.assign(shade, { width: columns, height: rows });
  if (!region) return;
  const image = new ImageData(columns, rows);
  cells.forEach((id, at) => { image.data[4 * at + 3] = id === region.id ? 0 : 150; });
  shade.getContext("2d").putImageData(image, 0, 0);
}

// A sliding finger hears only what changes. Otherwise `words` are said in any case.
function moveTo(point, { sliding = false, words = inWords } = {}) {
  if (!view?.map) return;
  const [x, y] = [point.x, point.y].map((share) => Math.max(0, Math.min(share, 1)));
  const outside = x !== point.x || y !== point.y;
  if (outside && !(sliding && finger.outside)) tone({ hertz: 110, pan: panAt(x), seconds: 0.15, partials: [1, 0.6, 0.4], vibrate: [15, 40, 15] });
  const [region, colour] = [regionUnder({ x, y }), colourUnder({ x, y })];
  if (region || !sliding) clearTimeout(timers.dwell);
  if (modes.music && (colour !== finger.colour || !sliding)) playColour(colour, panAt(x));
  const seam = sliding && !region && finger.region;
  if (seam && finger.onRegion) timers.dwell = setTimeout(() => view?.map && enter(null, inWords), DWELL);
  Object.assign(finger, { x, y, colour, outside, onRegion: Boolean(region), active: performance.now() });
  if (!seam && (region !== finger.region || !sliding)) enter(region, words);
  Object.assign(byId("finger").style, { left: `${100 * x}%`, top: `${100 * y}%` });
  byId("finger").hidden = false;
  if (!timers.lead) lead();
}

function enter(region, words) {
  turn += 1;
  const volume = loudness(region);
  if (region) tone({ hertz: 1320, pan: panAt(finger.x), seconds: 0.06, struck: true, volume, vibrate: Math.round(60 * volume) });
  say(words(region), { volume });
  if (region !== finger.region) highlight(region);
  finger.region = region;
}

// Chirps while the finger is down, or for a moment after a key has moved it.
function lead() {
  timers.lead = 0;
  const spot = view?.map?.spot;
  if (!modes.lead || !spot || !(finger.down || performance.now() - finger.active < 1500)) return;
  const [across, down] = [spot[0] - finger.x, spot[1] - finger.y];
  const away = Math.hypot(across, down);
  if (away >= ON_SPOT) {
    const glide = 1760 * (Math.abs(down) < ON_SPOT / 2 ? 1 : down < 0 ? 1.5 : 1 / 1.5);
    tone({ hertz: 1760, glide, pan: 4 * across, seconds: 0.08, volume: 0.5 });
  } else if (!finger.arrived) {
    [1568, 2093, 2637].forEach((hertz, n) => tone({ hertz, delay: 0.07 * n, volume: 0.5, vibrate: n ? 0 : [30, 30, 30, 30, 90] }));
  }
  finger.arrived = away < ON_SPOT;
  timers.lead = setTimeout(lead, 130 + 900 * away);
}

function visit(region) {
  moveTo({ x: region.point[0], y: region.point[1] }, { words: placed });
}

function visitNext(step) {
  const { regions } = view.map;
  if (!regions.length) return say("Nothing in this picture is named.");
  const at = regions.indexOf(finger.region);
  visit(regions.at(at < 0 ? Math.min(step, 0) : (at + step) % regions.length));
}

async function tell(path, waiting) {
  const mine = (turn += 1);
  trouble(null);
  tone({ hertz: 523, seconds: 0.12, vibrate: 25 });
  say(waiting);
  try {
    const { text } = await askApi(`${view.address}/${path}?${view.query}`);
    if (mine === turn) say(text);
  } catch (error) {
    if (mine === turn) trouble(error.message);
  }
}

// Stretched, so that a finger finds the picture by the edges of the phone.
function fillScreen(filled) {
  byId("viewer").classList.toggle("filled", filled);
  byId("fill").ariaPressed = filled;
  for (const covered of every(".masthead, .heading, .shot, #tools")) covered.inert = filled;
}

function showModes() {
  for (const name of ["music", "lead"]) byId(name).ariaPressed = modes[name];
}

function toggle(name, words) {
  modes[name] = !modes[name];
  storage("localStorage").set("explorer", modes);
  showModes();
  say(`${words} ${modes[name] ? "on" : "off"}.`);
}

// A faint click, higher at the top, tells that the finger has moved though its region is the same.
function stepBy(across, down) {
  const [x, y] = [finger.x + across * STEP, finger.y + down * STEP].map((share) => Number(share.toFixed(4)));
  if (!modes.music) tone({ hertz: 300 * 2 ** (1 - y), pan: panAt(x), seconds: 0.04, struck: true, volume: 0.3 });
  moveTo({ x, y }, { sliding: finger.region !== undefined && !finger.outside });
}

const turnBy = (quarters) => openView(view.address, QUARTERS[(QUARTERS.indexOf(view.facing) + quarters + 4) % 4]).catch(() => {});
const NO_SPOT = "Nothing stands out in this picture.";

const commands = {
  scene: () => tell("scene", "Describing the scene."),
  object() {
    const region = regionUnder(finger);
    if (region) tell(`regions/${region.id}`, `Describing: ${region.label}.`);
    else say("Not sure what is here.");
  },
  name: () => moveTo(finger),
  colour() {
    const colour = colourUnder(finger);
    turn += 1;
    playColour(colour, panAt(finger.x));
    say(view.map.monochrome ? `${colour.name}, in a black and white picture` : colour.name);
  },
  previous: () => visitNext(-1),
  next: () => visitNext(1),
  left: () => stepBy(-1, 0),
  right: () => stepBy(1, 0),
  up: () => stepBy(0, -1),
  down: () => stepBy(0, 1),
  music: () => toggle("music", "Colours as sound"),
  lead() {
    if (!view.map.spot && !modes.lead) return say(NO_SPOT);
    toggle("lead", "Leading sound");
    finger.active = performance.now();
    if (!timers.lead) lead();
  },
  spot() {
    if (!view.map.spot) return say(NO_SPOT);
    const [x, y] = view.map.spot;
    moveTo({ x, y }, { words: (region) => (region ? placed(region) : "Something unnamed stands out here.") });
  },
  quiet() {
    [turn, finger.active] = [turn + 1, -Infinity];
    hush();
    stopColour();
  },
  fill() {
    fillScreen(byId("fill").ariaPressed !== "true");
    surface.focus();
    say(byId("fill").ariaPressed === "true" ? "The picture fills the screen." : "The buttons are back.");
  },
  "turn-left": () => turnBy(-1),
  "turn-right": () => turnBy(1),
};
const command = (name) => view?.map && commands[name]();

for (const name of Object.keys(commands)) byId(name).addEventListener("click", () => command(name));
surface.addEventListener("keydown", (event) => {
  const keys = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down", Enter: "object", " ": "name", Escape: "quiet" };
  if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  command(keys[event.key]);
});
picture.addEventListener("load", () => surface.style.setProperty("--aspect", picture.naturalWidth / picture.naturalHeight));
followGestures(surface, {
  touch(point) {
    finger.down = true;
    moveTo(point);
  },
  slide: (point) => moveTo(point, { sliding: true }),
  lift() { [finger.down, finger.active] = [false, -Infinity]; },
  doubleTap: () => command("object"),
  longPress: () => command("scene"),
});
byId("reach").addEventListener("change", async () => {
  const [current, query] = [view, new URLSearchParams(view.query)];
  for (const field of every("#reach input")) if (field.value) query.set(field.id, field.value);
  trouble(null);
  try {
    current.map.spot = (await askApi(`${current.address}?${query}`)).spot;
    say(current.map.spot ? "The distances are set." : "Nothing stands out at those distances.");
  } catch (error) {
    trouble(error.message);
  }
});

showModes();
fillScreen(false);
if (explorer.dataset.address) openView(explorer.dataset.address).catch(() => {});
