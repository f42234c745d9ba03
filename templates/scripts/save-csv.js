// A button on each table and chart saves its data as CSV.

// Text that a spreadsheet would run or convert starts with an extra ', as formulas do in the pack's CSV files.
const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?";
const FORMULA = /^['\s]*[=+\-@＝＋－＠]/;
const NUMBER_OR_DATE = new RegExp(`^(?=.*\\p{Nd})([\\p{Nd}\\p{Sc}\\s.,:/%()+\\-et年月日]|${MONTH}|[ap]m?)+$`, "iu");
const CONSTANT = /^(true|false|#[a-z/0]+[!?]?)$/i;

function asText(words) {
  const guard = [FORMULA, NUMBER_OR_DATE, CONSTANT].some((risk) => risk.test(words)) ? "'" : "";
  return `"${guard}${words.replaceAll('"', '""')}"`;
}

// For a cell that has only its printed figure, such as "+1,250" or "4.5%".
const marks = new Intl.NumberFormat(document.documentElement.lang || "en").formatToParts(1234567.5);
const mark = (type) => marks.find((part) => part.type === type).value;

function printedNumber(words) {
  const plain = words.replaceAll(mark("group"), "").replace(mark("decimal"), ".").replace("−", "-");
  const [, digits, percent] = plain.match(/^([+-]?\d+(?:\.\d+)?)\s?(%?)$/) ?? [];
  return digits && String(Number(percent ? `${digits}e-2` : digits));
}

function field(cell) {
  if (cell.dataset.value) return cell.dataset.value;
  const words = wordsOf(cell);
  if (words === "" || words === "–") return "";
  // In a chart's table, every number has its value, so the rest are labels.
  return (!isText(cell) && !cell.closest("table.data") && printedNumber(words)) || asText(words);
}

function csvOf(table) {
  // A cell that spans rows is repeated in each; one that spans columns is given once.
  const fields = (line) => line.map((cell, i) => (cell === line[i - 1] ? "" : field(cell)));
  const byteOrderMark = "\ufeff"; // without it, Excel does not read UTF-8
  return byteOrderMark + cellsOf(table).map((line) => fields(line).join(",") + "\r\n").join("");
}

function fileName(title) {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["data"];
  return `${[...words.join("-")].slice(0, 60).join("").replace(/-$/, "")}.csv`;
}

function save(table, title) {
  const link = document.createElement("a");
  link.href = `data:text/csv;charset=utf-8,${encodeURIComponent(csvOf(table))}`;
  link.download = fileName(title);
  link.click();
}

for (const table of document.querySelectorAll(".table table, figure table.data")) {
  const box = table.closest(".table, figure");
  const tools = document.getElementById("save-csv").content.firstElementChild.cloneNode(true);
  const button = tools.querySelector("button");
  const title = titleOf(box);
  button.title = button.title.replace("{title}", () => title);
  button.setAttribute("aria-label", button.title);
  button.addEventListener("click", () => save(table, title));
  box.classList.toggle("captioned", Boolean(box.querySelector("figcaption, caption")));
  box.prepend(tools);
}
