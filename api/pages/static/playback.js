// Plays the recording and its cues. Each description goes to the voice or to the screen reader.
//
// Events: "change" when the time or state has, "words" with {text, toReader}, "stopped"
// at one of its stops, and "trouble".
"use strict";

const NEAR = 0.04;
// A clip ends with this much silence, for which the recording need not be held.
const TAIL = 0.15;

// The described sound's timeline is longer by every pause.
function toDescribed(cues, time) {
  const cue = cues.find((one) => Math.abs(one.start - time) < NEAR);
  const before = cue ? cues.slice(0, cues.indexOf(cue)) : cues.filter((one) => one.end < time);
  return before.reduce((sum, one) => sum + one.pause, time);
}

function fromDescribed(cues, time) {
  for (const cue of cues) {
    if (time <= cue.end) break;
    time = Math.max(cue.end, time - cue.pause);
  }
  return time;
}

class Playback extends EventTarget {
  // Whether the listener wants it to play, whatever holds it just now.
  playing = false;
  // Stopped for the screen reader, until the listener resumes.
  waiting = false;
  mode = "voice";
  // The cue last given since the last seek.
  lastCue = null;
  #next = 0;
  // Times at which it pauses by itself, and the next of them.
  #stops = [];
  #stop = Infinity;
  #said = new Set();
  // {cue}, or {} for an answer.
  #speaking = null;
  #timer = null;
  // Whether the element was last told to play.
  #running = false;

  constructor(media, described, voice, cues) {
    super();
    Object.assign(this, { media, described, voice, cues, mixed: cues });
    for (const element of [media, described].filter(Boolean)) {
      for (const type of ["timeupdate", "ended", "play", "pause"]) {
        element.addEventListener(type, () => this.#tick());
      }
      element.addEventListener("error", () => {
        if (this.playing && element === this.element) this.#trouble();
      });
    }
    media.addEventListener("seeking", () => {
      const elsewhere = Math.abs(media.currentTime - this.sought) > 0.5;
      if (elsewhere && this.mode !== "described") this.seek(media.currentTime);
    });
    this.sought = 0;
  }

  get element() { return this.mode === "described" ? this.described : this.media; }

  get time() {
    if (!this.element.readyState) return this.sought;
    const time = this.element.currentTime;
    return this.mode === "described" ? fromDescribed(this.mixed, time) : time;
  }

  play() {
    const over = this.element.ended && !this.#speaking && !this.#due();
    if (over) this.seek(0);
    this.recover();
    [this.playing, this.waiting] = [true, false];
    this.voice.resume();
    this.#timer ??= setInterval(() => this.#tick(), 25);
    this.#tick();
  }

  pause() {
    this.playing = false;
    this.voice.pause();
    this.#timer = clearInterval(this.#timer);
    this.#tick();
  }

  seek(time) {
    this.#silence();
    this.#move(time);
    this.#tick();
  }

  #move(time) {
    this.#said.clear();
    this.lastCue = null;
    this.sought = this.media.currentTime = time = Math.max(0, time);
    if (this.mode === "described") this.described.currentTime = toDescribed(this.mixed, time);
    this.#aim(time);
    this.#stopAfter(time);
  }

  setStops(times) {
    this.#stops = times;
    this.#stopAfter(this.time);
  }

