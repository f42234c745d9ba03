// The contents show where the reader is.
const list = document.getElementById("contents");
const bar = document.querySelector("nav .bar");
const places = [...list.querySelectorAll("a")]
  .map((link) => ({ link, target: document.getElementById(link.hash.slice(1)) }))
  .filter(({ target }) => target);
let current;

function reached() {
  const top = ({ target }) => target.getBoundingClientRect().top;
  // The last sections may be too short to come to the top of the window.
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
  const asked = atEnd && places.find((place) => place.target.matches(":target") && top(place) >= 0);
  return asked || places.findLast((place) => top(place) <= (atEnd ? innerHeight : bar.offsetHeight + 60));
}

function keepInSight() {
  if (!current) return;
  const [link, frame] = [current, list].map((element) => element.getBoundingClientRect());
  if (link.top < frame.top || link.bottom > frame.bottom) list.scrollTop += link.top - frame.top - frame.height / 2;
}

function follow() {
  const link = reached()?.link;
  if (link === current) return;
  current?.removeAttribute("aria-current");
  current = link;
  current?.setAttribute("aria-current", "location");
  bar.querySelector(".here").textContent = current?.lastChild.textContent ?? "";
  keepInSight();
}

for (const event of ["scroll", "resize", "hashchange", "pageshow"]) addEventListener(event, follow);
list.addEventListener("toggle", keepInSight);
list.addEventListener("click", (event) => event.target.closest("a") && list.togglePopover(false));
