// Forms that are one call of the API, and decisions that stay in place with their undo.

import { call } from "./api.js";
import { element } from "./elements.js";
import { onSubmit, reloadAndAnnounce } from "./forms.js";

export function perform(form) {
  const data = new FormData(form);
  const given = [...data].map(([name, value]) => [name, name === "others" ? data.getAll(name) : value]);
  const body = given.length ? Object.fromEntries(given.filter(([, value]) => value)) : null;
  return call(form.dataset.method, form.dataset.address, body);
}

export function performAndReload(form) {
  onSubmit(form, async () => {
    const { warnings = [] } = await perform(form);
    reloadAndAnnounce([form.dataset.done, ...warnings].join(" "));
  });
}

// `decide` returns what to say, and the requests that undo it. Nothing moves on the page, so no
// click can land on another form. `changed` is called after a decision and after its undo.
export function decidable(form, decide, changed = () => {}) {
  const verdict = form.querySelector(".verdict");
  const controls = [...form.elements];
  const undo = element("button", {}, "Undo");
  let undoCalls = null;
  onSubmit(form, async (button) => {
    if (undoCalls && button !== undo) return;
    let said = [];
    if (undoCalls) {
      for (; undoCalls.length; undoCalls.shift()) await call("POST", ...undoCalls[0]);
      undoCalls = null;
    } else {
      ({ said, undoCalls } = await decide(button));
    }
    verdict.replaceChildren(...(undoCalls ? [element("span", {}, ...said), undo] : []));
    form.classList.toggle("decided", Boolean(undoCalls));
    for (const control of controls) control.disabled = Boolean(undoCalls);
    form.focus({ preventScroll: true });
    changed();
  });
}