  #stopAfter(time) {
    this.#stop = this.#stops.find((stop) => stop > time + NEAR) ?? Infinity;
  }

  #halt() {
    const stop = this.#stop;
    this.#stopAfter(stop);
    this.pause();
    // A busy browser may have run on into what follows.
    if (this.mode !== "described") this.sought = this.media.currentTime = stop;
    this.dispatchEvent(new Event("stopped"));
  }

  recover() {
    if (!this.element.error) return;
    const time = this.time;
    this.element.load();
    this.#running = false;
    this.seek(time);
  }

  setMode(mode) {
    const [time, playing] = [this.#speaking?.cue?.start ?? this.time, this.playing];
    this.pause();
    [this.mode, this.waiting] = [mode, false];
    this.seek(time);
    if (playing) this.play();
  }

  // What has been spoken at one level of detail is not spoken again at another.
  setCues(cues) {
    const heard = this.cues.slice(0, this.#next).filter((cue) => cue.start > this.time - 30);
    const ahead = new Set(this.cues.slice(this.#next).map((cue) => cue.id));
    for (const cue of heard) this.#said.add(cue.id);
    this.cues = cues;
    this.#aim(Math.min(this.time, ...cues.filter((cue) => ahead.has(cue.id)).map((cue) => cue.start)));
  }

  // `cue` is one that the answer already says, and `time` is where to go first.
  // A cue that is interrupted is spoken again afterwards.
  answer(parts, cue, time) {
    const interrupted = this.cues.indexOf(this.#speaking?.cue);
    this.#silence();
    if (time !== undefined) this.#move(time);
    else if (interrupted >= 0) this.#next = interrupted;
    if (cue) this.#said.add(cue.id);
    const voiced = ["voice", "described"].includes(this.mode) && !this.voice.offline;
    if (voiced) this.#speak({}, parts);
    else this.#toReader(parts);
    this.#tick();
  }

  skip() {
    const cue = this.mode === "described" && this.mixedCue;
    if (cue && !this.#speaking) {
      const upToIt = this.mixed.slice(0, this.mixed.indexOf(cue) + 1);
      this.described.currentTime = upToIt.reduce((sum, one) => sum + one.pause, cue.end);
    }
    this.#silence();
    if (this.waiting) this.play();
    this.#tick();
  }

  // The cue that the described sound is in.
  get mixedCue() {
    let shift = 0;
    const time = this.described.currentTime;
    return this.mixed.find((cue) => {
      const start = cue.start + shift;
      shift += cue.pause;
      return time >= start && time < cue.end + shift;
    });
  }

  #aim(time) {
    const index = this.cues.findIndex((cue) => cue.start >= time - NEAR);
    this.#next = index < 0 ? this.cues.length : index;
  }

  #due() {
    while (this.#said.has(this.cues[this.#next]?.id)) this.#next++;
    const cue = ["voice", "reader"].includes(this.mode) && this.cues[this.#next];
    if (cue?.start > this.#stop) return null;
    return cue && (cue.start <= this.time + NEAR || this.media.ended) ? cue : null;
  }

  #tick() {
    if (this.#running === this.element.paused && !this.element.ended) return this.#fromOutside();
    const cue = this.playing && !this.#speaking && this.element.readyState > 1 && this.#due();
    if (cue && this.mode === "voice") {
      this.#next++;
      this.lastCue = cue;
      this.#speak({ cue }, cue.says);
    } else if (cue) {
      this.#toReader(this.#run());
    }
    if (this.mode === "described") this.lastCue = this.mixedCue ?? this.lastCue;
    if (this.mode === "voice") {
      this.voice.prepare(this.cues.slice(this.#next, this.#next + 2).flatMap((one) => one.says));
    }
    if (this.playing && this.time >= this.#stop && !this.#speaking && !this.#due()) return this.#halt();
    if (this.playing && this.element.ended && !this.#speaking) return this.pause();
    this.#drive(this.playing && !this.#holding() && !this.element.ended);
    this.dispatchEvent(new Event("change"));
  }

  #holding() {
    if (!this.#speaking) return false;
    const { cue } = this.#speaking;
    // Once held it stays so, or the recording would resume under the last word.
    this.#speaking.held ||= !cue || (this.time >= cue.end - NEAR && this.voice.remaining > TAIL);
    return this.#speaking.held || this.time >= this.#stop;
  }

  #drive(running) {
    if (running === this.#running) return;
    this.#running = running;
    if (!running) return this.element.pause();
    this.element.play().catch((error) => { if (error.name !== "AbortError") this.#trouble(); });
  }

  #trouble() {
    this.pause();
    this.dispatchEvent(new Event("trouble"));
  }

  // A call or the browser's own menu may start or stop the element. A phone may also stop it
  // to let the voice sound.
  #fromOutside() {
    this.#running = !this.element.paused;
    if (this.#running) this.play();
    else if (this.#speaking && !document.hidden) this.#speaking.held = true;
    else this.pause();
  }

  // Cues that follow one another without a break need only one Resume.
  #run() {
    const run = [this.cues[this.#next++]];
    while (this.cues[this.#next]?.start <= run.at(-1).end + NEAR) run.push(this.cues[this.#next++]);
    this.lastCue = run.at(-1);
    return run.filter((cue) => !this.#said.has(cue.id)).flatMap((cue) => cue.says);
  }

  #speak(speaking, parts) {
    this.#speaking = speaking;
    this.#show(parts, false);
    const finish = () => { this.#speaking = null; this.#tick(); };
    this.voice.say(parts, finish, () => {
      this.#speaking = null;
      this.#toReader([{ text: "The voice is not available." }, ...parts]);
    });
  }

  #toReader(parts) {
    this.waiting ||= this.playing;
    this.pause();
    this.#show(parts, true);
  }

  #show(parts, toReader) {
    const closed = (text) => (parts.length > 1 && !/[.!?:;。]["”’)]?$/.test(text) ? `${text}.` : text);
    const text = parts.map((part) => closed(part.text)).join(" ");
    this.dispatchEvent(new CustomEvent("words", { detail: { text, toReader } }));
  }

  #silence() {
    this.voice.stop();
    this.#speaking = null;
  }
}
