import { call, panel, recordUrl } from "./api.js";
import { decidable, perform, performAndReload } from "./actions.js";
import { element, withCode } from "./elements.js";

const empty = document.getElementById("inbox-empty");
const suggestions = document.getElementById("suggestions");

async function decideGuess(form, button) {
  const path = `/api/inbox/${encodeURIComponent(form.dataset.id)}`;
  const undoCalls = [[`${path}/restore`]];
  if (button?.value === "drop") {
    await call("DELETE", path);
    return { said: ["Dropped."], undoCalls };
  }
  const saved = await call("POST", `${path}/accept`, Object.fromEntries(new FormData(form)));
  const link = element("a", { href: recordUrl(saved.id) }, "a record");
  return { said: ["Accepted as ", link, [".", ...saved.warnings].join(" ")], undoCalls };
}

// Undo names this very decision, since the record may be settled otherwise before it is pressed.
async function settle(form) {
  const saved = await perform(form);
  const restoring = (id, decision) => [`/api${recordUrl(id)}/restore`, decision];
  const undoCalls =
    saved.action === "retired"
      ? [restoring(saved.id, { undo: "retire", why: saved.retired_because })]
      : new FormData(form).getAll("others").map((id) => restoring(id, { undo: "merge", into: saved.id }));
  return { said: [form.dataset.done], undoCalls };
}

for (const form of document.querySelectorAll(".guess")) {
  decidable(
    form,
    (button) => decideGuess(form, button),
    () => (empty.hidden = Boolean(document.querySelector(".guess:not(.decided)"))),
  );
}
document.querySelectorAll(".bring-back").forEach(performAndReload);

try {
  suggestions.replaceChildren(...(await panel("suggestions")).children);
  for (const form of suggestions.querySelectorAll("form")) decidable(form, () => settle(form));
} catch (error) {
  suggestions.replaceChildren(element("p", { class: "notice bad" }, ...withCode(error.message)));
}
suggestions.removeAttribute("aria-busy");
