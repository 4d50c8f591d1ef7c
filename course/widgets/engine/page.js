// On a static page, each explorer carries its whole table.

function startAll() {
  for (const root of document.querySelectorAll(".explorer[data-table]")) {
    const text = atob(root.dataset.table);
    delete root.dataset.table;
    const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
    play(root).load("table", bytes);
  }
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", startAll);
else startAll();
