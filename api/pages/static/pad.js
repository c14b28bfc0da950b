// A moment's two layers as discs seen from above, for a finger or the arrow keys.
//
// The discs are buttons, so that a screen reader's own touch gestures find them too.
"use strict";

class Pad {
  #current = null;
  // The disc that was already the current one when a finger came down on it.
  #again = null;
  #slid = false;

  // `onReach(disc, how)` is told of each disc that is reached: by "touch", "key", "opened" or "closed".
  constructor(element, onReach) {
    Object.assign(this, { element, onReach, layer: element.firstElementChild });
    for (const disc of every("button", element)) {
      const { x, y, radius } = disc.dataset;
      const [left, top, width] = [x - radius, y - radius, 2 * radius].map((share) => `${100 * share}%`);
      Object.assign(disc.style, { left, top, width, height: width });
    }
    this.#rest(this.layer.firstElementChild);
    element.addEventListener("pointerdown", (event) => {
      this.#again = this.#under(event) === this.#current ? this.#current : null;
      this.#slide(event);
    });
    element.addEventListener("pointermove", (event) => { if (event.buttons) this.#slide(event); });
    element.addEventListener("click", (event) => {
      const disc = event.target.closest("button");
      // A key or a screen reader clicks with no pointer of ours.
      if (disc && (this.#again === disc || !event.detail || !this.#slid)) this.#open(disc);
      [this.#again, this.#slid] = [null, false];
    });
    element.addEventListener("keydown", (event) => this.#onKey(event));
    element.addEventListener("focusin", ({ target }) => {
      if (target !== this.#current && target.matches(":focus-visible")) this.#reach(target, "key");
    });
    element.addEventListener("focusout", ({ relatedTarget }) => {
      if (!element.contains(relatedTarget) && !this.#slid) this.#current = null;
    });
    byId("all-groups").addEventListener("click", () => this.#close());
  }

  // After the moment was ranked again: the same layer, and the same thing in it.
  resume(earlier) {
    const thing = earlier.element.querySelector("[tabindex='0']").dataset.thing;
    const within = earlier.layer.id === "groups" ? null : byId(`disc-${thing}`);
    const leader = byId(`disc-${thing}`)?.parentElement.firstElementChild.dataset.thing ?? thing;
    const disc = within ?? byId(`group-${leader}`);
    if (!disc) return null;
    this.#show(disc.parentElement);
    this.#rest(this.#current = disc);
    return disc;
  }

  #under({ clientX, clientY }) {
    const found = document.elementFromPoint(clientX, clientY);
    return found?.parentElement === this.layer ? found : null;
  }

  #slide(event) {
    const disc = this.#under(event);
    this.#slid = true;
    if (disc && disc !== this.#current) this.#reach(disc, "touch");
    if (disc !== this.#again) this.#again = null;
    this.#current = disc;
  }

  #rest(disc) {
    for (const one of every("button", this.element)) one.tabIndex = one === disc ? 0 : -1;
  }

  #reach(disc, how) {
    this.#rest(this.#current = disc);
    if (how !== "touch") disc.focus();
    this.onReach(disc, how);
  }

  #show(layer) {
    [layer.hidden, this.layer.hidden] = [false, layer !== this.layer];
    this.layer = layer;
    byId("all-groups").hidden = layer.id === "groups";
  }

  #open(disc) {
    if (!disc.dataset.opens) return this.#reach(disc, "touch");
    this.#show(byId(disc.dataset.opens));
    this.#reach(this.layer.firstElementChild, "opened");
  }

  #close() {
    const leader = every("[data-opens]", this.element).find((disc) => disc.dataset.opens === this.layer.id);
    if (!leader) return;
    this.#show(leader.parentElement);
    this.#reach(leader, "closed");
  }

  // In order along one axis, so that either pair of arrows reaches every disc.
  #onKey(event) {
    if (event.key === "Escape") return this.#close();
    const move = { ArrowLeft: ["x", -1], ArrowRight: ["x", 1], ArrowUp: ["y", -1], ArrowDown: ["y", 1] }[event.key];
    if (!move) return;
    event.preventDefault();
    const discs = [...this.layer.children].sort((a, b) => a.dataset[move[0]] - b.dataset[move[0]]);
    const next = discs[discs.indexOf(event.target) + move[1]];
    if (next) this.#reach(next, "key");
    else tone({ hertz: 140, seconds: 0.08 });
  }
}
