// Sightsay's voice. What it says is a list of {text, clip}, and each clip is a sound file.
// A part that has a sound of its own, as a tag does, gives its `address` instead.
"use strict";

class Voice {
  #audio = Object.assign(new Audio(), { id: "voice" });
  #fetched = new Set();
  #parts = [];
  #job = null;

  constructor(base, offline) {
    [this.base, this.offline, this.rate, this.paused] = [base, offline, 1, false];
    document.body.append(this.#audio);
    this.#audio.addEventListener("ended", () => this.#next());
    this.#audio.addEventListener("error", () => this.#fail());
  }

  set volume(share) { this.#audio.volume = share; }

  // Seconds until it has finished, where that is known.
  get remaining() {
    const left = (this.#audio.duration - this.#audio.currentTime) / this.rate;
    return this.#parts.length || Number.isNaN(left) ? Infinity : left;
  }

  // Phones let an element sound by itself only once it has been started by a touch.
  unlock() {
    if (!this.#audio.src) this.#audio.load();
  }

  // The server makes a clip when it is first asked for, so ask ahead of time.
  prepare(parts) {
    for (const part of this.offline ? [] : parts) {
      const name = part.address ?? part.clip;
      if (!this.#fetched.has(name)) fetch(this.#address(part)).then((r) => r.blob()).catch(() => {});
      this.#fetched.add(name);
    }
  }

  say(parts, onDone, onFailure) {
    [this.#parts, this.#job, this.paused] = [[...parts], { onDone, onFailure }, false];
    this.#next();
  }

  pause() {
    this.paused = true;
    this.#audio.pause();
  }

  resume() {
    this.paused = false;
    if (this.#job) this.#play();
  }

  stop() {
    [this.#parts, this.#job] = [[], null];
    this.#audio.pause();
  }

  addressOf(clip) { return `${this.base}/voice/${clip}.wav`; }

  #address(part) { return part.address ?? this.addressOf(part.clip); }

  #next() {
    const part = this.#parts.shift();
    if (!part) {
      const job = this.#job;
      this.#job = null;
      return job?.onDone();
    }
    this.#audio.src = this.#address(part);
    this.#audio.defaultPlaybackRate = this.#audio.playbackRate = this.rate;
    if (!this.paused) this.#play();
    this.prepare(this.#parts.slice(0, 2));
  }

  #play() {
    this.#audio.play().catch((error) => { if (error.name === "NotAllowedError") this.#fail(); });
  }

  #fail() {
    const job = this.#job;
    this.stop();
    job?.onFailure();
  }
}
