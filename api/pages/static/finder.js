// Guides a person to a thing: it takes a look, sends all looks so far, and says the answer.
"use strict";

const MOVES = ["up", "down", "left", "right"];
// Degrees: near enough to a waypoint for a look, and far enough from the last look for another.
const [ARRIVED, ELSEWHERE] = [7, 20];
const BY_HAND = "This device does not tell me where it points. Turn as I say, then press Look.";

const { api, picture: moment, time } = byId("finder").dataset;
const viewfinder = new Viewfinder(byId("camera"));
// Where in the API the picture is, or nothing for the camera.
let picture = moment;
let search = null;

async function post(path, query, body, type) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const headers = { ...csrfHeader(), ...(type && { "Content-Type": type }) };
  const reply = await fetch(`${api}${path}?${new URLSearchParams(given)}`, { method: "POST", headers, body }).catch(() => null);
  const answer = await reply?.json().catch(() => null);
  if (!reply?.ok) throw new Error(answer?.detail ?? "The server cannot be reached. Try again.");
  return answer;
}

// Runs one piece of a search at a time. What comes back after a stop or a new search is dropped.
async function step(work) {
  const mine = search;
  if (!mine || mine.busy) return;
  [mine.busy, mine.failed] = [true, false];
  const ticking = setInterval(() => mine === search && tone({ hertz: 300, seconds: 0.02, volume: 0.3 }), 1500);
  try {
    await work(mine);
  } catch (error) {
    [mine.failed, mine.leading] = [true, false];
    if (mine === search && !mine.guidance) stop(error.message);
    else if (mine === search) say(error.message);
  } finally {
    clearInterval(ticking);
    mine.busy = false;
  }
  if (mine !== search) return;
  show();
  if (mine.leading && mine.guidance.next) look(mine.guidance.next);
}

async function lookAndGuide(mine, aim) {
  if (!picture) await viewfinder.open();
  if (mine !== search) return;
  const query = { thing: mine.thing, ...((!picture && viewfinder.pose) || aim) };
  mine.byHand ||= !picture && !viewfinder.pose;
  if (!mine.leading) tone({ hertz: 1400, seconds: 0.03, struck: true, vibrate: 30 });
  const frame = picture ? undefined : await viewfinder.frame();
  const seen = await post(`${picture ?? ""}/find/looks`, { ...query, time }, frame);
  await guide(mine, { looks: [...mine.looks, seen] });
}

async function guide(mine, change, preface) {
  const { looks, passed } = { ...mine, ...change };
  const guidance = await post("/find/guidance", {}, JSON.stringify({ looks, passed }), "application/json");
  if (mine !== search) return;
  const first = !mine.guidance;
  Object.assign(mine, { looks, passed, guidance, told: performance.now() });
  const assumed = mine.byHand && guidance.status === "not_found" && "I assumed that you turned as I said.";
  const opening = first && guidance.next && `Looking for: ${looks[0].thing}.`;
  mine.text = [opening, opening && mine.byHand && BY_HAND, preface, guidance.text, assumed].filter(Boolean).join(" ");
  if (!guidance.next) return conclude(mine);
  if (!mine.leading) say(mine.text);
  beep(looks.at(-1).facing, guidance.next);
}

function conclude(mine) {
  mine.leading = false;
  viewfinder.close();
  say(mine.text);
  const { target } = mine.guidance;
  const pan = target && picture ? Math.sin((target.yaw * Math.PI) / 180) : 0;
  (target ? [523, 659, 784] : [262, 196]).forEach((hertz, index) =>
    tone({ hertz, pan, seconds: 0.16, delay: 0.14 * index, vibrate: index ? null : target ? [80, 60, 80] : 300 }));
}

// From the side to turn to, rising for up and falling for down.
function beep(from, to) {
  const { right, up } = offset(from, to);
  const glide = 660 * 2 ** (Math.max(-45, Math.min(up, 45)) / 60);
  tone({ hertz: 660, glide, pan: right / 25, seconds: 0.14, volume: 0.6, partials: [1, 0.3] });
}

const look = (aim) => step((mine) => lookAndGuide(mine, aim));

// With a sensor, looks are taken by themselves: at the waypoint, or wherever else the phone rests.
function follow() {
  const [pose, next, now] = [viewfinder.pose, search?.guidance?.next, performance.now()];
  if (picture || !pose || !next || search.busy || search.failed || !viewfinder.isOpen) return;
  const away = degreesApart(pose, next);
  const strayed = degreesApart(pose, search.looks.at(-1).facing) > ELSEWHERE;
  if (away < ARRIVED ? viewfinder.still > 250 : strayed && viewfinder.still > 1200) return look(next);
  if (now - Math.max(search.beeped ?? 0, search.told) > 200 + 8 * Math.min(away, 60)) {
    search.beeped = now;
    beep(pose, next);
  }
  if (away >= ARRIVED && Math.min(now - search.told, viewfinder.still) > 5000) {
    const { right, up } = offset(pose, next);
    search.told = now;
    say(Math.abs(right) > Math.abs(up) ? `More to the ${right > 0 ? "right" : "left"}.` : `Further ${up > 0 ? "up" : "down"}.`);
  }
}

