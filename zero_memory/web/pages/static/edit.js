// Edits a record. What was typed stays in the form until it is saved.

import { call, recordUrl } from "./api.js";
import { onSubmit, reloadAndAnnounce } from "./forms.js";

const [form, reading, start, conflict] = ["editor", "reading", "start-edit", "conflict"].map((id) =>
  document.getElementById(id),
);
const path = `/api${recordUrl(form.dataset)}`;
const overwrite = conflict.querySelector("button");
const values = () => Object.fromEntries(new FormData(form));
const tagsIn = (text) => text.split(",").map((tag) => tag.trim()).filter(Boolean);
let original = values();
let theirVersion;

// Only what was touched is sent, so that saving over a conflict keeps the other edit's other parts.
function changes() {
  const touched = Object.entries(values()).filter(([name, value]) => value !== original[name]);
  const edit = Object.fromEntries(touched);
  if ("tags" in edit) {
    edit.tags = tagsIn(edit.tags);
    edit.drop_tags = tagsIn(original.tags).filter((tag) => !edit.tags.includes(tag));
  }
  return edit;
}

const isDirty = () => Object.keys(changes()).length > 0;

function setEditing(editing) {
  form.hidden = !editing;
  reading.hidden = start.hidden = editing;
  (editing ? form.elements.content : start).focus();
}

async function showTheirs() {
  const theirs = await call("GET", path);
  theirVersion = theirs.version;
  const labels = [theirs.type, ...(theirs.tags ?? [])].join(", ");
  conflict.querySelector("pre").textContent = `${theirs.title}\n${labels}\n\n${theirs.content}`;
  conflict.hidden = false;
}

onSubmit(form, async (button) => {
  if (!isDirty()) return form.reset();
  const version = button === overwrite ? theirVersion : form.dataset.version;
  const saved = await call("PATCH", path, { ...changes(), version }).catch(async (error) => {
    if (error.code !== "conflict") throw error;
    await showTheirs();
    throw new Error("Not saved: the record has changed since you opened it. Your text is still here.");
  });
  original = values();
  reloadAndAnnounce(["Saved.", ...saved.warnings].join(" "));
});
form.addEventListener("reset", (event) => {
  if (isDirty() && !confirm("Discard your changes?")) return event.preventDefault();
  conflict.hidden = true;
  form.querySelector("[role=alert]").textContent = "";
  setEditing(false);
});
form.addEventListener("keydown", (event) => event.key === "Escape" && form.reset());
start.addEventListener("click", () => setEditing(true));
addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());
