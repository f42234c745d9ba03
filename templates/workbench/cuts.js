// Moves a cut along the edges of the fine classes, by pointer or by key.
const valueOf = (handle) => +handle.getAttribute("aria-valuenow");
const ask = (move, more) => edit({ move, name: byId("fine").dataset.name, ...more });
let held, resting;  // the handle in hand, with the value that it had; and the wait for the last key

// Each gap is its value, its place across the chart, and its words.
function gapsFor(handle) {
  const gaps = JSON.parse(document.querySelector(".cuts").dataset.gaps);
  const [below, above] = [handle?.previousElementSibling, handle?.nextElementSibling];
  return gaps.filter(([value]) => (!below || value > valueOf(below)) && (!above || value < valueOf(above)));
}

function nearestGap(gaps, event) {
  const box = document.querySelector(".stage").getBoundingClientRect();
  const at = ((event.clientX - box.left) / box.width) * document.querySelector(".cuts").dataset.width;
  return gaps.toSorted((a, b) => Math.abs(a[1] - at) - Math.abs(b[1] - at))[0];
}

function take(handle) {
  if (held?.handle !== handle) release();
  held ??= { handle, from: valueOf(handle) };
  hands.onCut = true;
}

function put(gap) {
  if (!gap) return;
  held.handle.setAttribute("aria-valuenow", gap[0]);
  held.handle.style.setProperty("--at", gap[1]);
  held.handle.firstChild.textContent = gap[2];
}

function release() {
  clearTimeout(resting);
  if (!held) return;
  const { handle, from } = held;
  [held, hands.onCut] = [null, false];
  if (valueOf(handle) !== from) ask("move_cut", { index: handle.dataset.index, value: String(valueOf(handle)) });
}

document.addEventListener("pointerdown", (event) => {
  const handle = event.target.closest(".cut");
  if (!handle || event.button) return;
  take(handle);
  handle.setPointerCapture(event.pointerId);
});
document.addEventListener("pointermove", (event) => {
  if (held?.handle.hasPointerCapture(event.pointerId)) put(nearestGap(gapsFor(held.handle), event));
});
document.addEventListener("lostpointercapture", release);

document.addEventListener("dblclick", (event) => {
  if (!event.target.closest(".stage .drawing") || !document.querySelector(".cuts")) return;
  const taken = [...document.querySelectorAll(".cut")].map(valueOf);
  const gap = nearestGap(gapsFor().filter(([value]) => !taken.includes(value)), event);
  if (gap) ask("add_cut", { value: String(gap[0]) });
});

document.addEventListener("keydown", (event) => {
  const handle = event.target.closest(".cut");
  if (!handle || event.altKey || event.ctrlKey || event.metaKey) return;
  if (["Delete", "Backspace"].includes(event.key)) {
    release();
    if (!event.repeat) ask("join", { index: handle.dataset.index });
    return;
  }
  const gaps = gapsFor(handle), now = valueOf(handle);
  const [lower, higher] = [gaps.findLast(([value]) => value < now), gaps.find(([value]) => value > now)];
  const to = { ArrowLeft: lower, ArrowDown: lower, ArrowRight: higher, ArrowUp: higher, Home: gaps[0], End: gaps.at(-1) };
  if (!(event.key in to)) return;
  event.preventDefault();
  take(handle);
  put(to[event.key]);
  clearTimeout(resting);
  resting = setTimeout(release, SETTLE);
});
