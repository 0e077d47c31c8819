// The keyboard's shortcuts. frame.jte lists them for users.
import { visit } from "./view.js";

const PLACES = { c: "/", a: "/cluster/apps", q: "/cluster/scheduler", n: "/cluster/nodes", u: "/cluster/usage" };

export const commands = {
  keys: () => document.getElementById("keys").showModal(),
  theme() {
    const root = document.documentElement;
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    localStorage.setItem("theme", root.dataset.theme);
  },
};

const ACTIONS = {
  "/": search,
  j: () => beside("[data-row]", document.activeElement, 1)?.focus(),
  k: () => beside("[data-row]", document.activeElement, -1)?.focus(),
  n: () => document.querySelector("[rel=next]")?.click(),
  p: () => document.querySelector("[rel=prev]")?.click(),
  "]": () => beside(".tabs a", currentTab(), 1)?.click(),
  "[": () => beside(".tabs a", currentTab(), -1)?.click(),
  t: commands.theme,
  "?": commands.keys,
};

let afterG = false;

document.addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLInputElement) {
    if (event.key === "Escape") event.target.blur();
    if (event.key === "ArrowDown") ACTIONS.j();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) {
    return;
  }
  const action = afterG ? PLACES[event.key] && (() => visit(PLACES[event.key])) : ACTIONS[event.key];
  afterG = event.key === "g";
  if (action) {
    event.preventDefault();
    action();
  }
});

async function search() {
  if (!document.getElementById("q")) await visit(PLACES.a);
  document.getElementById("q")?.focus();
}

function currentTab() {
  return document.querySelector(".tabs [aria-current=true]");
}

function beside(selector, current, step) {
  const all = [...document.querySelectorAll(selector)];
  return all[all.includes(current) ? all.indexOf(current) + step : 0];
}
