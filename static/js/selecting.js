// A form of ticked rows: the box in the table's head stands for all of them.

const boxesIn = (form) => [...form.querySelectorAll("tbody [type=checkbox]")];
const isShown = (box) => !box.closest("[hidden]");

function summarise(form) {
  const boxes = boxesIn(form);
  const count = boxes.filter((box) => box.checked).length;
  const all = form.querySelector("[data-select-all]");
  if (!all) return;
  all.checked = count > 0 && boxes.filter(isShown).every((box) => box.checked);
  all.indeterminate = count > 0 && !all.checked;
  const counter = form.querySelector("[data-selected]");
  if (counter) counter.textContent = count;
}

document.addEventListener("change", ({ target }) => {
  const form = target.closest("[data-selecting]");
  if (!form) return;
  if (target.matches("[data-select-all]")) for (const box of boxesIn(form)) if (isShown(box)) box.checked = target.checked;
  summarise(form);
});

document.addEventListener("filtered", ({ target }) => summarise(target.closest("[data-selecting]") ?? target));

// Back restores the ticks.
addEventListener("pageshow", () => document.querySelectorAll("[data-selecting]").forEach(summarise));
