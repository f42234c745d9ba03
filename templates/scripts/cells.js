// What the other scripts read from a table.

// A table as rows of equal length, in which a cell fills every place that it spans.
function cellsOf(table) {
  const grid = [...table.rows].map(() => []);
  [...table.rows].forEach((row, top) => {
    let left = 0;
    for (const cell of row.cells) {
      while (grid[top][left]) left++;
      for (const line of grid.slice(top, top + cell.rowSpan)) {
        for (let across = 0; across < cell.colSpan; across++) line[left + across] = cell;
      }
    }
  });
  return grid;
}

// A cell's words on one line. A hidden table has no innerText to tell where its lines break.
function wordsOf(cell) {
  const copy = cell.cloneNode(true);
  for (const line of copy.querySelectorAll("br, p, .response")) line.before(" ");
  return copy.textContent.replace(/[ \t\r\n]+/g, " ").trim();
}

const isText = (cell) => cell.matches(".t, thead th");

// The caption of a table or figure, or else the heading that it stands under.
function titleOf(box) {
  const isAbove = (heading) => heading.compareDocumentPosition(box) & Node.DOCUMENT_POSITION_FOLLOWING;
  const title =
    box.querySelector("figcaption, caption") ?? [...document.querySelectorAll("h1, h2, h3")].findLast(isAbove);
  return title ? wordsOf(title).replace(/\s+/g, " ") : document.title;
}
