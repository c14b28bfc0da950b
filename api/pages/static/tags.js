// Typed notes, and voice tags from the microphone or a file.
"use strict";

// The service takes five minutes.
const LONGEST_TAG = 295_000;
const tagForm = byId("new-tag");
let [recorder, tagBusy] = [null, false];

// Clear of the moment's ends, so that it stays in it.
function pinTag() {
  const { start, end } = momentNow() ?? { start: 0, end: programme.duration };
  const margin = Math.min(1, (end - start) / 4);
  tagForm.elements.time.value = Math.min(Math.max(playback.time, start + margin), end - margin).toFixed(2);
}

// If it fails, the note and the sound stay in the form, so that nothing is lost.
async function saveTag() {
  const [known, spoken] = [new Set(replay.cues.map((cue) => cue.id)), tagForm.elements.sound.files.length];
  tagBusy = true;
  if (spoken) tell("Saving the voice tag.");
  try {
    await post(tagForm);
    tagForm.reset();
    delete tagForm.dataset.pinned;
    const tag = replay.cues.find((cue) => cue.tag && !known.has(cue.id));
    tell(`Tag saved: ${tag?.says.at(-1).text ?? ""}`);
  } catch (error) {
    if (spoken) tagForm.dataset.pinned = "";
    tell(`Not saved. ${error.message}${spoken ? " “Save the tag” tries again." : ""}`);
  } finally {
    tagBusy = false;
  }
}

function showRecording(on) {
  byId("record").querySelector("span").textContent = on ? "Stop and save" : "Record a tag";
  byId("record").classList.toggle("danger", on);
  tone({ hertz: on ? 880 : 440, seconds: 0.12, vibrate: 30 });
}

async function record() {
  if (recorder) return recorder.stop();
  if (tagBusy) return tell("The last tag is still being saved.");
  playback.pause();
  playback.seek(playback.time);
  if (!navigator.mediaDevices) return tell("The microphone needs an HTTPS address. Choose a sound file instead.");
  tagBusy = true;
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => null);
  tagBusy = false;
  if (!stream) return tell("The microphone cannot be used. Allow it in the browser, or choose a sound file.");
  const parts = [];
  const timer = setTimeout(() => recorder.stop(), LONGEST_TAG);
  pinTag();
  recorder = new MediaRecorder(stream);
  recorder.ondataavailable = ({ data }) => parts.push(data);
  recorder.onstop = () => {
    clearTimeout(timer);
    for (const track of stream.getTracks()) track.stop();
    const carrier = new DataTransfer();
    carrier.items.add(new File(parts, "Voice tag", { type: parts[0]?.type }));
    [tagForm.elements.sound.files, recorder] = [carrier.files, null];
    showRecording(false);
    // Words that were typed and not saved are a note of their own, not this tag's transcript.
    const typed = tagForm.elements.text.value;
    tagForm.elements.text.value = "";
    saveTag().then(() => { tagForm.elements.text.value ||= typed; });
  };
  recorder.start();
  showRecording(true);
  show("Recording. Choose “Stop and save” when you have finished.");
}

commands.record = record;
tagForm.elements.sound.addEventListener("change", () => { delete tagForm.dataset.pinned; });
tagForm.addEventListener("submit", (event) => {
  event.preventDefault();
  if (tagBusy || recorder) return;
  if (!("pinned" in tagForm.dataset)) pinTag();
  saveTag();
});
window.addEventListener("beforeunload", (event) => {
  if (recorder || tagBusy || "pinned" in tagForm.dataset) event.preventDefault();
});
