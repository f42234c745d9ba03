// Shows what other cut-offs would do. It needs only the markup of sections/explorer.html.j2.
(() => {
  const { referred, ruled, stated, ...placed } = JSON.parse(document.getElementById("cutoff-table").textContent);
  const box = document.getElementById("explorer");
  const all = (selector) => [...box.querySelectorAll(selector)];
  const sliders = Object.fromEntries(all("[type=range]").map((slider) => [slider.name, slider]));
  const own = { approve: +sliders.approve.defaultValue, decline: +sliders.decline.defaultValue };
  const cutoffs = { ...own };

  // As Python rounds: an exact half goes to the even digit, and zero has no sign.
  function rounded(value, places) {
    const isHalf = Math.abs(value * 2 ** (places + 1)) % 2 === 1;
    return (isHalf ? (2 * Math.round((value * 10 ** places) / 2)) / 10 ** places : +value.toFixed(places)) + 0;
  }

  const language = document.documentElement.lang || "en";
  const local = (value, options) => value.toLocaleString(language, { numberingSystem: "latn", ...options });
  const digits = (places) => ({ minimumFractionDigits: places, maximumFractionDigits: places, useGrouping: true });
  const score = (value) => local(value, { maximumFractionDigits: 10, useGrouping: false });
  const percent = (value, places) =>
    Number.isFinite(value) ? local(rounded(value * 100, places) / 100, { style: "percent", ...digits(places) }) : "–";

  // Whole numbers, but for the small fractions that weights can give.
  function count(value) {
    const places = Math.abs(value) < 10 && !Number.isInteger(value) ? 2 : 0;
    return local(rounded(value, places), digits(places));
  }

  // A table runs from the highest score down, and each row holds the sums at or above it.
  const atOrAbove = (table, key, cutoff) => table?.[key][table.cutoff.findLastIndex((score) => score >= cutoff)] ?? 0;
  const scored = (key, cutoff) => atOrAbove(placed, key, cutoff) + atOrAbove(referred, key, cutoff);
  const byRule = (zone, key) => ruled[zone]?.[key] ?? 0;
  const everyone = scored("approved", -Infinity) + byRule("review", "approved") + byRule("decline", "approved");
  const isOwn = () => cutoffs.approve === own.approve && cutoffs.decline === own.decline;

  function sum(zone, key) {
    // A difference of running sums can fall on the other side of a half from the printed table's figure.
    if (isOwn()) return stated[zone][key];
    const approved = atOrAbove(placed, key, cutoffs.approve);
    if (zone === "approve") return approved;
    const kept = scored(key, cutoffs.decline);
    const byScore = zone === "review" ? kept - approved : scored(key, -Infinity) - kept;
    return rounded(byScore + byRule(zone, key), 7);
  }

  function showZone(row) {
    const [loans, goods, bads] = ["approved", "goods", "bads"].map((key) => sum(row.dataset.zone, key));
    const figures = [
      [loans, count],
      [loans / everyone, (share) => percent(share, 1)],
      [bads / (goods + bads), (rate) => percent(rate, 2)],
      ...(placed.profit ? [[sum(row.dataset.zone, "profit"), count]] : []),
    ];
    figures.forEach(([value, format], i) => {
      row.cells[i + 1].textContent = format(value);
      row.cells[i + 1].dataset.value = Number.isFinite(value) ? value : "";
    });
  }

  function show(typingIn) {
    all("[data-zone]").forEach(showZone);
    for (const place of all("[data-shows]")) place.textContent = score(cutoffs[place.dataset.shows]);
    for (const input of all("input").filter((input) => input !== typingIn)) {
      input.value = cutoffs[input.dataset.sets ?? input.name];
      input.removeAttribute("aria-invalid");
    }
  }

  // The nearest cut-off whose figures are known: a stop of the slider, or one of the card's own.
  function nearest(value) {
    if (Object.values(own).includes(value)) return value;
    return +Object.assign(sliders.approve.cloneNode(), { value }).value;
  }

  const crosses = (name, value) => (name === "approve" ? value < cutoffs.decline : value > cutoffs.approve);

  function move(name, value, typingIn) {
    Object.assign(cutoffs, crosses(name, value) ? { approve: value, decline: value } : { [name]: value });
    show(typingIn);
  }

  for (const slider of Object.values(sliders)) slider.addEventListener("input", () => move(slider.name, +slider.value));
  for (const input of all("[data-sets]")) {
    const name = input.dataset.sets;
    // A number that is half typed must not drag the other cut-off along.
    input.addEventListener("input", () => {
      const value = input.valueAsNumber;
      const isUsable = value === nearest(value);
      input.setAttribute("aria-invalid", !isUsable);
      if (isUsable && !crosses(name, value)) move(name, value, input);
    });
    input.addEventListener("change", () => move(name, input.value ? nearest(input.valueAsNumber) : cutoffs[name]));
    input.addEventListener("blur", () => show());
  }
  box.querySelector(".reset")?.addEventListener("click", () => {
    Object.assign(cutoffs, own);
    show();
  });
  show();
  box.hidden = false;
})();
