// A table that is too wide for the screen is stacked if it is prose. Otherwise it scrolls under the rows' names.

// The second column names the rows if the first only numbers or groups them.
function namingColumn(body) {
  const firsts = body.map((line) => wordsOf(line[0]));
  const firstNames = body.every((line) => isText(line[0])) && new Set(firsts).size === firsts.length;
  if (!firstNames && body.every((line) => line[1] && isText(line[1]))) return 1;
  return body.length > 1 || isText(body[0][0]) ? 0 : null;
}

function showCited(box) {
  const cited = box.querySelector("tr > .cited:not(.kept)");
  if (!cited) return;
  const margin = 24; // clear of the shadow at the edge
  const beyond = cited.getBoundingClientRect().right + margin - box.getBoundingClientRect().right;
  box.scrollLeft = Math.max(0, box.scrollLeft + beyond);
}

function showEdges(boxes) {
  const hidden = boxes.map((box) => [box.scrollLeft, box.scrollWidth - box.clientWidth - box.scrollLeft]);
  hidden.forEach(([left, right], i) => {
    boxes[i].classList.toggle("more-left", left > 1);
    boxes[i].classList.toggle("more-right", right > 1);
  });
}

// All are measured before any is changed, since each change makes the next measurement lay the page out again.
function fit(boxes) {
  const widths = boxes.map((box) => box.clientWidth);
  boxes.forEach((box, i) => {
    box.classList.remove("stacked", "scrolls");
    box.style.setProperty("--room", `${widths[i]}px`);
  });
  for (const box of boxes.filter((box) => box.scrollWidth > box.clientWidth)) {
    box.classList.add(box.matches(".prose") ? "stacked" : "scrolls");
  }
  const scrolling = boxes.filter((box) => box.matches(".scrolls"));
  const keptWidths = scrolling.map((box) => box.querySelector(".kept")?.offsetWidth ?? 0);
  scrolling.forEach(showCited);
  showEdges(scrolling);
  scrolling.forEach((box, i) => {
    box.tabIndex = 0;
    box.style.scrollPaddingLeft = `${keptWidths[i]}px`;
  });
  for (const box of boxes) if (!box.matches(".scrolls")) box.removeAttribute("tabindex");
}

// A change of height alone must not undo the reader's scrolling. A hidden table waits until it is shown.
const fittedAt = new WeakMap();
const resizing = new ResizeObserver((entries) => {
  const boxes = entries.map(({ target }) => target).filter((box) => fittedAt.get(box) !== box.clientWidth);
  for (const box of boxes) fittedAt.set(box, box.clientWidth);
  requestAnimationFrame(() => fit(boxes.filter((box) => box.clientWidth)));
});

function watch(table) {
  const box = table.closest(".table");
  const [head, ...body] = cellsOf(table);
  if (!body.length) return;
  const kept = namingColumn(body);
  for (const line of [head, ...body]) line[kept]?.classList.add("kept");
  if (box.matches(".findings, .responses") || head.every((cell) => cell.matches(".t, .words th"))) {
    box.classList.add("prose");
    const headings = head.map(wordsOf);
    for (const line of body) line.forEach((cell, i) => (cell.dataset.heading = headings[i] ?? ""));
  }
  box.setAttribute("role", "group");
  box.setAttribute("aria-label", titleOf(box));
  // The font decides how wide a table is.
  document.fonts.ready.then(() => resizing.observe(box));
  box.addEventListener("scroll", () => showEdges([box]));
  addEventListener("hashchange", () => box.matches(":target") && showCited(box));
}

// A table in the lender's Markdown comes without a box.
for (const table of document.querySelectorAll(".words table")) {
  const box = Object.assign(document.createElement("div"), { className: "table" });
  table.replaceWith(box);
  box.append(table);
}
document.querySelectorAll(".table table").forEach(watch);
