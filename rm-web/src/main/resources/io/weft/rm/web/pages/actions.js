// Kill, Drain, Save, Sign in and Sign out. Each either happens or says that it has not.
import * as notices from "./notices.js";
import * as session from "./session.js";
import { load } from "./view.js";

/** `verb` is the label of the form's button. */
export async function post(url, verb, question) {
  if (question && !(await confirmed(question, verb))) return;
  await attempt(verb, async () => accepted(await session.call(url, { method: "POST" })));
}

export function showTicket() {
  return attempt("Sign in", session.showTicket);
}

export function signOut() {
  return attempt("Sign out", session.signOut);
}

/** A large file may take any time, so only silence ends it. */
export function save({ href, download }) {
  return attempt("Save", async () => {
    const silence = new AbortController();
    let timer;
    const restartTimer = () => {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), session.TIMEOUT_MS);
    };
    restartTimer();
    const response = await accepted(await session.call(href, { signal: silence.signal }));
    const watched = new TransformStream({
      transform(chunk, output) {
        restartTimer();
        output.enqueue(chunk);
      },
    });
    const file = URL.createObjectURL(await new Response(response.body.pipeThrough(watched), response).blob());
    Object.assign(document.createElement("a"), { href: file, download }).click();
    URL.revokeObjectURL(file);
  });
}

async function attempt(verb, work) {
  notices.hideFailure();
  const slow = setTimeout(() => notices.showFailure(`${verb} has not finished yet.`), notices.SLOW_MS);
  try {
    await work();
    notices.hideFailure();
  } catch (error) {
    notices.showFailure(
      error instanceof session.Refusal
        ? `${verb} failed. ${error.message}`
        : `${verb} got no answer from the ResourceManager, so it may not have worked.`,
    );
  } finally {
    clearTimeout(slow);
  }
  await load();
}

async function accepted(response) {
  if (!response.ok) throw await session.Refusal.of(response);
  return response;
}

function confirmed(question, verb) {
  const dialog = document.getElementById("confirm");
  document.getElementById("question").textContent = question;
  document.getElementById("proceed").textContent = verb;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}
