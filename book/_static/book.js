// Equations and output that are wider than a phone scroll sideways; let the keyboard reach them.
window.addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  for (const block of document.querySelectorAll("div.math, pre, .pst-scrollable-table-container")) {
    if (block.scrollWidth > block.clientWidth) block.tabIndex = 0;
  }
});

// Search fetches each page to quote from it, which browsers forbid when there is no server.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;
