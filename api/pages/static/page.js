// What every page has. These are classic scripts, since browsers load no module from a folder.
"use strict";

const byId = (id) => document.getElementById(id);
const every = (selector, root = document) => [...root.querySelectorAll(selector)];
const csrfHeader = () => ({ "X-CSRF-Token": document.querySelector("meta[name=csrf]").content });
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// A region is emptied first, or a screen reader would not say the same words twice.
function announce(text, region = byId("announcer")) {
  clearTimeout(region.timer);
  region.textContent = "";
  region.timer = setTimeout(() => { region.textContent = text; }, 100);
}

// Storage throws where cookies are blocked, as they may be inside another site's page.
function storage(kind) {
  return {
    get(key) {
      try { return JSON.parse(window[kind].getItem(`sightsay.${key}`)); } catch { return null; }
    },
    set(key, value) {
      try { window[kind].setItem(`sightsay.${key}`, JSON.stringify(value)); } catch { /* Not kept. */ }
    },
  };
}

const typedInto = (root) =>
  every("textarea, input:not([type])", root).filter((field) => field.value !== field.defaultValue);

// A button's data-key works with Alt and Shift, which screen readers leave alone, or by itself
// while `letters()` is true. A later call takes the place of an earlier one.
function bindKeys(letters) {
  document.onkeydown = (event) => {
    const chord = event.altKey && event.shiftKey;
    const typing = event.target.matches("select, textarea, input:not([type=checkbox], [type=radio], [type=file], [type=range])");
    const alone = letters() && !event.altKey && !typing;
    if (event.ctrlKey || event.metaKey || event.repeat || !(chord || alone)) return;
    // With Alt, a Mac types a symbol, and some layouts have no Latin letters.
    const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace(/^Key/, "");
    const button = every("[data-key]").find((one) => one.dataset.key === letter && !one.closest("[hidden]"));
    if (!button) return;
    event.preventDefault();
    button.click();
  };
}

function enhance(root) {
  for (const element of every("[data-with-script]", root)) element.hidden = false;
  for (const element of every("[data-without-script]", root)) element.hidden = true;
}

// While anything is pending, parts whose data-state differs on the server are put in place.
async function watch() {
  for (let took = 0; document.querySelector("[data-pending]"); ) {
    await pause(1500 + Math.min(4 * took, 10_000));
    const start = performance.now();
    const reply = await fetch(location.href).catch(() => null);
    took = performance.now() - start;
    if (reply?.status === 404) return;
    if (!reply?.ok) continue;
    const latest = new DOMParser().parseFromString(await reply.text(), "text/html");
    const news = every("[data-state]").map((old) => renew(old, latest.getElementById(old.id)));
    if (news.some(Boolean)) announce(news.filter(Boolean).join(" "));
  }
}

function renew(old, fresh) {
  if (!fresh) old.removeAttribute("data-pending");
  if (!fresh || fresh.dataset.state === old.dataset.state || typedInto(old).length) return null;
  const focused = old.contains(document.activeElement) && document.activeElement;
  fresh.hidden &&= !("late" in fresh.dataset);
  enhance(fresh);
  old.replaceWith(fresh);
  if (focused) (byId(focused.id) ?? fresh.querySelector("a:not([hidden]), button") ?? byId("main")).focus();
  fresh.dispatchEvent(new Event("renewed", { bubbles: true }));
  return fresh.dataset.say !== old.dataset.say && fresh.dataset.say;
}

for (const button of every("[data-copy]")) {
  button.addEventListener("click", async () => {
    const field = byId(button.dataset.copy);
    try {
      await navigator.clipboard.writeText(field.value);
      announce("Copied.");
    } catch {
      field.focus();
      field.select();
      announce("It is selected. Copy it with your keyboard or menu.");
    }
  });
}

enhance(document);
watch();
