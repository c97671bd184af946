// Scrolls the page, and each box in it that scrolls by itself, a screen at a time.
(() => {
  const LEAST_BOX_PIXELS = 80;
  const LEAST_GROWTH_CHARS = 20;
  const MOST_GROWTHS = 50;
  const SCREEN_SHARE = 0.9;
  const NEVER_GROWS = "nav, pre, textarea, select";
  const {reaction, elementsIn, ListFinder} = window.__fetchwell;
  const visited = new Set();
  let walk;

  function scrolls(element) {
    if (element.scrollHeight <= element.clientHeight + 1) return false;
    if (element == document.scrollingElement) return true;
    const hasScrollBar = /auto|scroll/.test(getComputedStyle(element).overflowY);
    return hasScrollBar && element.clientHeight >= LEAST_BOX_PIXELS && !element.closest(NEVER_GROWS);
  }

  // Yields "waiting" until the page has seen a move, "moved" after it, "listing" where rows must have
  // arrived before they are copied, and "at_end" where more may load. Returns whether it came to an end.
  async function* scrollThrough(scroller, maxChars) {
    const isPage = scroller == document.scrollingElement;
    const offsetOf = element =>
      element.getBoundingClientRect().top + scroller.scrollTop -
      (isPage ? 0 : scroller.getBoundingClientRect().top);
    const finder = new ListFinder(scroller);
    let added = [];
    const observer = new MutationObserver(changes => {
      for (const change of changes) {
        finder.note(change);
        for (const node of change.addedNodes) if (node instanceof Element) added.push(node);
      }
    });
    const size = () => ({
      pixels: scroller.scrollHeight,
      chars: scroller.textContent.length,
      rows: finder.found.reduce((sum, list) => sum + list.rows.length, 0),
    });
    let position = 0;
    async function* moveTo(top) {
      position = Math.max(0, Math.min(top, scroller.scrollHeight - scroller.clientHeight));
      scroller.scrollTo({top: position, behavior: "instant"});
      while (!(await reaction())) yield "waiting";
    }
    // A list that was found only now has lost its first rows, so the walk starts again.
    async function* copyRows() {
      if (finder.findNew()) {
        for (const list of finder.found) list.startAgain();
        yield* moveTo(0);
      }
      if (finder.found.length) yield "listing";
      for (const list of finder.found) list.record(offsetOf);
    }

    if (!isPage) scroller.scrollIntoView({block: "nearest", behavior: "instant"});
    observer.observe(scroller, {subtree: true, childList: true, characterData: true});
    try {
      for (let growths = 0; growths < MOST_GROWTHS; growths++) {
        const before = size();
        while (position + scroller.clientHeight < before.pixels - 1) {
          const reaches = finder.found.map(list => list.reach(position));
          const from = position;
          yield* moveTo(position + Math.min(scroller.clientHeight * SCREEN_SHARE, ...reaches));
          if (position <= from) break;
          yield "moved";
          yield* copyRows();
        }
        yield "at_end";
        yield* copyRows();
        const after = size();
        const hasGrown =
          after.pixels > before.pixels + 1 ||
          after.chars > before.chars + LEAST_GROWTH_CHARS ||
          after.rows > before.rows;
        if (!hasGrown) return true;
        if (scroller.innerHTML.length > maxChars) return false;
        if (!finder.found.length) {
          // What has loaded further up may have parts of its own that load in view.
          const tops = added.filter(node => node.checkVisibility()).map(offsetOf);
          yield* moveTo(tops.reduce((least, top) => Math.min(least, top), position));
        }
        added = [];
      }
      return false;
    } finally {
      observer.disconnect();
      scroller.scrollTo({top: 0, behavior: "instant"});
    }
  }

  async function* scrollAll(maxChars) {
    let isWhole = true;
    for (;;) {
      // Boxes go first, as the page itself may have no end.
      const waiting = [...elementsIn(document)].filter(each => !visited.has(each) && scrolls(each));
      const scroller = waiting.find(each => each != document.scrollingElement) ?? waiting[0];
      if (!scroller) break;
      visited.add(scroller);
      isWhole = (yield* scrollThrough(scroller, maxChars)) && isWhole;
    }
    if (visited.size) await reaction();
    return isWhole ? "done" : "endless";
  }

  // Painting is most of what a frame costs, and Chromium does not paint a transparent page. The sheet
  // is not part of the page's HTML.
  function stopPainting() {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("html {opacity: 0 !important}");
    document.adoptedStyleSheets.push(sheet);
  }

  const scrollOn = async maxChars => (await (walk ??= scrollAll(maxChars)).next()).value;
  Object.assign(window.__fetchwell, {stopPainting, scrollOn});
})();
