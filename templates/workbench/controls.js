// Turns buttons, boxes, lists and forms into edits. Each says what it means in its data attributes.
const SETTLE = 250;  // milliseconds, so that stepping through a list or typing a word is one request

function send(control, values = {}) {
  const { then, level, ...fields } = { ...control.dataset, ...values };
  const sent = [control, ...(control.elements ?? [])].map((one) => [one.id, one.value]);
  if (level) fields.level = JSON.parse(level);  // HTML would change a level's line breaks
  edit(fields, { sent, then: then && { view: then, ...(fields.name && { name: fields.name.trim() }) } });
}

function settled(control, work) {
  if (hands.settling?.control === control) clearTimeout(hands.settling.timer);
  else settleNow();
  hands.settling = { control, work, timer: setTimeout(settleNow, SETTLE) };
}

// To leave the page would drop the edits that have yet to be sent.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  settleNow();
  if (!editsWaiting) return;
  event.preventDefault();
  leaveFor(link.href);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("button[data-move]:not([aria-disabled=true])")) send(target);
  if (target.id === "dismiss") byId("notice").replaceChildren();
  if (target.id === "adopt") {
    edit({ move: "cutoffs", approve: byId("approve-box").value, decline: byId("decline-box").value });
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target, Object.fromEntries(new FormData(event.target)));
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-move]") || target.dataset.taken === target.value) return;
  const values = { [target.name]: target.value };
  if (target.matches("select")) return settled(target, () => send(target, values));
  send(target, values);
  target.dataset.taken = target.value;  // leaving the box, as it is redrawn, reports the change again
});

document.addEventListener("input", ({ target }) => {
  if (target.id !== "find") return;
  settled(target, () => {
    const query = new URLSearchParams(location.search);
    query.set("find", target.value);
    query.delete("page");
    history.replaceState(null, "", `?${query}`);
    refresh(["main"]);
  });
});

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase(), isTyping = event.target.matches("input, textarea");
  if (key === "escape") byId("notice").replaceChildren();
  if (key === "enter" && !event.shiftKey && !event.isComposing && event.target.matches(".why textarea")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  if ((event.ctrlKey || event.metaKey) && ["z", "y"].includes(key) && !isTyping) {
    event.preventDefault();
    edit({ move: key === "y" || event.shiftKey ? "redo" : "undo" });
  }
});
