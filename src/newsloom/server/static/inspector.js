// Gives a CSS selector for any node of the inspected page. The frame runs no script, so this listens from outside.

const MARK = "newsloom-mark";
const frame = document.querySelector("iframe");
const output = document.querySelector("#selector");
let picked;

function stepOf(element) {
  const names = element.id ? [`#${CSS.escape(element.id)}`] : [...element.classList].slice(0, 2).map(name => `.${CSS.escape(name)}`);
  const step = CSS.escape(element.localName) + names.join("");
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

function pick(element) {
  if (!element) return;
  picked?.removeAttribute("data-picked");
  picked = element.localName === MARK ? element.parentElement : element;
  picked.setAttribute("data-picked", "");
  output.value = selectorOf(picked);
}

function walk(event, page) {
  const all = [...page.body.querySelectorAll(`:not(${MARK})`)];
  const place = all.indexOf(picked);
  const moves = {
    ArrowDown: () => all[place + 1],
    ArrowUp: () => all[place - 1],
    ArrowLeft: () => picked?.parentElement,
    ArrowRight: () => picked?.querySelector(`:not(${MARK})`),
  };
  if (!(event.key in moves)) return;
  event.preventDefault();
  pick(moves[event.key]());
  picked?.scrollIntoView({ block: "nearest" });
}

function listen() {
  const page = frame.contentDocument;
  page.addEventListener("click", event => pick(event.target));
  page.addEventListener("keydown", event => walk(event, page));
  const first = page.querySelector("[data-field=title], [data-field=body]");
  if (first) frame.contentWindow.scrollTo(0, first.getBoundingClientRect().top - 120);
}

if (frame.contentDocument?.URL === "about:srcdoc" && frame.contentDocument.readyState === "complete") listen();
else frame.addEventListener("load", listen);
output.addEventListener("focus", () => output.select());
