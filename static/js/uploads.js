// Sends chosen files one at a time, each with its own progress. A worker then reads them.
const form = document.getElementById("upload");
let queue = Promise.resolve();
let unfinished = 0;

const nameOf = (file) => file.webkitRelativePath || file.name;

function send(file, onProgress) {
  const body = new FormData();
  body.append("files", file, nameOf(file));
  const xhr = new XMLHttpRequest();
  xhr.open("POST", form.action);
  xhr.setRequestHeader("HX-Request", "true");
  xhr.setRequestHeader("X-CSRFToken", form.elements.csrfmiddlewaretoken.value);
  xhr.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  xhr.send(body);
  return new Promise((resolve) => (xhr.onloadend = () => resolve(xhr)));
}

function causeOf(xhr) {
  if (xhr.getResponseHeader("HX-Redirect")) return "You were signed out. Reload the page.";
  if (xhr.status === 204) return "";
  if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) return xhr.responseText;
  return xhr.status ? `That didn't work (error ${xhr.status}). Try again.` : "The server didn't answer. Try again.";
}

function refuse(row, cause) {
  row.querySelector("progress").remove();
  Object.assign(row.querySelector(".badge"), { className: "badge danger dot", textContent: "Not added" });
  Object.assign(row.querySelector("[data-cause]"), { hidden: false, textContent: cause });
}

async function upload(file, row) {
  const limit = form.dataset.maxMegabytes;
  if (file.size > limit * 2 ** 20) return refuse(row, `It is over ${limit} MB. Split it.`);
  const badge = row.querySelector(".badge");
  Object.assign(badge, { className: "badge info dot live", textContent: "Uploading" });
  const xhr = await send(file, (share) => (row.querySelector("progress").value = share));
  const cause = causeOf(xhr);
  if (cause) return refuse(row, cause);
  row.remove();
  htmx.trigger(document.body, "documents-changed");
}

function enqueue(file) {
  const row = document.getElementById("upload-row").content.firstElementChild.cloneNode(true);
  row.querySelector("[data-name]").textContent = nameOf(file);
  document.getElementById("sending").append(row);
  unfinished++;
  queue = queue.then(() => upload(file, row)).finally(() => unfinished--);
}

form?.addEventListener("change", ({ target: input }) => {
  // A folder also holds files that nobody meant, such as .DS_Store.
  const isMeant = (file) => !file.webkitRelativePath.includes("/.");
  for (const file of [...input.files].filter(isMeant)) enqueue(file);
  input.value = "";
});

document.getElementById("choose-folder")?.addEventListener("click", () => form.elements.folder.click());

addEventListener("beforeunload", (event) => unfinished && event.preventDefault());
