// Formulas change the page's height after the browser has gone to an anchor, so go there again.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  const target = document.querySelector(":target");
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") target?.scrollIntoView({ behavior: "instant" });
});
