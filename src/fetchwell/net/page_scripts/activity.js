// Runs before the page's own scripts, and keeps track of what the page is still waiting for.
(() => {
  const LONGEST_TIMER_MS = 3000;
  const LONGEST_DEBOUNCE_MS = 250;
  const LONGEST_WAIT_MS = 1000;
  const {setTimeout, setInterval, clearTimeout, requestAnimationFrame, requestIdleCallback} = window;

  // A page with a short timer running may be about to show more content.
  const timers = new Map();
  let inObserver = false;
  let listens = false;
  let isFrameDue = false;

  function track(id, delay, repeats) {
    const onScroll = !repeats && (inObserver || window.event?.type == "scroll");
    if (!(delay > LONGEST_TIMER_MS)) timers.set(id, {delay, onScroll});
    return id;
  }

  window.setTimeout = (run, delay, ...rest) => {
    const id = track(setTimeout(run, delay, ...rest), delay, false);
    setTimeout(() => timers.delete(id), delay);
    return id;
  };
  window.setInterval = (run, delay, ...rest) => track(setInterval(run, delay, ...rest), delay, true);
  window.clearTimeout = window.clearInterval = id => {
    timers.delete(id);
    clearTimeout(id);
  };
  window.IntersectionObserver = class extends IntersectionObserver {
    constructor(callback, options) {
      super(function (...args) {
        inObserver = true;
        try {
          callback.apply(this, args);
        } finally {
          inObserver = false;
        }
      }, options);
      listens = true;
    }
  };
  const {addEventListener} = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    listens ||= type == "scroll" || type == "scrollend";
    return addEventListener.call(this, type, ...rest);
  };

  const scrollTimers = () => [...timers.values()].filter(timer => timer.onScroll);

  // Scroll events and intersections are delivered with a frame, and the work that they start ends
  // before the page is idle. Some pages are never idle, so the wait for both has a limit.
  function idle() {
    isFrameDue = true;
    return new Promise(resolve => {
      setTimeout(() => resolve(false), LONGEST_WAIT_MS);
      requestAnimationFrame(() => {
        isFrameDue = false;
        requestIdleCallback(() => resolve(true));
      });
    });
  }

  // Waits for the page to react to a scroll, and returns false if it has had no frame to do so in.
  async function reaction() {
    await idle();
    if (isFrameDue) return false;
    // Many pages react only once scrolling has paused. Timers fire in order, so theirs comes before
    // ours however slow the machine is, which a look at the clock would not ensure.
    let isPatient = true;
    setTimeout(() => (isPatient = false), LONGEST_WAIT_MS);
    const isDebouncing = () => scrollTimers().some(timer => !(timer.delay > LONGEST_DEBOUNCE_MS));
    while (isPatient && isDebouncing()) await idle();
    return true;
  }

  async function state() {
    const isIdle = await idle();
    return {
      chars: document.documentElement?.textContent.length ?? 0,
      is_loading: document.readyState != "complete",
      has_work: !isIdle || timers.size > 0,
      has_scroll_work: scrollTimers().length > 0,
    };
  }

  function* elementsIn(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* elementsIn(element.shadowRoot);
    }
  }

  // A page learns of scrolling by an event, by an observer, or by looking again and again.
  const noticesScrolling = () =>
    listens || timers.size > 0 || [window, document, ...elementsIn(document)].some(each => each.onscroll);

  function html(limit) {
    window.__fetchwell.restoreRows();
    for (const fallback of document.querySelectorAll("noscript")) fallback.replaceChildren();
    const shadowRoots = [...elementsIn(document)].map(element => element.shadowRoot).filter(Boolean);
    const root = document.documentElement;
    const start = root.cloneNode().outerHTML.replace(/<\/html>$/, "");
    return ("<!doctype html>" + start + root.getHTML({shadowRoots})).slice(0, limit + 1).toWellFormed();
  }

  Object.defineProperty(window, "__fetchwell", {value: {reaction, state, elementsIn, noticesScrolling, html}});
})();
