// The console works without this. It keeps live parts current, asks before removing, and lets "/" focus the search.

const REFRESH_MS = 2000;
const FOCUSABLE = "a, button";

async function keepCurrent(part) {
  for (;;) {
    await new Promise(resolve => setTimeout(resolve, REFRESH_MS));
    if (document.hidden || !getSelection().isCollapsed) continue;
    const html = await fetch(location.href).then(answer => answer.text(), () => "");
    const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("[data-live]");
    if (!fresh || fresh.innerHTML === part.innerHTML || part.matches(":active")) continue;
    const focused = part.contains(document.activeElement) && document.activeElement.outerHTML;
    part.replaceChildren(...fresh.childNodes);
    [...part.querySelectorAll(FOCUSABLE)].find(each => each.outerHTML === focused)?.focus({ preventScroll: true });
  }
}

document.querySelectorAll("[data-live]").forEach(keepCurrent);

addEventListener("submit", event => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

addEventListener("keydown", event => {
  const search = document.querySelector("[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea")) {
    event.preventDefault();
    search.select();
  }
});
