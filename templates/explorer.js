(() => {
  const table = JSON.parse(document.getElementById("cutoff-table").textContent);
  const box = document.getElementById("explorer");
  const [approve, decline] = box.querySelectorAll("input");
  const format = (value, digits, style) =>
    Number.isFinite(value)
      ? value.toLocaleString("en", { style, minimumFractionDigits: digits, maximumFractionDigits: digits })
      : "–";

  // The table runs from the highest score down, and each row holds the sums at or above it.
  const atOrAbove = (key, cutoff) => table[key][table.cutoff.findLastIndex((score) => score >= cutoff)] ?? 0;

  function show() {
    const zones = {
      approve: [+approve.value, Infinity],
      review: [+decline.value, +approve.value],
      decline: [-Infinity, +decline.value],
    };
    for (const [zone, [from, below]] of Object.entries(zones)) {
      const sum = (key) => atOrAbove(key, from) - atOrAbove(key, below);
      const figures = [
        format(sum("approved"), 0),
        format(sum("approved") / atOrAbove("approved", -Infinity), 1, "percent"),
        format(sum("bads") / (sum("goods") + sum("bads")), 2, "percent"),
        ...(table.profit ? [format(sum("profit"), 0)] : []),
      ];
      const cells = box.querySelector(`[data-zone=${zone}]`).cells;
      figures.forEach((figure, i) => (cells[i + 1].textContent = figure));
    }
    for (const input of [approve, decline]) {
      box.querySelector(`[data-shows=${input.name}]`).textContent = input.value;
    }
  }

  for (const [moved, other] of [[approve, decline], [decline, approve]]) {
    moved.addEventListener("input", () => {
      if (+decline.value > +approve.value) other.value = moved.value;
      show();
    });
  }
  show();
  box.hidden = false;
})();
