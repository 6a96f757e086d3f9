// Keeps a page up to date: changed prose is patched in, and any other change reloads it.
(() => {
  /** Elements that a theme's scripts are taken not to set up one by one. */
  const PROSE = /^(#text|P|A|EM|STRONG|DEL|CODE|SPAN|SUB|SUP|BR|UL|OL|LI|BLOCKQUOTE)$/;

  const own = /** @type {HTMLScriptElement} */ (document.currentScript);
  let { version, assets, events = "" } = own.dataset;
  own.remove();

  /** The page as it was served, before other scripts change it. */
  const served = document.documentElement.cloneNode(true);
  /** @type {WeakMap<Node, Node>} For each node of that, the one on the screen. */
  const shown = new WeakMap();

  /** @type {(node: Node, twin: Node) => void} */
  const pair = (node, twin) => {
    shown.set(node, twin);
    node.childNodes.forEach((child, index) => pair(child, twin.childNodes[index]));
  };
  pair(served, document.documentElement);

  /** @type {(node: Node) => boolean} */
  const isProse = (node) => PROSE.test(node.nodeName) && [...node.childNodes].every(isProse);
  /** @type {(a: Node, b: Node) => boolean} */
  const isSameTag = (a, b) => a.cloneNode().isEqualNode(b.cloneNode());

  /** @type {(old: Node, next: Node) => boolean} Gives `old` the children of `next`, or says that it cannot. */
  const patch = (old, next) => {
    if (old.isEqualNode(next)) return true;
    const [gone, come, parent] = [[...old.childNodes], [...next.childNodes], shown.get(old)];
    if (!parent?.isConnected || old.nodeName === "SCRIPT") return false;
    /** @type {Node | null} */
    let after = null;
    while (gone.at(-1)?.isEqualNode(come.at(-1) ?? null)) [after = null] = [gone.pop(), come.pop()];
    const same = gone.findIndex((node, index) => !node.isEqualNode(come[index] ?? null));
    for (const nodes of [come, gone]) nodes.splice(0, same < 0 ? gone.length : same);
    if (![...gone, ...come].every(isProse)) {
      /** @type {(node: Node, index: number) => boolean} */
      const inner = (node, index) => isSameTag(node, come[index]) && patch(node, come[index]);
      return gone.length === come.length && gone.every(inner);
    }
    if ([...gone, after].some((node) => node && shown.get(node)?.parentNode !== parent)) return false;
    for (const node of gone) parent.removeChild(shown.get(old.removeChild(node)) ?? node);
    for (const node of come) {
      pair(node, parent.insertBefore(document.importNode(node, true), (after && shown.get(after)) ?? null));
      old.insertBefore(node, after);
    }
    return true;
  };

  // A page of errors is short, so the browser forgets how far down the reader was. That is kept here until the page is back.
  const PLACE = `glossgen-scroll ${location.pathname}`;
  const isMessage = "glossgenMessage" in document.documentElement.dataset;
  const place = sessionStorage.getItem(PLACE);
  // Otherwise the browser would go back to where the page of errors was scrolled to.
  if (isMessage) history.scrollRestoration = "manual";
  else addEventListener("load", () => setTimeout(() => (history.scrollRestoration = "auto")));
  if (!isMessage && place !== null) {
    sessionStorage.removeItem(PLACE);
    addEventListener("load", () => scrollTo({ top: Number(place), behavior: "instant" }));
  }

  /** @param {string} latest */
  async function update(latest) {
    if (Number(latest) <= Number(version)) return;
    const reply = await fetch(location.href);
    if (!reply.ok && !isMessage) sessionStorage.setItem(PLACE, String(scrollY));
    const next = new DOMParser().parseFromString(await reply.text(), "text/html");
    const script = /** @type {HTMLElement | null} */ (next.querySelector("script[data-events]"));
    script?.remove();
    version = script?.dataset.version;
    if (script?.dataset.assets !== assets || !patch(served, next.documentElement)) throw new Error("not prose");
  }

  /** @type {EventSource | undefined} */
  let source;
  let queue = Promise.resolve();
  // A browser opens only six connections to a server, so a hidden tab gives its own up.
  const listen = () => {
    source?.close();
    if (document.hidden) return;
    source = new EventSource(events);
    source.onmessage = ({ data }) => (queue = queue.then(() => update(data)).catch(() => location.reload()));
  };
  document.addEventListener("visibilitychange", listen);
  listen();
})();
