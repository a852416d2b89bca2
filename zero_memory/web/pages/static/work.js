import { call } from "./api.js";
import { onSubmit, reloadAndAnnounce } from "./forms.js";
import { similarCases } from "./similar.js";

const { id, title, description } = document.getElementById("work").dataset;
const form = document.getElementById("note");

document.getElementById("similar-status").textContent = "Looking…";
similarCases(() => ({ title, description }), id)();
if (form) {
  onSubmit(form, async () => {
    const note = { text: form.elements.text.value, ruled_out: form.elements.ruled_out.checked };
    await call("POST", `/api/work/${encodeURIComponent(id)}/notes`, note);
    form.reset();
    reloadAndAnnounce("Note added.");
  });
}
