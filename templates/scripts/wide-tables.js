// A table that is too wide for the screen is stacked if it is prose. Otherwise it scrolls under the rows' names.

// The second column names the rows if the first only numbers or groups them.
function namingColumn(body) {
  const firsts = body.map((line) => wordsOf(line[0]));
  const firstNames = body.every((line) => isText(line[0])) && new Set(firsts).size === firsts.length;
  if (!firstNames && body.every((line) => line[1] && isText(line[1]))) return 1;
  return body.length > 1 || isText(body[0][0]) ? 0 : null;
}

function showCited(box) {
  const cited = box.querySelector("td.cited:target") ?? box.querySelector("td.cited:not(.kept)");
  if (!cited) return;
  const margin = 24; // clear of the shadow at the edge
  const beyond = cited.getBoundingClientRect().right + margin - box.getBoundingClientRect().right;
  box.scrollLeft = Math.max(0, box.scrollLeft + beyond);
}

function showEdges(box) {
  box.classList.toggle("more-left", box.scrollLeft > 1);
  box.classList.toggle("more-right", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
}

function fit(box, isProse) {
  if (!box.clientWidth) return; // hidden, for now
  box.classList.remove("stacked", "scrolls");
  box.style.setProperty("--room", `${box.clientWidth}px`);
  if (box.scrollWidth > box.clientWidth) box.classList.add(isProse ? "stacked" : "scrolls");
  if (box.classList.contains("scrolls")) {
    box.tabIndex = 0;
    box.style.scrollPaddingLeft = `${box.querySelector(".kept")?.offsetWidth ?? 0}px`;
    showCited(box);
  } else {
    box.removeAttribute("tabindex");
  }
  showEdges(box);
}

function watch(table) {
  const box = table.closest(".table");
  const [head, ...body] = cellsOf(table);
  if (!body.length) return;
  const isProse = box.matches(".findings, .responses") || head.every((cell) => cell.matches(".t, .words th"));
  const kept = namingColumn(body);
  for (const line of [head, ...body]) line[kept]?.classList.add("kept");
  if (isProse) {
    for (const line of body) line.forEach((cell, i) => (cell.dataset.heading = wordsOf(head[i] ?? cell)));
  }
  box.setAttribute("role", "group");
  box.setAttribute("aria-label", titleOf(box));

  let width;
  new ResizeObserver(() => {
    // A change of height alone must not undo the reader's scrolling.
    if (width !== box.clientWidth) requestAnimationFrame(() => fit(box, isProse));
    width = box.clientWidth;
  }).observe(box);
  document.fonts.ready.then(() => fit(box, isProse));
  box.addEventListener("scroll", () => showEdges(box));
  addEventListener("hashchange", () => box.matches(":target") && showCited(box));
}

// A table in the lender's Markdown comes without a box.
for (const table of document.querySelectorAll(".words table")) {
  const box = Object.assign(document.createElement("div"), { className: "table" });
  table.replaceWith(box);
  box.append(table);
}
document.querySelectorAll(".table table").forEach(watch);
