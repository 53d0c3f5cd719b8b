"""The JavaScript that runs in a rendered page."""

# A closed shadow root would be out of reach of SNAPSHOT.
OPEN_SHADOW_ROOTS = """{
    const attachShadow = Element.prototype.attachShadow;
    Element.prototype.attachShadow = function (options) {
        return attachShadow.call(this, {...options, mode: "open"});
    };
}"""

# Writes the page as it is shown, with what only a browser knows in the markup, where extraction reads it like any
# other. A list may remove its earlier entries as it loads more, so their links are put back at the end.
SNAPSHOT = """() => {
    const output = document.implementation.createHTMLDocument("");
    const links = new Map();

    function childrenOf(element) {
        if (element.localName === "noscript") return [];
        if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
        return (element.shadowRoot || element).childNodes;
    }

    function copyOf(node, isInBody) {
        const copy = output.importNode(node, false);
        if (!(node instanceof Element)) return copy;
        for (const child of childrenOf(node)) copy.append(copyOf(child, isInBody || node === document.body));
        if (isInBody) {
            const style = getComputedStyle(node);
            if (style.display === "none" || style.visibility === "hidden") copy.setAttribute("hidden", "");
        }
        if (node instanceof HTMLImageElement && node.naturalWidth > 1) {
            copy.setAttribute("width", node.width);
            copy.setAttribute("height", node.height);
        }
        if (node instanceof HTMLAnchorElement && node.href) {
            // The snapshot is in UTF-8, and a query is sent in the encoding of the page.
            if (/\\?.*[^ -~]/.test(node.getAttribute("href"))) copy.setAttribute("href", node.href);
            if (!links.has(node.href) || node.textContent.trim().length > links.get(node.href).textContent.length) {
                links.set(node.href, copy);
            }
        }
        return copy;
    }

    const root = copyOf(document.documentElement, false);
    const removed = output.createElement("ul");
    for (const [url, link] of window.newsloomLinks || []) {
        if (!links.has(url)) {
            removed.appendChild(output.createElement("li")).append(link.cloneNode(true));
            links.set(url, removed.lastChild.firstChild);
        }
    }
    if (removed.firstChild) (root.querySelector("main") || root.querySelector("body") || root).append(removed);
    window.newsloomLinks = links;
    return root.outerHTML.toWellFormed();
}"""

# Presses the last control whose whole label matches the pattern, or else scrolls to the end.
ASK_FOR_MORE = """async pattern => {
    const label = new RegExp(pattern, "iu");
    const elements = root => [...root.querySelectorAll("*")].flatMap(
        element => element.shadowRoot ? [element, ...elements(element.shadowRoot)] : [element]);
    const all = elements(document.body);
    const isControl = element => element.childElementCount < 4 && label.test((element.value || element.textContent))
        && element.checkVisibility({visibilityProperty: true}) && !element.closest("nav,header,footer,aside");
    const control = all.filter(isControl).at(-1);
    // A link's own page is for the crawl to fetch, but a script may catch the click first.
    window.addEventListener("click", event => event.preventDefault(), {once: true});
    control?.click();
    if (control && (control.closest("a,button,input,[onclick],[role=button]"))) return;

    const boxes = [document.scrollingElement, ...all.filter(
        box => box.scrollHeight > box.clientHeight + 100 && /auto|scroll/.test(getComputedStyle(box).overflowY))];
    const nextFrame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    // In steps, since the end of the list may lie far above the end of the page.
    for (const box of boxes) {
        const end = box.scrollHeight;
        box.scrollTo({top: box.scrollTop - 2 * innerHeight, behavior: "instant"});
        for (let top = box.scrollTop; top < end; top += 0.8 * innerHeight) {
            await nextFrame();
            if (box.scrollHeight > end) return;
            box.scrollTo({top: top + 0.8 * innerHeight, behavior: "instant"});
        }
    }
    window.dispatchEvent(new Event("scroll"));
}"""

# How often links have been added to the page since the first call.
COUNT_ADDITIONS = """() => {
    if (window.newsloomAdditions === undefined) {
        window.newsloomAdditions = 0;
        const count = records => window.newsloomAdditions += records.filter(record => [...record.addedNodes].some(
            node => node instanceof Element && (node.matches("a") || node.querySelector("a")))).length;
        new MutationObserver(count).observe(document, {childList: true, subtree: true});
    }
    return window.newsloomAdditions;
}"""
