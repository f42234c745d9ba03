// Talks to the server, one request at a time, and puts what it draws in place.
const byId = (id) => document.getElementById(id);
const MEASURE_AFTER = 250, POLL_EVERY = 400, LONGEST_PRESS = 1000;  // in milliseconds
let queue = Promise.resolve(), editsWaiting = 0, requestsWaiting = 0, measuring;
let mainIsBehind = false, refusals = 0;

// What the modeller is in the middle of: moving a cut, stepping through a list, or pressing a button.
const hands = { onCut: false, settling: null, pressing: null };
const isTyped = (box) => box.value !== box.defaultValue;

// A redrawing would take the control away, and would send a cut that is half typed.
function handsAreBusy() {
  const box = document.activeElement;
  const typingCut = box.matches("input[data-move]") && isTyped(box) && box.value !== box.dataset.taken;
  return hands.onCut || typingCut || Boolean(hands.settling?.control.matches("select"));
}

function settleNow() {
  const { timer, work } = hands.settling ?? {};
  hands.settling = null;
  clearTimeout(timer);
  work?.();
}

// A button that is replaced while it is down is never clicked.
document.addEventListener("pointerdown", ({ target }) => {
  if (!target.closest("a, button")) return;
  hands.pressing = new Promise((done) => {
    document.addEventListener("pointerup", () => setTimeout(done), { once: true });
    setTimeout(done, LONGEST_PRESS);
  });
});

const post = (path, fields) => fetch(path + location.search, { method: "POST", body: JSON.stringify(fields) });

function inTurn(work) {
  requestsWaiting++;
  queue = queue.then(work).catch(console.warn).finally(() => {
    requestsWaiting--;
    measureSoon();
  });
}

// Keep the focus, open findings, and what is typed but not yet sent.
function replace(old, fresh) {
  const focused = old.contains(document.activeElement) ? document.activeElement : null, top = old.scrollTop;
  const typed = [...old.querySelectorAll("input[id], textarea[id]")].filter(isTyped);
  const opened = [...old.querySelectorAll("details[open]")];
  if (fresh.id === "notice") old.replaceChildren(...fresh.childNodes);  // a live region must stay
  else old.replaceWith(fresh);
  fresh.scrollTop = top;
  for (const one of typed) if (byId(one.id)) byId(one.id).value = one.value;
  for (const one of opened) byId(one.id)?.setAttribute("open", "");
  if (!focused) return;
  const twin = byId(focused.id) ?? [...fresh.querySelectorAll("a")].find((a) => a.href === focused.href);
  const next = twin ?? fresh.querySelector(".cut, button") ?? fresh;
  next.focus({ preventScroll: true });
  if (twin && focused.selectionStart != null) twin.setSelectionRange(focused.selectionStart, focused.selectionEnd);
}

async function redraw(response, ids) {
  const drawn = new DOMParser().parseFromString(await response.text(), "text/html");
  await hands.pressing;
  const bar = drawn.getElementById("bar");
  if (bar && bar.dataset.look !== byId("bar").dataset.look) return location.reload();
  for (const id of ids) {
    const fresh = drawn.getElementById(id);
    if (!fresh || !byId(id)) continue;
    if (id === "main") mainIsBehind = handsAreBusy() || editsWaiting > 1;
    if (id === "main" && mainIsBehind) continue;
    // The explorer's script runs only as a page loads.
    if (id === "main" && byId("bar").dataset.view === "cutoffs") {
      mainIsBehind = response.status === 409;  // so it loads again soon
      return response.ok && location.reload();
    }
    replace(byId(id), document.adoptNode(fresh));
  }
  document.dispatchEvent(new Event("redrawn"));
}

const PARTS = ["notice", "bar", "card", "main"];

// A box that still holds what was sent from it no longer counts as typed, so a redrawing resets it.
function forget(sent) {
  for (const [id, value] of sent) if (byId(id) && byId(id).value === value) byId(id).defaultValue = value;
}

// Once the waiting edits are saved. If one is refused, the page stays to say why.
function leaveFor(address) {
  const before = refusals;
  inTurn(() => {
    if (refusals !== before) return;
    if (editsWaiting) leaveFor(address);
    else location.assign(address);
  });
}

function edit(fields, { sent = [], then } = {}) {
  settleNow();  // edits keep their order
  const bins = document.querySelector("[data-bins]")?.dataset.bins;  // as seen now, not when its turn comes
  const refusedBefore = refusals;
  editsWaiting++;
  document.body.classList.add("refitting");
  inTurn(async () => {
    try {
      const asked = { ...fields, bins, revision: byId("bar").dataset.revision };
      let response = byId("bar").dataset.view === "column" && fields.name && (await post("preview", asked));
      const saving = !response || response.ok ? post("edit", asked) : response;
      if (response?.status === 200) {
        forget(sent.splice(0));
        await redraw(response, ["main"]);
      }
      response = await saving;
      if (response.ok && then) {
        leaveFor(`?${new URLSearchParams(then)}`);
        return await redraw(response, ["bar"]);  // any edit that waits needs the new revision
      }
      if (!response.ok) refusals++;
      forget(response.ok ? sent : sent.filter(([id]) => !byId(id)?.form));  // a refused form can be mended
      // The notice of a refusal outlasts the edits that were already waiting behind it.
      const keepsNotice = response.ok && refusals !== refusedBefore;
      await redraw(response, keepsNotice ? PARTS.slice(1) : PARTS);
    } finally {
      document.body.classList.toggle("refitting", --editsWaiting > 0);
    }
  });
}

const refresh = (ids) => inTurn(async () => redraw(await post("refresh", {}), ids));

async function measure() {
  const response = await post("refresh", { measure: "yes" });
  if (!response.ok) byId("later").removeAttribute("data-waiting");  // or it would ask for ever
  await redraw(response, [response.ok ? "later" : "notice"]);
}

function measureSoon() {
  clearTimeout(measuring);
  if (!document.querySelector("[data-waiting]")) return;
  const pause = byId("bar").dataset.view === "column" ? MEASURE_AFTER : 0;
  measuring = setTimeout(() => requestsWaiting || inTurn(measure), pause);
}

async function watch() {
  try {
    const { turn, stage } = await (await fetch("status")).json();
    byId("progress").textContent = stage;
    if (!requestsWaiting && !handsAreBusy() && (mainIsBehind || turn !== +byId("bar").dataset.turn)) {
      if (byId("bar").dataset.view === "waiting") return location.reload();
      refresh(PARTS.slice(1));
    }
  } catch {
    byId("progress").textContent = byId("progress").dataset.gone;
  }
  setTimeout(watch, POLL_EVERY);
}

watch();
measureSoon();
