// Speech, tones and keys for the pages on which one picture is explored or searched.
"use strict";

const soundPreferences = { speech: "voice", rate: "1.2", letters: true, ...storage("localStorage").get("sound") };
let audioContext = null;

// Only a voice that runs on the device, since any other would send the words away.
const localVoice = () => {
  const voices = (window.speechSynthesis?.getVoices() ?? []).filter((v) => v.localService && /^en/.test(v.lang));
  return voices.find((voice) => voice.default) ?? voices[0];
};

function hush() {
  window.speechSynthesis?.cancel();
}

// Shown in #said, and spoken by the browser's voice or else through the screen reader.
function say(text, { volume = 1 } = {}) {
  if (byId("said")) byId("said").textContent = text;
  hush();
  const voice = soundPreferences.speech === "voice" && navigator.userActivation?.hasBeenActive && localVoice();
  if (!voice) return tellReader(text);
  const words = new SpeechSynthesisUtterance(text);
  Object.assign(words, { voice, volume, lang: voice.lang, rate: Number(soundPreferences.rate) });
  words.onerror = ({ error }) => ["interrupted", "canceled"].includes(error) || tellReader(text);
  speechSynthesis.speak(words);
}

// At once, unlike announce(). A trailing space makes the same words count as new.
function tellReader(text) {
  const region = byId("spoken") ?? byId("announcer");
  region.textContent = region.textContent === text ? `${text}\u00a0` : text;
}

// Browsers let sound start only after a touch or a key.
function wakeSound() {
  audioContext ??= new AudioContext({ latencyHint: "interactive" });
  if (audioContext.state !== "running") audioContext.resume();
  return audioContext;
}

// `partials` are the strengths of the harmonics. A `struck` note dies away; another is held.
// `glide` is the frequency at its end. Returns a function that stops it.
function tone({ hertz, pan = 0, seconds = 0.1, volume = 1, delay = 0, partials = [1], attack = 0.005, struck = false, glide, vibrate }) {
  if (vibrate && navigator.userActivation?.hasBeenActive !== false) navigator.vibrate?.(vibrate);
  const context = wakeSound();
  // Notes that were queued before the first touch would all sound together at it.
  if (context.state !== "running" && navigator.userActivation?.hasBeenActive === false) return () => {};
  const [start, end] = [context.currentTime + delay, context.currentTime + delay + seconds];
  const periodicWave = new PeriodicWave(context, { imag: [0, ...partials] });
  const source = new OscillatorNode(context, { periodicWave, frequency: hertz });
  const [envelope, mute] = [new GainNode(context, { gain: 0 }), new GainNode(context)];
  const peak = Math.max(0.3 * volume, 0.001);
  if (glide) source.frequency.setValueAtTime(hertz, start).exponentialRampToValueAtTime(glide, end);
  envelope.gain.setValueAtTime(0, start).linearRampToValueAtTime(peak, start + attack);
  if (!struck) envelope.gain.setValueAtTime(peak, Math.max(end - 0.04, start + attack));
  envelope.gain.exponentialRampToValueAtTime(0.001, end);
  const panner = new StereoPannerNode(context, { pan: Math.max(-1, Math.min(pan, 1)) });
  source.connect(envelope).connect(mute).connect(panner).connect(context.destination);
  source.start(start);
  source.stop(end);
  return () => mute.gain.setTargetAtTime(0, context.currentTime, 0.01);
}

bindKeys(() => soundPreferences.letters);

// An iPhone speaks later only if it was first made to during a touch.
document.addEventListener("pointerup", () => {
  wakeSound();
  if (localVoice()) speechSynthesis.speak(new SpeechSynthesisUtterance(""));
}, { once: true, capture: true });

for (const field of every("[data-sound]")) {
  const property = field.type === "checkbox" ? "checked" : "value";
  field[property] = soundPreferences[field.name] ??= field[property];
  field.addEventListener("change", () => {
    soundPreferences[field.name] = field[property];
    storage("localStorage").set("sound", soundPreferences);
  });
}
// The list of voices is filled only once it has been asked for.
localVoice();
