// A form of ticked rows: the box in the table's head stands for all of them.

const boxesIn = (form) => [...form.querySelectorAll("tbody [type=checkbox]")];

function summarise(form) {
  const boxes = boxesIn(form);
  const count = boxes.filter((box) => box.checked).length;
  const all = form.querySelector("[data-select-all]");
  if (!all) return;
  all.checked = count > 0 && count === boxes.length;
  all.indeterminate = count > 0 && count < boxes.length;
  const counter = form.querySelector("[data-selected]");
  if (counter) counter.textContent = count;
}

document.addEventListener("change", ({ target }) => {
  const form = target.closest("[data-selecting]");
  if (!form) return;
  if (target.matches("[data-select-all]")) for (const box of boxesIn(form)) if (!box.closest("[hidden]")) box.checked = target.checked;
  summarise(form);
});

// Back restores the ticks.
addEventListener("pageshow", () => document.querySelectorAll("[data-selecting]").forEach(summarise));
