// A long <select> opens a list that can be searched, and a long list of checkboxes gets a filter.
// The select stays the form's control. With `data-search`, the server finds its options.
import { on } from "./events.js";
import { placeBeside } from "./menus.js";

const LONG = 8;
const SHOWN = 50;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const matches = (element, words) => fold(element.textContent).includes(fold(words.trim()));
const isLong = (select) => select.length > LONG && !select.disabled && !select.multiple;

function searchBox(label, search) {
  const box = make("input", { type: "search", ariaLabel: label, placeholder: "Search…", autocomplete: "off" });
  box.addEventListener("input", search);
  // The form around it must not take these for a change, or Enter for Save.
  for (const type of ["input", "change"]) box.addEventListener(type, (event) => event.stopPropagation());
  box.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  return box;
}

async function find(select, words) {
  const own = [...select.options].filter((each) => matches(each, words));
  if (!select.dataset.search || !words.trim()) return own;
  const answer = await fetch(select.dataset.search + encodeURIComponent(words));
  const found = await answer.json();
  const others = own.filter(({ value }) => value && !Object.hasOwn(found, value));
  return [...others, ...Object.entries(found).map(([value, text]) => new Option(text, value))];
}

/** Also for a value that only a search has offered. */
export function choose(select, value, text) {
  if (![...select.options].some((each) => each.value === value)) select.add(new Option(text, value));
  select.value = value;
}

function open(select, typed = "") {
  const list = make("div", { id: "picker-options", role: "listbox", ariaLabel: "Options" });
  const note = make("p", { className: "help", role: "status" });
  const box = searchBox("Search the options", () => (searching = search()));
  const panel = make("div", { className: "menu-items picker", popover: "auto" });
  let found = [];
  let active = 0;

  function activate(index) {
    active = (index + found.length) % found.length;
    [...list.children].forEach((row, at) => (row.ariaSelected = String(at === active)));
    box.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function pick(option) {
    if (!option) return;
    panel.hidePopover();
    select.focus();
    choose(select, option.value, option.text);
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
  }

  async function search() {
    const words = box.value;
    const all = await find(select, words).catch(() => null);
    if (words !== box.value) return;
    found = all?.slice(0, SHOWN) ?? [];
    list.replaceChildren(...found.map((option, at) =>
      make("div", { id: `picker-${at}`, role: "option", textContent: option.text, onclick: () => pick(option) })));
    note.textContent = !all ? "The search failed. Try again." : !all.length ? "Nothing matches." : all.length >= SHOWN ? "Type to find more." : "";
    placeBeside(select, panel);
    activate(Math.max(0, found.findIndex(({ value }) => value === select.value)));
  }

  Object.assign(box, { role: "combobox", ariaExpanded: "true", value: typed });
  box.setAttribute("aria-controls", list.id);
  box.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step || ["Escape", "Tab"].includes(event.key)) event.preventDefault();
    if (step) activate(active + step);
    if (event.key === "Enter") pick(await searching.then(() => found[active]));
    if (["Escape", "Tab"].includes(event.key)) {
      panel.hidePopover();
      select.focus();
    }
  });
  panel.addEventListener("toggle", ({ newState }) => newState === "closed" && panel.remove());
  panel.append(box, list, note);
  panel.style.minWidth = `${select.offsetWidth}px`;
  (select.closest("dialog, main") ?? document.body).append(panel);
  panel.showPopover();
  box.focus();
  let searching = search();
}

on("mousedown", "select", (select, event) => isLong(select) && event.preventDefault());
on("click", "select", (select, event) => isLong(select) && event.detail && open(select));

on("keydown", "select", (select, event) => {
  const letter = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
  if (!isLong(select) || !(letter || ["ArrowDown", "ArrowUp", "Enter"].includes(event.key))) return;
  event.preventDefault();
  open(select, letter ? event.key.trim() : "");
});

function addFilters() {
  for (const list of document.querySelectorAll(":is(.choices > div, [data-searchable]):not(.long)")) {
    if (list.querySelectorAll("[type=checkbox]").length <= LONG) continue;
    const name = list.dataset.searchable ?? list.parentNode.querySelector("legend").textContent;
    list.classList.add("long");
    list.before(searchBox(`Search in ${name}`, ({ target }) => {
      for (const row of (list.querySelector("tbody") ?? list).children) row.hidden = !matches(row, target.value);
      list.dispatchEvent(new Event("filtered", { bubbles: true }));
    }));
  }
}

document.addEventListener("htmx:afterSettle", addFilters);
addFilters();
