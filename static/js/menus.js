// Menus are <details>. Their panel is fixed, so that a scrolling table can't clip it.
import { on } from "./events.js";

const GAP = 4;
const openMenu = () => document.querySelector(".menu[open]");

const place = (menu) => placeBeside(menu.querySelector("summary"), menu.querySelector(".menu-items"));

export function placeBeside(opener, panel) {
  const anchor = opener.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = panel;
  const left = anchor.left < innerWidth / 2 ? anchor.left : anchor.right - width;
  const fitsBelow = anchor.bottom + GAP + height < innerHeight;
  panel.style.left = `${Math.max(GAP, Math.min(left, innerWidth - width - GAP))}px`;
  panel.style.top = `${Math.max(GAP, fitsBelow ? anchor.bottom + GAP : anchor.top - GAP - height)}px`;
}

function close(menu) {
  if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
  menu.open = false;
}

on("click", ".menu > summary", ({ parentElement: menu }, event) => {
  event.preventDefault();
  menu.open = !menu.open;
  if (menu.open) place(menu);
});

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.querySelector("summary").contains(target)) close(menu);
  }
});

document.addEventListener("scroll", () => openMenu() && place(openMenu()), { capture: true });

on("keydown", ".menu[open]", (menu, event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step && event.key !== "Escape") return;
  event.preventDefault();
  if (!step) return close(menu);
  const items = [...menu.querySelectorAll(".menu-items :is(a, button)")];
  const current = items.indexOf(document.activeElement);
  items.at(current < 0 && step < 0 ? -1 : (current + step) % items.length).focus();
});
