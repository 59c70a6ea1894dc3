// Runs before the first paint, so that a chosen theme never flashes. The Django admin shares the key.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "auto";
