// In a notebook's frame, a link to "#summary" would load the notebook's own address.
if (location.href.startsWith("about:srcdoc")) {
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link) return;
    event.preventDefault();
    location.hash = link.getAttribute("href");
  });
}
