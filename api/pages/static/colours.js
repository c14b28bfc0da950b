// Plays a colour of the server's palette. The mapping itself is the server's.
"use strict";

const COLOUR_SECONDS = 0.7;
let stopColour = () => {};

function playColour({ hertz, instrument }, pan = 0) {
  stopColour();
  stopColour = tone({ ...instrument, hertz, pan, seconds: instrument.struck ? 1.6 : COLOUR_SECONDS, volume: instrument.struck ? 0.9 : 0.55 });
}

// The answer of the API, or an Error with words for the user. A busy worker is waited for.
async function askApi(address, options) {
  for (;;) {
    const reply = await fetch(address, options).catch(() => null);
    if (!reply) throw new Error("The server cannot be reached.");
    if (reply.ok) return reply.status === 204 ? null : reply.json();
    if (reply.status !== 503 || options?.method === "POST") {
      const problem = await reply.json().catch(() => ({}));
      const cause = reply.status === 401 ? "You are signed out. Sign in again." : problem.detail;
      throw Object.assign(new Error(cause ?? "The server did not answer."), { status: reply.status });
    }
    await pause(2000);
  }
}
