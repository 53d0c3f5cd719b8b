// Lets the user pick any element of the inspected page. The frame runs no script, so this listens from outside.

const MARK = "newsloom-mark";
const MAX_SHOWN_CHARS = 200;
const frame = document.querySelector("iframe");
const form = document.querySelector(".picked");
let picked;

function stepOf(element) {
  // A name with a digit is often the story's own number, and would hold on no other page.
  const isShared = name => name && !/\d/.test(name);
  const classes = [...element.classList].filter(isShared).slice(0, 2).map(name => `.${CSS.escape(name)}`);
  const step = CSS.escape(element.localName) + (isShared(element.id) ? `#${CSS.escape(element.id)}` : classes.join(""));
  const siblings = [...(element.parentElement?.children ?? [])].filter(each => each.localName === element.localName);
  return siblings.filter(each => each.matches(step)).length > 1 ? `${step}:nth-of-type(${siblings.indexOf(element) + 1})` : step;
}

function selectorOf(element) {
  let selector = stepOf(element);
  for (let above = element.parentElement; above && element.ownerDocument.querySelectorAll(selector).length > 1; above = above.parentElement) {
    selector = `${stepOf(above)} > ${selector}`;
  }
  return selector;
}

// Only the page's own elements have a number. For a stored story, the server offers selectors for that number.
function pick(target) {
  const element = target?.closest("[data-number]");
  if (!element) return;
  picked?.removeAttribute("data-picked");
  picked = element;
  picked.setAttribute("data-picked", "");
  form.querySelectorAll("button").forEach(button => button.disabled = false);
  if (form.elements.element) {
    form.elements.element.value = picked.dataset.number;
    form.querySelector("output").textContent = `<${picked.localName}> ${picked.textContent.trim().slice(0, MAX_SHOWN_CHARS)}`;
  } else {
    form.elements.selector.value = selectorOf(picked);
  }
}

function walk(event, page) {
  const all = [...page.querySelectorAll("[data-number]")];
  const place = all.indexOf(picked ?? firstMark(page)?.closest("[data-number]"));
  const moves = {
    ArrowDown: () => all[place + 1],
    ArrowUp: () => all[place - 1],
    ArrowLeft: () => picked?.parentElement,
    ArrowRight: () => picked?.querySelector("[data-number]"),
  };
  if (!(event.key in moves)) return;
  event.preventDefault();
  pick(moves[event.key]());
  picked?.scrollIntoView({ block: "nearest" });
}

function firstMark(page) {
  const showsLinks = page.documentElement.dataset.view === "links";
  return page.querySelector(showsLinks ? "[data-link=article]" : "[data-field=title], [data-field=body]");
}

function showView(page) {
  page.documentElement.dataset.view = document.querySelector("[name=view]:checked").value;
  const first = firstMark(page);
  if (first) frame.contentWindow.scrollBy(0, first.getBoundingClientRect().top - 120);
}

function listen() {
  const page = frame.contentDocument;
  page.addEventListener("click", event => pick(event.target));
  page.addEventListener("keydown", event => walk(event, page));
  page.querySelectorAll("p, li, h1, h2, h3").forEach(line => line.dir = "auto");
  for (const name of document.querySelector("#roles").children) {
    page.querySelectorAll(`${MARK}[data-role=${name.dataset.role}]`).forEach(mark => mark.dataset.label = name.textContent);
  }
  document.querySelector(".views").addEventListener("change", () => showView(page));
  showView(page);
}

if (frame.contentDocument?.URL === "about:srcdoc" && frame.contentDocument.readyState === "complete") listen();
else frame.addEventListener("load", listen);
form.elements.wider.addEventListener("click", () => pick(picked?.parentElement));
form.elements.selector?.addEventListener("focus", event => event.target.select());
if (!form.elements.element) form.addEventListener("submit", event => event.preventDefault());
