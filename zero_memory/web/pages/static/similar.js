// The Similar cases panel.

import { call, newestOnly, recordUrl } from "./api.js";
import { counted, element, facts, highlighted, snippet, withCode } from "./elements.js";

const list = document.getElementById("similar");
const status = document.getElementById("similar-status");
const invitation = status.textContent;

function sessionLine(session) {
  const ruledOut = session.ruled_out.map((text) => `Ruled out: ${text}`);
  const said = [session.summary, ...session.findings, ...ruledOut].filter(Boolean);
  const lines = said.length ? said : [counted(session.proof.length, "proof file")];
  return [`Session ${session.id}`, ...lines.slice(0, 4)];
}

function proofLink(hit, entry) {
  const href = `/api${recordUrl(hit)}/files/${encodeURIComponent(entry.file)}`;
  return element("a", { href }, String(entry.file).split("/").pop());
}

function card(hit) {
  const links = hit.proof.filter((entry) => entry.file).map((entry) => proofLink(hit, entry));
  const rows = [
    hit.root_cause
      ? ["Root cause", hit.root_cause]
      : ["Report", hit.snippet && element("span", {}, ...snippet(hit))],
    ["Fix", hit.fix_summary],
    ...hit.sessions.map(sessionLine),
    ["Proof", links.length > 0 && element("span", { class: "facts" }, ...links)],
  ];
  const terms = rows
    .filter(([, value]) => value)
    .flatMap(([name, ...values]) => [
      element("dt", {}, name),
      ...values.map((value) =>
        element("dd", {}, ...(value instanceof Node ? [value] : withCode(String(value)))),
      ),
    ]);
  const title = highlighted(hit.title, hit.title_highlights);
  return element(
    "li",
    { class: "card padded" },
    element("a", { class: "title", href: recordUrl(hit), "data-step": "" }, ...title),
    facts(hit, hit.kind),
    terms.length > 0 && element("dl", {}, ...terms),
  );
}

function fill(cases, summary) {
  list.replaceChildren(...cases.map(card));
  status.textContent = summary;
}

// Returns the function that fills the panel for what `problem` then gives.
export function similarCases(problem, ownId) {
  return newestOnly(
    (signal) => {
      const asked = problem();
      const isBlank = !(asked.title + asked.description).trim();
      return isBlank ? null : call("POST", "/api/similar", asked, signal);
    },
    (answer) => {
      if (!answer) return fill([], invitation);
      const cases = answer.results.filter((hit) => hit.id !== ownId);
      fill(cases, cases.length ? `${cases.length} found` : "No similar cases.");
    },
    (error) => fill([], error.message),
  );
}
