import { call } from "./api.js";
import { onSubmit } from "./forms.js";
import { similarCases } from "./similar.js";

const form = document.getElementById("new-work");
const problem = () => Object.fromEntries(new FormData(form));
const refresh = similarCases(problem);

form.addEventListener("input", refresh);
refresh();
onSubmit(form, async () => {
  const work = await call("POST", "/api/work", problem());
  form.reset();
  location.assign(`/work/${encodeURIComponent(work.id)}`);
});
