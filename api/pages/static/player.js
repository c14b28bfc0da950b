// The player's buttons, keys, transcript and preferences.
"use strict";

const LEVELS = ["brief", "standard", "full"];
const programme = JSON.parse(byId("programme").textContent);
const player = byId("player");
const { base } = player.dataset;
const offline = "offline" in player.dataset;
const [media, described, settings] = ["media", "described", "preferences"].map(byId);
const kept = storage("localStorage");
const voice = new Voice(base, offline);
const playback = new Playback(media, described, voice, programme.cues);
const questions = new Questions(programme);
const links = every("[data-seek]");
const preferences = {
  mode: "voice", speed: "1", rate: "1", size: "1", volume: "100", letters: true, captions: true,
  ...kept.get("preferences"),
};
let detail = programme.detail;
let shown = {};

function clock(time) {
  const [hours, minutes, seconds] = [time / 3600, (time / 60) % 60, time % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds)}`;
}

function prefer(changes) {
  kept.set("preferences", Object.assign(preferences, changes));
  const mode = preferences.mode === "described" && !described ? "voice" : preferences.mode;
  if (mode !== playback.mode) playback.setMode(mode);
  for (const element of [media, described].filter(Boolean)) {
    element.defaultPlaybackRate = element.playbackRate = Number(preferences.speed);
    element.volume = preferences.volume / 100;
  }
  Object.assign(voice, { rate: Number(preferences.rate), volume: preferences.volume / 100 });
  player.dataset.size = preferences.size;
  byId("caption").hidden = !preferences.captions || !programme.captions.length;
  byId("captions").setAttribute("aria-pressed", preferences.captions);
}

async function setDetail(level) {
  detail = level;
  const reply = level === programme.detail ? null : await fetch(`${base}/cues/${level}`).catch(() => false);
  if (reply === false || (reply && !reply.ok)) {
    detail = programme.detail;
    playback.setCues(programme.cues);
    return false;
  }
  const cues = reply ? await reply.json() : programme.cues;
  if (detail === level) playback.setCues(cues);
  return true;
}

async function stepDetail(step) {
  const level = LEVELS[LEVELS.indexOf(detail) + step];
  if (playback.mode === "described") return tell("The described sound has one level of detail.");
  if (!level) return tell(`Detail is already ${detail}.`);
  if (!(await setDetail(level))) return tell(`That level is not available. Detail is ${detail}.`);
  prefer({ detail: level });
  tell(`Detail: ${level}.`);
}

function show(text) {
  byId("saying").textContent = text;
  byId("saying").dataset.said = "";
}

function tell(text) {
  show(text);
  announce(text, byId("reader"));
}

function goToSlide(slide, otherwise) {
  if (!slide) return playback.answer(programme.answers[otherwise]);
  const cue = playback.cues.find((one) => one.source_id === slide.id);
  // The described sound will announce the slide by itself.
  const announces = playback.mode === "described" && playback.playing && cue?.start >= slide.start;
  if (announces) return playback.seek(slide.start);
  playback.answer([...slide.place, ...(cue?.says ?? slide.short)], cue, slide.start);
}

// A cue may come just before its slide, which is then the one that the listener means.
function slideTime() {
  const announced = programme.slides.find((slide) => slide.id === playback.lastCue?.source_id);
  return Math.max(playback.time, announced?.start ?? 0);
}

const moveBy = (seconds) => playback.seek(Math.min(playback.time + seconds, programme.duration));
const commands = {
  play: () => (playback.playing ? playback.pause() : playback.play()),
  back: () => moveBy(-10),
  forward: () => moveBy(10),
  screen: () => playback.answer(questions.screen(playback.time)),
  who: () => playback.answer(questions.who(playback.time)),
  read: () => playback.answer(questions.read(slideTime())),
  previous: () => goToSlide(questions.previous(slideTime()), "first"),
  next: () => goToSlide(questions.next(slideTime()), "last"),
  less: () => stepDetail(-1),
  more: () => stepDetail(1),
  skip: () => playback.skip(),
  captions: () => prefer({ captions: !preferences.captions }),
  full: () => (document.fullscreenElement ? document.exitFullscreen() : player.requestFullscreen()),
};

// Only what has changed is written, since a screen reader may repeat whatever is touched.
function refresh() {
  const time = playback.time;
  const line = programme.captions.findLast((one) => one.start <= time && time < one.end + 0.3);
  const now = {
    label: playback.playing ? "Pause" : playback.waiting ? "Resume" : "Play",
    second: Math.floor(time),
    caption: line ? (line.speaker ? `${line.speaker}: ` : "") + line.text : "",
    link: links.findLast((link) => link.dataset.seek <= time + NEAR),
    mixed: playback.mode === "described" && playback.mixedCue,
    slide: programme.slides.findLast((slide) => slide.start <= time),
  };
  if (now.label !== shown.label) {
    byId("play").querySelector("span").textContent = now.label;
    byId("play").toggleAttribute("data-playing", playback.playing);
    if (navigator.mediaSession) navigator.mediaSession.playbackState = playback.playing ? "playing" : "paused";
  }
  if (now.second !== shown.second) {
    byId("clock").textContent = clock(time);
    if (document.activeElement !== byId("position") || !playback.playing) placeSlider(time);
    if (shown.second !== undefined) kept.set(programme.key, time < programme.duration - 1 ? time : 0);
  }
  for (const link of playback.playing && now.second === shown.second ? [] : every("[data-now]")) {
    link.search = `time=${time.toFixed(2)}`;
  }
  if (now.caption !== shown.caption) byId("caption").textContent = now.caption;
  if (now.link !== shown.link) follow(shown.link, now.link);
  if (now.mixed && now.mixed !== shown.mixed) show(now.mixed.says[0].text);
  if (playback.mode === "described" && now.slide !== shown.slide) media.currentTime = time;
  shown = now;
}

function placeSlider(time) {
  byId("position").value = time;
  byId("position").setAttribute("aria-valuetext", `${clock(time)} of ${clock(programme.duration)}`);
}

function follow(before, link) {
  const pane = byId("passages");
  before?.removeAttribute("aria-current");
  link?.setAttribute("aria-current", "true");
  if (link && before && !pane.matches(":hover, :focus-within")) {
    pane.scrollTop = link.offsetTop - pane.clientHeight / 4;
  }
}

function connectLockScreen() {
  navigator.mediaSession.metadata = new MediaMetadata({ title: programme.title, artist: "Sightsay" });
  const actions = {
    play: () => playback.play(),
    pause: () => playback.pause(),
    seekbackward: commands.back,
    seekforward: commands.forward,
    previoustrack: () => commands.previous(),
    nexttrack: () => commands.next(),
  };
  for (const [action, handler] of Object.entries(actions)) {
    navigator.mediaSession.setActionHandler(action, handler);
  }
}

media.controls = false;
for (const track of media.textTracks) track.mode = "disabled";
if (byId("full")) byId("full").hidden = !document.fullscreenEnabled;
for (const button of every("[data-key]")) {
  button.addEventListener("click", () => {
    voice.unlock();
    commands[button.id]();
  });
}
media.addEventListener("click", () => byId("play").click());
bindKeys(() => preferences.letters);
document.addEventListener("renewed", (event) => {
  if (event.target.id === "copy") playback.recover();
});
for (const link of links) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    voice.unlock();
    playback.seek(Number(link.dataset.seek));
    playback.play();
  });
}
// The slider rests while it has the focus, so an arrow key moves from where the recording is.
byId("position").addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -5, ArrowDown: -5, ArrowRight: 5, ArrowUp: 5 }[event.key];
  if (!step) return;
  event.preventDefault();
  moveBy(step);
  placeSlider(playback.time);
});
byId("position").addEventListener("input", (event) => {
  playback.seek(Number(event.target.value));
  placeSlider(Number(event.target.value));
});
byId("position").addEventListener("pointerup", (event) => event.target.blur());
settings.addEventListener("change", ({ target }) => {
  prefer({ [target.name]: target.type === "checkbox" ? target.checked : target.value });
});
playback.addEventListener("change", refresh);
playback.addEventListener("words", ({ detail: { text, toReader } }) => (toReader ? tell : show)(text));
playback.addEventListener("trouble", () => {
  tell("The recording cannot be played just now. Try again, or load the page again.");
});
if (navigator.mediaSession) connectLockScreen();

prefer({});
settings.elements.mode.value = playback.mode;
for (const name of ["speed", "rate", "size", "volume"]) settings.elements[name].value = preferences[name];
settings.elements.letters.checked = preferences.letters;
const asked = new URLSearchParams(location.search).get("t");
playback.seek(Math.min(Number(asked ?? kept.get(programme.key)) || 0, programme.duration));
if (byId("more") && LEVELS.includes(preferences.detail)) setDetail(preferences.detail);