function show() {
  const [guidance, last] = [search?.guidance, search?.looks.at(-1)];
  const focused = document.activeElement;
  const sensed = !picture && Boolean(viewfinder.pose);
  byId("steering").hidden = !search;
  byId("scene").hidden = !picture && !viewfinder.isOpen;
  byId("lead").hidden = !picture;
  byId("lead").ariaPressed = Boolean(search?.leading);
  byId("another").hidden = !guidance?.target;
  for (const move of MOVES) {
    byId(move).hidden = sensed;
    byId(move).classList.toggle("primary", Boolean(guidance?.directions.includes(move)));
  }
  if (!moment) byId("use-camera").hidden = byId("picture").hidden = !picture;
  mark(byId("in-view"), last?.field, last?.view);
  mark(byId("target"), last?.field, guidance?.status === "found" && guidance.target);
  if (focused?.closest("[hidden]")) byId(search ? "look" : "find").focus();
}

function mark(element, field, at) {
  element.hidden = !picture || !at;
  if (element.hidden) return;
  const [width, height] = field.kind === "flat" ? [field.width, field.height] : [360, 180];
  const share = (part, whole) => `${(100 * part) / whole}%`;
  Object.assign(element.style, { left: share(width / 2 + at.yaw, width), top: share(height / 2 - at.pitch, height) });
  if (at.width) Object.assign(element.style, { width: share(at.width, width), height: share(at.height, height) });
}

function stop(text) {
  search = null;
  viewfinder.close();
  show();
  say(text);
}

function forgetPhoto() {
  if (picture) fetch(`${api}${picture}`, { method: "DELETE", headers: csrfHeader() }).catch(() => {});
  picture = undefined;
}

const commands = {
  find() {
    if (!byId("request").reportValidity()) return;
    if (!picture && byId("photo").files.length) return say("The photo is still being sent.");
    search = { thing: byId("thing").value, looks: [], passed: [] };
    say(picture ? "Looking." : "Hold the phone upright, with its camera facing away from you.");
    show();
    byId("look").focus({ preventScroll: true });
    step(async (mine) => {
      if (!picture) await viewfinder.open();
      viewfinder.faceFront();
      show();
      await lookAndGuide(mine, {});
    });
  },
  look() {
    if (search.guidance && !search.guidance.next) say(search.text);
    else look(search.guidance?.next);
  },
  lead() {
    if (search.guidance && !search.guidance.next) return say(search.text);
    search.leading = !search.leading;
    say(search.leading ? "Searching." : "You lead.");
    show();
    if (search.leading) commands.look();
  },
  another() {
    step(async (mine) => {
      if (!picture) await viewfinder.open();
      await guide(mine, { passed: [...mine.passed, mine.guidance.target] }, "Looking for another.");
    });
  },
  repeat: () => say(search.text ?? "Looking."),
  stop: () => stop("Stopped."),
  "use-camera"() {
    forgetPhoto();
    byId("photo").value = "";
    stop("Find will use the camera.");
  },
};
for (const move of MOVES) {
  commands[move] = () => {
    const aim = search.guidance?.moves[move];
    search.leading = false;
    if (aim) look(aim);
    else if (search.guidance) say("That is the edge.");
  };
}

for (const [name, command] of Object.entries(commands)) byId(name)?.addEventListener("click", command);
byId("request").addEventListener("submit", (event) => {
  event.preventDefault();
  commands.find();
});
byId("steering").addEventListener("keydown", (event) => {
  const move = event.key.replace("Arrow", "").toLowerCase();
  if (!MOVES.includes(move) || byId(move).hidden || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  commands[move]();
});
byId("photo")?.addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  forgetPhoto();
  stop("Sending the photo.");
  try {
    const { id } = await post("/photos", {}, file);
    if (file !== target.files[0]) return;
    picture = `/photos/${id}`;
    byId("picture").src = `${api}${picture}/explore/picture?facing=all`;
    stop("The photo is here. Name a thing, and press Find.");
  } catch (error) {
    if (file !== target.files[0]) return;
    target.value = "";
    stop(error.message);
  }
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden || !viewfinder.isOpen) return;
  viewfinder.close();
  say("The camera is off. Press Look to go on.");
});
setInterval(follow, 100);
show();
