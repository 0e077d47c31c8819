// The script's half of the session. Sessions.java explains both halves.
const KEY = "weft-key";
const LINK = "sign-in";
const SIGNED_OUT = "weft-signed-out";

/** Longer than the server waits for its own answers, so that its reason comes first. */
export const TIMEOUT_MS = 40_000;

/** The server has answered, and the message is its reason. */
export class Refusal extends Error {
  static async of(response) {
    const text = await response.text();
    const page = new DOMParser().parseFromString(text, "text/html");
    const reason = response.headers.has("Weft-Page") ? page.getElementById("reason")?.textContent : text;
    return new Refusal(reason?.trim() || `The answer had status ${response.status}.`);
  }
}

export class LeaderMoved extends Refusal {
  constructor(origin) {
    super(`The lead has moved to ${new URL(origin).host}.`);
    this.origin = origin;
  }
}

let link = null;
let signingIn = null;
let handOver = null;
let ticketShown = false;

/** Why the last sign-in link or ticket was refused, until that has been shown. */
export let linkRefusal = "";

/** The other ResourceManagers' addresses, as last heard. */
export let standbys = [];

/** Takes a sign-in link's voucher out of the address bar. Returns all that the fragment held. */
export function takeLink() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  if (fragment.has(LINK)) {
    link = fragment.get(LINK);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return fragment;
}

/** Spends that voucher, if there is one. If this throws, it is kept for the next try. */
export async function signIn() {
  if (link !== null) await (signingIn ??= spendLink().finally(() => (signingIn = null)));
}

export function forgetLinkRefusal() {
  linkRefusal = "";
}

async function spendLink() {
  const response = await call("/session" + location.search, { method: "POST", headers: { "Weft-Link": link } });
  if (isTemporary(response)) throw await Refusal.of(response);
  const text = await response.text();
  link = null;
  history.replaceState(null, "", location.href.replace(/[?&]silent=[^&]*$/, ""));
  settle(response, text);
}

/** Unasked, a ticket is shown once for each session, and not to undo a sign-out. */
export function mayShowTicket() {
  return !ticketShown && localStorage.getItem(SIGNED_OUT) === null;
}

export function noteSignedIn() {
  ticketShown = false;
}

/** The browser answers the server's challenge by itself, if it has a Kerberos ticket. */
export async function showTicket() {
  const response = await call("/session/kerberos", { method: "POST" });
  if (isTemporary(response)) throw await Refusal.of(response);
  ticketShown = true;
  settle(response, await response.text());
}

function settle(response, text) {
  linkRefusal = response.ok ? "" : text.trim();
  if (!response.ok) return;
  localStorage.setItem(KEY, text);
  localStorage.removeItem(SIGNED_OUT);
}

/** The key is kept unless the session has ended, since signing out again takes it. */
export async function signOut() {
  const response = await call("/session/end", { method: "POST" });
  if (!response.ok && response.status !== 401) throw await Refusal.of(response);
  localStorage.setItem(SIGNED_OUT, "");
  localStorage.removeItem(KEY);
  handOver = null;
}

export function hasKey() {
  return localStorage.getItem(KEY) !== null;
}

/** Whether the same request may succeed in a moment. */
export function isTemporary(response) {
  return response.status === 429 || response.status >= 500;
}

/** A fetch with the key. Unless a signal is given, it gives up after the time-out. */
export async function call(url, { method, headers = {}, signal = AbortSignal.timeout(TIMEOUT_MS) } = {}) {
  const key = hasKey() ? { "Weft-Key": localStorage.getItem(KEY) } : {};
  const response = await fetch(url, { method, headers: { ...headers, ...key }, signal });
  if (response.headers.has("Weft-Leader")) throw new LeaderMoved(response.headers.get("Weft-Leader"));
  if (response.headers.has("Weft-Hand-Over")) {
    handOver = response.headers.get("Weft-Hand-Over");
    standbys = response.headers.get("Weft-Standbys").split(" ").filter(Boolean);
  }
  return response;
}

/** This page at a standby, which is told not to send it back here. */
export function refugeAt(origin, news) {
  const query = location.search ? location.search + "&" : "?";
  return addressAt(origin, news, query + "silent=" + encodeURIComponent(location.origin));
}

/** This page at another ResourceManager, with what it takes to be signed in there, and any news for it. */
export function addressAt(origin, news, query = location.search) {
  const voucher = link ?? handOver;
  const fragment = voucher ? "#" + new URLSearchParams({ [LINK]: voucher, ...news }) : "";
  return origin + location.pathname + query + fragment;
}
