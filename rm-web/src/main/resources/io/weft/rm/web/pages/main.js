// Links and forms are plain HTML. This sends each with the session's key, which a browser cannot.
import * as actions from "./actions.js";
import { commands } from "./keys.js";
import * as notices from "./notices.js";
import * as session from "./session.js";
import { load, resume, visit } from "./view.js";

const TYPING_PAUSE_MS = 150;

commands.showTicket = actions.showTicket;
commands.signOut = actions.signOut;
commands.dismiss = notices.hideFailure;

document.addEventListener("click", (event) => {
  commands[event.target.closest("[data-command]")?.dataset.command]?.();
  const link = event.target.closest("#page a[href]:not([data-leaves], [href^='#'])");
  if (link?.hasAttribute("download")) {
    event.preventDefault();
    actions.save(link);
  } else if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    visit(link.getAttribute("href"), { from: link });
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method === "dialog") return;
  event.preventDefault();
  if (form.method === "post") actions.post(form.action, event.submitter.textContent, form.dataset.confirm);
  else filter(form);
});

let typing;
document.addEventListener("input", (event) => {
  clearTimeout(typing);
  typing = setTimeout(() => filter(event.target.form), TYPING_PAUSE_MS);
});

document.addEventListener("visibilitychange", () => document.hidden || load());
// Another tab has signed in or out.
addEventListener("storage", () => load());
addEventListener("popstate", start);
start();

function start() {
  notices.showNews(session.takeLink());
  resume();
}

function filter(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value);
  if (form.isConnected) visit("?" + new URLSearchParams(filled), { replace: true });
}
