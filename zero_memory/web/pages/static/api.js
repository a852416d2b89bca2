// Calls the JSON API.

const PAUSE_MS = 80;

export async function call(method, path, body, signal) {
  const json = body && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, { method, signal, ...json }).catch(() => {
    throw new Error("The server does not answer. Start `zero serve`, then try again.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const message = answer?.error?.message ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(message), { code: answer?.error?.code });
}

// Returns a function to call on each keystroke. Only the newest question's answer is shown,
// and its promise says whether it was.
export function newestOnly(ask, show, showError) {
  let newest;
  return async () => {
    newest?.abort();
    const { signal } = (newest = new AbortController());
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    if (signal.aborted) return false;
    try {
      const answer = await ask(signal);
      if (!signal.aborted) show(answer);
    } catch (error) {
      if (!signal.aborted) showError(error);
    }
    return !signal.aborted;
  };
}

export function recordUrl({ id, team_repository: repository }) {
  const query = repository ? `?${new URLSearchParams({ repository })}` : "";
  return `/records/${encodeURIComponent(id)}${query}`;
}
