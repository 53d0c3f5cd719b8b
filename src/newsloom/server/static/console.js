// The console works without this. It keeps live parts current, asks before removing, and adds the keys.

const REFRESH_MS = 2000;
const TIMEOUT_MS = 10000;
const main = document.querySelector("main");

async function fetchPage(address) {
  const answer = await fetch(address, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  // A proxy answers so for a server that is down, and the server itself if its database is.
  if (answer.status >= 500) throw new Error(answer.statusText);
  return { answer, page: new DOMParser().parseFromString(await answer.text(), "text/html") };
}

function replaceContent(part, fresh) {
  if (!fresh || fresh.innerHTML === part.innerHTML || part.matches(":active")) return;
  const controls = () => [...part.querySelectorAll("a, button")];
  const identity = control => control.outerHTML + (control.form?.elements.url?.value ?? "");
  const focused = part.contains(document.activeElement) && identity(document.activeElement);
  part.replaceChildren(...fresh.childNodes);
  controls().find(control => identity(control) === focused)?.focus({ preventScroll: true });
}

function showUnreachable(since) {
  main.classList.toggle("stale", Boolean(since));
  const shown = document.getElementById("unreachable");
  if (!since) return shown?.remove();
  if (shown) return;
  const notice = Object.assign(document.createElement("p"), { id: "unreachable", className: "alert", role: "alert" });
  notice.textContent = main.dataset.unreachable.replace("%s", since.toLocaleString(document.documentElement.lang));
  main.prepend(notice);
}

async function keepCurrent(parts) {
  let answeredAt = new Date();
  for (;;) {
    await new Promise(resolve => setTimeout(resolve, REFRESH_MS));
    if (document.hidden) continue;
    try {
      const { answer, page } = await fetchPage(parts[0].dataset.live || location.href);
      answeredAt = new Date();
      showUnreachable(null);
      // A site has turned out to have another name.
      if (answer.redirected) return location.replace(answer.url);
      const fresh = page.querySelectorAll("[data-live]");
      if (getSelection().isCollapsed) parts.forEach((part, position) => replaceContent(part, fresh[position]));
    } catch {
      showUnreachable(answeredAt);
    }
  }
}

function moveThroughItems(step) {
  const items = [...document.querySelectorAll("[data-item]")];
  const current = items.findIndex(item => item.closest("li, tr").contains(document.activeElement));
  items[current + step]?.focus();
}

function useShortcut(event) {
  const target = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (event.key === "j" || event.key === "k") moveThroughItems(event.key === "j" ? 1 : -1);
  else if (target?.matches("a")) target.click();
  else if (target) focusField(target);
  else if (event.key === "/") location.assign("/stories#search");
  else return;
  event.preventDefault();
}

function focusField(field) {
  field.focus();
  field.select();
}

const liveParts = document.querySelectorAll("[data-live]");
if (liveParts.length) keepCurrent(liveParts);

for (const link of document.querySelectorAll("[data-fetch]")) {
  const part = link.parentElement;
  fetchPage(link.href).then(({ page }) => replaceContent(part, page.getElementById(part.id)), () => {});
}

addEventListener("submit", event => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
  if (event.key === "Enter" && !event.shiftKey && event.target.matches(".lines")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  } else if (!event.target.matches("input, textarea, select")) {
    useShortcut(event);
  }
});
