import { call, recordUrl } from "./api.js";
import { element } from "./elements.js";
import { announce, onSubmit } from "./forms.js";

const empty = document.getElementById("inbox-empty");

for (const form of document.querySelectorAll(".guess")) {
  const path = `/api/inbox/${encodeURIComponent(form.dataset.id)}`;
  onSubmit(form, async (button) => {
    if (button?.value === "drop") {
      announce(`Dropped: ${(await call("DELETE", path)).title}`);
    } else {
      const saved = await call("POST", `${path}/accept`, Object.fromEntries(new FormData(form)));
      announce("Accepted: ", element("a", { href: recordUrl(saved) }, saved.title));
    }
    const neighbours = [form.nextElementSibling, form.previousElementSibling];
    const next = neighbours.find((other) => other?.matches(".guess"));
    form.remove();
    empty.hidden = Boolean(next);
    (next ?? empty).focus();
  });
}
