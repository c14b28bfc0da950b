// The lesson on colours: each sample's sound, and the practice.
"use strict";

const colours = askApi(`${byId("lesson").dataset.api}/colours`);
const practice = { colour: null, answered: false, right: 0, asked: 0 };
colours.catch((error) => say(error.message));

for (const button of every("[data-colour]")) {
  button.addEventListener("click", async () => playColour((await colours)[button.dataset.colour]));
}

byId("new").addEventListener("click", async () => {
  const all = await colours;
  const plain = every("[data-colour]", byId("lesson")).map((button) => all[button.dataset.colour]);
  const choices = (byId("shades").checked ? all : plain).filter((colour) => colour !== practice.colour);
  Object.assign(practice, { colour: choices[Math.floor(Math.random() * choices.length)], answered: false });
  hush();
  byId("said").textContent = "Which hue is it?";
  playColour(practice.colour);
});

byId("again").addEventListener("click", () => (practice.colour ? playColour(practice.colour) : byId("new").click()));

for (const button of every("[data-hue]")) {
  button.addEventListener("click", () => {
    const { colour } = practice;
    if (!colour) return say("Play a new colour first.");
    const right = button.dataset.hue === colour.hue;
    if (!practice.answered) Object.assign(practice, { answered: true, asked: practice.asked + 1, right: practice.right + right });
    const lesson = `It was ${colour.name}. The ${colour.instrument.name} is ${colour.hue}.`;
    say(`${right ? "Right." : "No."} ${lesson} ${practice.right} of ${practice.asked} so far.`);
  });
}
