// Turns a finger, pen or mouse on an element into a touch, a slide, a double tap and a long press.
"use strict";

const LONG_PRESS = 700;
const DOUBLE_TAP = 400;
// Pixels that a still finger may wander, and that may lie between the taps of a double tap.
const WANDER = 10;
const BETWEEN_TAPS = 36;

// Each handler is given {x, y} in shares of the element. Times are the events' own, so that a
// busy phone mistakes no gesture.
function followGestures(element, { touch, slide, lift, doubleTap, longPress }) {
  let [press, lastTap, timer] = [null, null, 0];
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  const shares = ({ clientX, clientY }) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return { x: (clientX - left) / width, y: (clientY - top) / height };
  };

  element.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    element.setPointerCapture(event.pointerId);
    const again = lastTap && event.timeStamp - lastTap.timeStamp < DOUBLE_TAP && apart(event, lastTap) < BETWEEN_TAPS;
    press = { event, still: true, first: again && lastTap };
    lastTap = null;
    timer = setTimeout(() => {
      press.still = false;
      longPress();
    }, LONG_PRESS);
    // The second tap may land beside a small thing, so the first one chooses it.
    if (!again) touch(shares(event));
  });

  element.addEventListener("pointermove", (event) => {
    if (event.pointerId !== press?.event.pointerId) return;
    press.sliding ||= apart(event, press.event) > WANDER;
    if (!press.sliding) return;
    clearTimeout(timer);
    press.still = false;
    slide(shares(event));
  });

  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, (event) => {
      if (event.pointerId !== press?.event.pointerId) return;
      clearTimeout(timer);
      const { still, first } = press;
      press = null;
      lift();
      if (type === "pointercancel" || !still) return;
      if (first) doubleTap();
      else lastTap = event;
    });
  }
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}
