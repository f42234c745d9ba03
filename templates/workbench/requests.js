// Talks to the server, one request at a time, and puts what it draws in place.
const byId = (id) => document.getElementById(id);
const MEASURE_AFTER = 250, POLL_EVERY = 400;  // in milliseconds
let queue = Promise.resolve(), editsWaiting = 0, requestsWaiting = 0, measuring;
const hands = { busy: false };  // while a cut is being moved, its chart must stay

const post = (path, fields) => fetch(path + location.search, { method: "POST", body: JSON.stringify(fields) });

function inTurn(work) {
  requestsWaiting++;
  queue = queue.then(work).catch(console.warn).finally(() => {
    requestsWaiting--;
    measureSoon();
  });
}

// Keep the focus, open findings, and what is typed but not yet sent. `sent` is a control whose value was taken.
function replace(old, fresh, sent) {
  const focused = old.contains(document.activeElement) ? document.activeElement : null, top = old.scrollTop;
  const isTyped = (one) => one.value !== one.defaultValue && !sent?.some((id) => id === one.id);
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

async function redraw(response, ids, sent) {
  const drawn = new DOMParser().parseFromString(await response.text(), "text/html");
  const bar = drawn.getElementById("bar");
  if (bar && bar.dataset.look !== byId("bar").dataset.look) return location.reload();
  for (const id of ids) {
    const fresh = drawn.getElementById(id);
    if (!fresh || !byId(id) || (id === "main" && (hands.busy || editsWaiting > 1))) continue;
    // The explorer's script runs only as a page loads.
    if (id === "main" && byId("bar").dataset.view === "cutoffs") return response.ok && location.reload();
    replace(byId(id), document.adoptNode(fresh), sent);
  }
  document.dispatchEvent(new Event("redrawn"));
}

const PARTS = ["notice", "bar", "card", "main"];

function edit(fields, { sent = [], then } = {}) {
  editsWaiting++;
  document.body.classList.add("refitting");
  inTurn(async () => {
    try {
      const asked = { ...fields, revision: byId("bar").dataset.revision };
      let response = byId("bar").dataset.view === "column" && fields.name && (await post("preview", asked));
      const saving = !response || response.ok ? post("edit", asked) : response;
      if (response?.status === 200) await redraw(response, ["main"], sent);
      response = await saving;
      if (response.ok && then) return location.assign(`?${new URLSearchParams(then)}`);
      await redraw(response, PARTS, response.ok ? sent : sent.filter((id) => !byId(id)?.form));
    } finally {
      document.body.classList.toggle("refitting", --editsWaiting > 0);
    }
  });
}

const refresh = (ids, fields = {}) => inTurn(async () => redraw(await post("refresh", fields), ids));

function measureSoon() {
  clearTimeout(measuring);
  if (!document.querySelector("[data-waiting]")) return;
  const pause = byId("bar").dataset.view === "column" ? MEASURE_AFTER : 0;
  measuring = setTimeout(() => requestsWaiting || refresh(["later"], { measure: "yes" }), pause);
}

async function watch() {
  try {
    const { turn, stage } = await (await fetch("status")).json();
    byId("progress").textContent = stage;
    if (!requestsWaiting && !hands.busy && turn !== +byId("bar").dataset.turn) {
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
