const alphabet = new Intl.Collator(undefined, { numeric: true });

function figureOf(cell) {
  return parseFloat(cell.dataset.order ?? cell.textContent.replace("−", "-").replace(/[<>,▲▼?]/g, ""));
}

function sortBy(header) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = header.closest("table").tBodies[0];
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[header.cellIndex]);
    if (!header.classList.contains("n")) return sign * alphabet.compare(a.textContent, b.textContent);
    const [x, y] = [a, b].map(figureOf);
    // Cells with no figure stay last, whichever way the column runs.
    return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
  });
  body.append(...rows);
}

function unfold(anchor) {
  const target = document.getElementById(anchor.slice(1));
  if (target?.tagName === "DETAILS") target.open = true;
}

document.addEventListener("click", (event) => {
  const header = event.target.closest("th");
  if (header) sortBy(header);
  unfold(event.target.closest("a")?.hash ?? "");
});
unfold(location.hash);

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
