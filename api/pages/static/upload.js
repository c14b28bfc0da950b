// Sends the form's files by tus, so that a large one shows progress and outlasts a lost connection.
"use strict";

const form = byId("upload");
const fields = form.elements;
const TRIES = 8;
let busy = false;

class Refusal extends Error {}

function send(method, address, headers, body, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, address);
    for (const [name, value] of Object.entries({ ...csrfHeader(), ...headers })) {
      request.setRequestHeader(name, value);
    }
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress?.(event.loaded);
    request.onerror = () => reject(new Error("The connection was lost."));
    request.onload = () => {
      if (request.status < 300) return resolve(request);
      const passing = [408, 409, 423, 502, 503, 504].includes(request.status);
      const cause = request.status === 401 ? "You are signed out. Sign in again." : request.response?.detail;
      reject(new (passing ? Error : Refusal)(cause ?? "The server did not answer."));
    };
    request.send(body);
  });
}

function metadata(file) {
  const options = {
    kind: fields.kind.value,
    stereo: fields.stereo.checked,
    detail: fields.detail.value,
    rate: Number(fields.rate.value),
    inline_only: fields.inline_only.checked,
    gender_words: fields.gender_words.checked,
  };
  const given = { filename: file.name, collection: fields.collection?.value ?? "", options: JSON.stringify(options) };
  const base64 = (text) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));
  return Object.entries(given).map(([name, value]) => `${name} ${base64(value)}`).join(",");
}

async function upload(file, onProgress) {
  const described = { "Upload-Length": file.size, "Upload-Metadata": metadata(file) };
  const address = (await send("POST", `${form.dataset.api}/uploads`, described)).getResponseHeader("Location");
  for (const kind of ["captions", "speakers"]) {
    for (const side of fields[kind].files) {
      await send("PUT", `${address}/${kind}?name=${encodeURIComponent(side.name)}`, {}, side);
    }
  }
  for (let failures = 0, reached = 0; ; ) {
    try {
      let reply = await send("HEAD", address);
      const offset = Number(reply.getResponseHeader("Upload-Offset"));
      if (offset > reached) [failures, reached] = [0, offset];
      if (offset < file.size) {
        const headers = { "Upload-Offset": offset, "Content-Type": "application/offset+octet-stream" };
        reply = await send("PATCH", address, headers, file.slice(offset), (sent) => onProgress(offset + sent));
      }
      return reply.getResponseHeader("Sightsay-Recording");
    } catch (error) {
      if (error instanceof Refusal || ++failures > TRIES) throw error;
      if (failures === 1) announce("The upload was interrupted. Trying again.");
      await pause(1000 * Math.min(2 ** failures, 20));
    }
  }
}

function progressOf(file) {
  let quarter = 0;
  byId("sending-label").textContent = `Uploading ${file.name}`;
  byId("sent").value = 0;
  announce(`Uploading ${file.name}.`);
  return (bytes) => {
    byId("sent").value = (100 * bytes) / file.size;
    const now = Math.floor((4 * bytes) / file.size);
    if (now > quarter) announce(now < 4 ? `${25 * now}% uploaded.` : "All sent. Checking the file.");
    quarter = now;
  };
}

async function uploadAll(files) {
  if (files.length > 1 && fields.captions.files.length) {
    return { refusals: ["A caption file belongs to one recording. Upload that recording by itself."] };
  }
  const ids = [], refusals = [];
  for (const file of files) {
    await upload(file, progressOf(file)).then(
      (id) => ids.push(id),
      (error) => refusals.push(`${file.name} was not uploaded. ${error.message}`),
    );
  }
  if (ids.length && refusals.length) refusals.push("The others are in your library.");
  return { ids, refusals };
}

fields.recording.multiple = true;
window.addEventListener("beforeunload", (event) => { if (busy) event.preventDefault(); });
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (busy) return;
  [busy, byId("sending").hidden, byId("refused").hidden] = [true, false, true];
  const { ids, refusals } = await uploadAll([...fields.recording.files]);
  [busy, byId("sending").hidden] = [false, true];
  if (refusals.length) {
    Object.assign(byId("refused"), { textContent: refusals.join(" "), hidden: false }).focus();
  } else {
    location.assign(`${ids.length > 1 ? "/" : `/recordings/${ids[0]}/status`}?done=uploaded#done`);
  }
});
