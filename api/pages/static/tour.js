// A tour in the player: moments, the listener's own ranking, the layers and alerts.
"use strict";

const PAN = { left: -1, right: 1, ahead: 0, behind: 0 };
// Seconds before a moment's end at which "moment by moment" waits, still inside it.
const SHORT_OF_END = 0.2;
const guest = base.startsWith("/s/");
let replay = JSON.parse(byId("replay").textContent);
// The moment that the panel shows or is being fetched for, and the thing last heard in it.
let [panelOf, lastThing, pad] = [byId("moment-heading").dataset.id, null, null];
let [panelTurn, panelLoaded, lastTime] = [0, Promise.resolve(), playback.time];

const momentAt = (time) => replay.moments.findLast((one) => one.start <= time + NEAR) ?? replay.moments[0];
const momentNow = () => momentAt(playback.time);
const partOf = ({ dataset }) => ({ text: dataset.text, clip: dataset.clip });
const guestReactions = () => kept.get("reactions") ?? {};
const reactionKey = (form) => `${programme.key} ${form.elements.moment.value} ${form.dataset.thing}`;

// Throws an Error whose message is for the listener.
async function ask(address, options = {}) {
  const reply = await fetch(address, options).catch(() => { throw new Error("The server did not answer."); });
  if (reply.ok || reply.type === "opaqueredirect") return reply;
  throw new Error((await reply.json().catch(() => null))?.detail ?? "The server did not answer.");
}

// A form answers with a redirect both when it is done and when the session has ended.
async function post(form, submitter) {
  await ask(form.action, { method: "POST", body: new FormData(form, submitter), redirect: "manual" });
  const reply = await ask(`${base}/replay`, { redirect: "manual" });
  if (!reply.ok) throw new Error("You are signed out. Sign in again.");
  await useReplay(await reply.json());
}

const telling = (action) => action.catch((error) => tell(`Not done. ${error.message}`));

async function rankAsGuest(reactions) {
  const body = JSON.stringify({ reactions: Object.values(reactions).slice(-2000) });
  const headers = { "Content-Type": "application/json" };
  const weights = await (await ask(`${base}/weights`, { method: "POST", body, headers })).json();
  kept.set("reactions", reactions);
  await useReplay(await (await ask(`${base}/replay?weights=${Object.values(weights)}`)).json());
}

function useReplay(fresh) {
  replay = fresh;
  byId("taste").textContent = replay.taste[0].text;
  byId("recap-text").textContent = replay.recap.map((part) => part.text).join(" ");
  every("[data-moment]").forEach((row, index) => {
    const { announcement, tags } = replay.moments[index] ?? { announcement: "", tags: [] };
    Object.assign(row.querySelector("[data-announcement]"), { textContent: announcement, hidden: !announcement });
    row.querySelector("[data-tags]").textContent = tags.join(" · ");
    row.querySelector("[data-tags]").parentElement.hidden = !tags.length;
  });
  arrange();
  return showPanel();
}

function arrange() {
  let cues = replay.cues.filter((cue) => preferences.tags || !cue.tag);
  if (preferences.paragraphs) {
    const ids = new Set(replay.moments.map(({ id }) => `cue-${id}`));
    const whole = replay.moments.map(({ id, at, whole }) => ({ id: `cue-${id}`, source_id: id, start: at, end: at, says: whole }));
    cues = [...whole, ...cues.filter((cue) => !ids.has(cue.id))].sort((a, b) => a.start - b.start);
  }
  playback.setCues(cues);
  const ends = replay.moments.slice(0, -1).map((moment) => moment.end - SHORT_OF_END);
  playback.setStops(preferences.pace === "moments" ? ends : []);
}

function showPanel() {
  const [moment, turn] = [momentNow(), ++panelTurn];
  if (!moment) return panelLoaded;
  panelOf = moment.id;
  const middle = (moment.start + moment.end) / 2;
  return panelLoaded = ask(`${base}/panel?t=${middle}&weights=${replay.weights}`, { redirect: "error" })
    .then((reply) => reply.text())
    .then((html) => { if (turn === panelTurn) replacePanel(html); })
    // The moment before must not pass for this one.
    .catch(() => {
      if (turn === panelTurn) replacePanel('<h2 id="moment-heading" tabindex="-1">This moment could not be loaded</h2>');
    });
}

function replacePanel(html) {
  const [before, earlier] = [byId("moment-heading").dataset.id, pad];
  const focused = byId("panel").contains(document.activeElement) && document.activeElement;
  byId("panel").innerHTML = html;
  enhance(byId("panel"));
  dressPanel();
  const same = before === byId("moment-heading").dataset.id;
  const disc = same && earlier && pad?.resume(earlier);
  if (!same) lastThing = null;
  if (!focused) return;
  const successor = earlier?.element.contains(focused) ? disc : same && byId(focused.id || focused.form?.dataset.then);
  (successor?.checkVisibility?.() ? successor : byId(focused.form?.dataset.then) ?? byId("moment-heading")).focus();
}

function dressPanel() {
  pad = byId("pad") && new Pad(byId("pad"), onReach);
  const reactions = guestReactions();
  for (const button of guest ? every("[data-verdict]") : []) {
    const pressed = reactions[reactionKey(button.form)]?.liked === (button.dataset.verdict === "like");
    button.setAttribute("aria-pressed", pressed);
    button.value = pressed ? "" : button.dataset.verdict;
  }
}

