// Give a chart's values on hover, touch or focus. They are read, already formatted, from the figure's own table.
(() => {
  const hint = document.currentScript.dataset.hint;
  const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, PageDown: 10, PageUp: -10,
    End: Infinity, Home: -Infinity };
  // How much distance across and down count, by the direction that tells a chart's rows apart.
  const weights = { x: [1, 0.01], y: [0.15, 1], "": [1, 1] };

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  function enliven(drawing, table) {
    const rows = table.tBodies[0].rows, headings = table.tHead.rows[0].cells;
    const reading = element("div"), ring = document.createElementNS(drawing.querySelector("svg").namespaceURI, "path");
    let current = 0;
    reading.className = "reading";
    reading.setAttribute("role", "status");
    for (const [name, value] of Object.entries({ class: "ring", fill: "none", stroke: "#1d2329" })) {
      ring.setAttribute(name, value);
    }
    drawing.append(reading);
    drawing.tabIndex = 0;
    drawing.setAttribute("role", "application");  // so that a screen reader passes the arrow keys on
    drawing.setAttribute("aria-label", drawing.querySelector("svg").getAttribute("aria-label"));
    drawing.setAttribute("aria-description", hint);

    const inView = () => [...drawing.querySelectorAll("[data-spots]")].find((g) => g.getBoundingClientRect().width);
    const spotsOf = (plot) => plot.dataset.spots.split(";").map(
      (row) => row.split(" ").map((spot) => spot.split(",").map(Number)));

    function describe(row) {
      const cells = [...row.cells].filter((cell) => cell.textContent);
      const names = cells.filter((cell) => !("value" in cell.dataset)).map((cell) => cell.textContent);
      reading.replaceChildren(element("b", names.join(" · ")), ...cells.filter((cell) => "value" in cell.dataset).map(
        (cell) => element("div", element("span", headings[cell.cellIndex].textContent), " ",
          element("b", cell.textContent))));
    }

    // Beside the point if there is room, else above or below it, and never off the side of the chart.
    function place(point) {
      const box = drawing.getBoundingClientRect(), { offsetWidth: width, offsetHeight: height } = reading;
      const x = point.x - box.left, y = point.y - box.top;
      const beside = [x + 14, x - 14 - width].find((left) => left >= 0 && left + width <= box.width);
      const over = point.y - height - 14 > 0 ? y - height - 14 : y + 14;
      reading.style.left = `${beside ?? Math.max(Math.min(x - width / 2, box.width - width), 0)}px`;
      reading.style.top = `${beside === undefined ? over : Math.max(Math.min(y + 10, box.height - height), 0)}px`;
    }

    function show(index) {
      const plot = inView(), next = Math.max(Math.min(index, rows.length - 1), 0), spots = spotsOf(plot)[next];
      if (next !== current || !reading.firstChild) describe(rows[next]);
      current = next;
      ring.setAttribute("d", spots.map(([x, y]) => `M${x - 5} ${y}a5 5 0 1 0 10 0a5 5 0 1 0-10 0`).join(""));
      plot.append(ring);
      place(new DOMPoint(...spots.at(-1)).matrixTransform(plot.getScreenCTM()));
    }

    function hide() {
      reading.replaceChildren();
      reading.removeAttribute("style");
      ring.remove();
    }

    function follow(event) {
      const plot = inView(), [across, down] = weights[plot.dataset.along];
      const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
      const distances = spotsOf(plot).map(
        (spots) => Math.min(...spots.map(([x, y]) => Math.hypot((x - at.x) * across, (y - at.y) * down))));
      show(distances.indexOf(Math.min(...distances)));
    }

    drawing.addEventListener("pointermove", follow);
    drawing.addEventListener("pointerdown", follow);
    // A lifted finger leaves too, but its value stays until the reader touches something else.
    drawing.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
    drawing.addEventListener("pointercancel", hide);
    drawing.addEventListener("focus", () => show(current));
    drawing.addEventListener("blur", hide);
    drawing.addEventListener("keydown", (event) => {
      if (event.key === "Escape") hide();
      if (!(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      show(current + steps[event.key]);
    });
  }

  function enlivenAll() {
    for (const table of document.querySelectorAll("figure table.data")) {
      const drawing = table.closest("figure").querySelector(".drawing:not([tabindex])");
      if (drawing?.querySelector("[data-spots]") && table.tBodies[0].rows.length) enliven(drawing, table);
    }
  }

  addEventListener("resize", () => document.querySelectorAll(".drawing").forEach((one) => one.blur()));
  enlivenAll();
  document.addEventListener("redrawn", enlivenAll);  // by the workbench
})();
