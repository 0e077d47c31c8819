// Keeps the page a copy of what the server renders for the current address, or says that it is not.
import * as log from "./log.js";
import { morph } from "./morph.js";
import * as notices from "./notices.js";
import * as place from "./place.js";
import * as session from "./session.js";

const LOG_PACE_MS = 1000;
const PAGE_PACE_MS = 2000;
const SLOW_PAGE_PACE_MS = 30_000;
const HIDDEN_PACE_MS = 60_000;
const SILENT = "The ResourceManager does not answer.";

let loading = new AbortController();
let nextLoad;
let slowness = null;

/** The last rendering: its `path` and `query`, when it came (`at`), and whether it was `ok` or a refusal. */
let shown = null;

/** Runs once, when the current address has been shown, however many tries that takes. */
let onArrival = null;

/** Goes to an address of this site, without loading the frame again. */
export function visit(url, { replace = false, from = document.activeElement } = {}) {
  const samePage = new URL(url, location).pathname === location.pathname;
  if (!replace) place.remember(from);
  history[replace ? "replaceState" : "pushState"](null, "", url);
  onArrival = () => {
    if (!replace) scrollTo(0, 0);
    if (!samePage) document.getElementById("main").focus({ preventScroll: true });
  };
  return load();
}

/** Shows an address that the browser has gone to, as with Back, at the place where it was left. */
export function resume() {
  const left = history.state;
  // A search field keeps what was typed for as long as it has the focus.
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
  onArrival = location.hash ? null : () => place.restore(left);
  return load();
}

/** Shows the current address now, and again from time to time. */
export async function load() {
  clearTimeout(nextLoad);
  loading.abort();
  const { signal } = (loading = new AbortController());
  slowness ??= setTimeout(() => notices.showOutage(SILENT, shown?.at), notices.SLOW_MS);
  let pause;
  try {
    pause = await show(AbortSignal.any([signal, AbortSignal.timeout(session.TIMEOUT_MS)]));
    notices.hideOutage();
  } catch (error) {
    if (signal.aborted) return;
    notices.showOutage(error instanceof session.Refusal ? error.message : SILENT, shown?.at);
    pause = error instanceof session.LeaderMoved ? leaveFor(session.addressAt(error.origin, notices.news())) : pace();
  }
  clearTimeout(slowness);
  slowness = null;
  document.documentElement.classList.remove("loading");
  if (pause !== null && !signal.aborted) nextLoad = setTimeout(load, pause);
}

/** Returns how long to wait before the next time, or null if waiting can change nothing. */
async function show(signal) {
  await session.signIn();
  const response = await session.call(location.href, { signal });
  const isPage = response.headers.has("Weft-Page");
  const isRefresh = shown?.path === location.pathname && shown.query === location.search;
  if (session.isTemporary(response) && (!isPage || (isRefresh && shown.ok))) throw await session.Refusal.of(response);
  // Applications' pages come from this host too, and must only ever be shown in their sandbox.
  if (!isPage) {
    location.reload();
    return session.TIMEOUT_MS;
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  signal.throwIfAborted();
  if (response.ok) session.noteSignedIn();
  if (page.querySelector("[data-command=showTicket]") && session.mayShowTicket()) {
    await session.showTicket();
    return show(signal);
  }
  if (response.redirected) history.replaceState(null, "", response.url);
  explainSignIn(page);
  render(page);
  shown = { path: location.pathname, query: location.search, at: new Date(), ok: response.ok };
  onArrival?.();
  onArrival = null;

  const onward = document.querySelector("[data-leaves=now]");
  if (onward) return leaveFor(onward.href);
  return response.status === 401 ? null : pace();
}

function render(page) {
  page.querySelectorAll("time").forEach(localize);
  page.querySelectorAll("thead + tbody td").forEach(nameColumn);
  document.title = page.title;
  // Otherwise what was opened or scrolled on one page would be so on the next.
  if (shown?.path !== location.pathname) document.getElementById("main").replaceChildren();
  const root = document.getElementById("page");
  log.update(page, () => place.keep(root, () => morph(root, page.getElementById("page"))));
}

function explainSignIn(page) {
  const reason = page.querySelector("#sign-in #reason");
  const user = page.querySelector(".bar .user");
  if (reason && (session.linkRefusal || !session.hasKey())) {
    reason.textContent = session.linkRefusal;
  } else if (user && session.linkRefusal) {
    notices.showFailure(`${session.linkRefusal} You are still signed in as ${user.textContent}.`, { ofAction: false });
    session.forgetLinkRefusal();
  }
}

/** Returns how long to wait for the browser to get there. */
function leaveFor(url) {
  location.replace(url);
  return session.TIMEOUT_MS;
}

function pace() {
  if (document.hidden) return HIDDEN_PACE_MS;
  if (document.querySelector("[data-slow]")) return SLOW_PAGE_PACE_MS;
  return log.isShown() ? LOG_PACE_MS : PAGE_PACE_MS;
}

function localize(time) {
  const at = new Date(time.dateTime);
  if (Number.isNaN(at.getTime())) return;
  const isToday = at.toDateString() === new Date().toDateString();
  const day = isToday ? "" : at.toLocaleDateString([], { month: "short", day: "numeric" }) + ", ";
  time.textContent = day + at.toLocaleTimeString([], { hourCycle: "h23" });
  time.title = at.toString();
}

/** A narrow window has no room for a table's head, so each cell shows its own heading there. */
function nameColumn(cell) {
  const heading = cell.closest("table").tHead.rows[0].cells[cell.cellIndex]?.textContent;
  if (heading) cell.dataset.heading = heading;
}