// Higher is farther. A screen reader reads a disc that takes the focus, so it is not told twice.
function onReach(disc, how) {
  if (playback.playing) playback.pause();
  lastThing = disc.dataset.thing;
  tone({ hertz: 330 * 2 ** (1 - disc.dataset.y), pan: 2 * disc.dataset.x - 1, seconds: 0.06, vibrate: 15 });
  voice.unlock();
  voice.prepare([...disc.parentElement.children].map(partOf));
  const parts = [...(replay.answers[how] ?? []), partOf(disc)];
  if (how === "touch" || ["voice", "described"].includes(playback.mode)) playback.answer(parts);
  else show(parts.map((part) => part.text).join(" "));
}

async function react(form, button) {
  const verdict = button.value;
  if (guest) {
    const { [reactionKey(form)]: _, ...reactions } = guestReactions();
    const interest = JSON.parse(form.dataset.interest) ?? { aesthetics: 0, needs: 0, freshness: 0 };
    if (verdict) reactions[reactionKey(form)] = { liked: verdict === "like", ...interest };
    await rankAsGuest(reactions);
  } else {
    await post(form, button);
  }
  if (panelOf === form.elements.moment.value) lastThing = form.dataset.thing;
  playback.answer([...replay.answers[verdict ? `${verdict}d` : "withdrawn"], partOf(form)]);
}

async function reactToLast(verdict) {
  await panelLoaded;
  const button = byId(`${verdict}-${lastThing ?? byId("moment-heading").dataset.lead}`);
  if (!button) return playback.answer(replay.answers.no_thing);
  return telling(react(button.form, button));
}

function step(by, otherwise) {
  const moment = replay.moments[replay.moments.indexOf(momentNow()) + by];
  if (!moment) return playback.answer(replay.answers[otherwise]);
  const cue = playback.cues.find((one) => one.source_id === moment.id);
  playback.answer([...moment.place, ...(cue?.says ?? moment.says)], cue, moment.start);
}

// Two notes that rise, from its side. From behind they fall.
function soundAlert({ direction, text }) {
  const notes = direction === "behind" ? [520, 350] : [660, 880];
  notes.forEach((hertz, index) => tone({
    hertz, pan: PAN[direction], delay: 0.14 * index, seconds: 0.12, partials: [1, 0.3], volume: preferences.volume / 100,
  }));
  byId("saying").dataset.alert = text;
  setTimeout(() => { if (byId("saying").dataset.alert === text) delete byId("saying").dataset.alert; }, 4000);
}

function followTour() {
  const time = playback.time;
  if (playback.playing && preferences.alerts && time - lastTime < 2) {
    replay.alerts.filter((alert) => lastTime <= alert.time && alert.time < time).forEach(soundAlert);
  }
  lastTime = time;
  if (momentNow()?.id !== panelOf) showPanel();
}

const orNothing = (parts) => (parts?.length ? parts : programme.answers.nothing);
Object.assign(commands, {
  previous: () => step(-1, "first"),
  next: () => step(1, "last"),
  recap: () => playback.answer(orNothing(replay.recap)),
  screen: () => playback.answer(orNothing(momentNow()?.says)),
  read: () => playback.answer(orNothing(momentNow()?.whole)),
  like: () => reactToLast("like"),
  dislike: () => reactToLast("dislike"),
});
voice.addressOf = (clip) => `${base}/say/${clip}.wav?weights=${replay.weights}`;

byId("panel").addEventListener("submit", (event) => {
  event.preventDefault();
  voice.unlock();
  const form = event.target;
  telling(form.dataset.thing ? react(form, event.submitter) : post(form).then(() => tell(form.dataset.done)));
});
byId("panel").addEventListener("click", (event) => {
  const link = event.target.closest("[data-hear]");
  if (!link) return;
  event.preventDefault();
  playback.pause();
  show(link.dataset.hear);
  voice.say([{ address: link.href }], () => {}, () => tell("The tag cannot be played just now."));
});
// The moment must not move on under somebody who is writing about it.
document.addEventListener("input", ({ target }) => {
  if (playback.playing && target.closest("#panel, #new-tag")) playback.pause();
});
byId("hear-taste").addEventListener("click", () => playback.answer(replay.taste));
byId("forget").addEventListener("submit", (event) => {
  event.preventDefault();
  telling((guest ? rankAsGuest({}) : post(event.target)).then(() => playback.answer(replay.answers.reset)));
});
byId("play").addEventListener("click", wakeSound);
settings.addEventListener("change", arrange);
playback.addEventListener("change", followTour);
playback.addEventListener("stopped", () => tone({ hertz: 440, seconds: 0.25, struck: true, volume: preferences.volume / 200 }));

Object.assign(preferences, { pace: "through", paragraphs: false, tags: true, alerts: true, ...preferences });
settings.elements.pace.value = preferences.pace;
for (const box of every("[type=checkbox]", settings)) box.checked = preferences[box.name];
dressPanel();
arrange();
playback.seek(playback.time);
if (guest && Object.keys(guestReactions()).length) telling(rankAsGuest(guestReactions()));
