// A virtual list has only the rows that are in view. This finds such lists by the text that they
// lose during scrolling, copies their rows as they pass, and puts all of them back at the end.
(() => {
  const LEAST_ROWS_LOST = 3;
  const MOST_LISTS = 8;
  const lists = [];

  const textOf = node => node.textContent.trim();
  const topOf = element => element.getBoundingClientRect().top;
  const depthFirst = element => [element, ...element.querySelectorAll("*")];

  function pathTo(element, root) {
    const path = [];
    for (; element != root; element = element.parentElement)
      path.unshift([...element.parentElement.children].indexOf(element));
    return path;
  }

  class VirtualList {
    constructor(element, scroller, removedEarlier) {
      Object.assign(this, {element, scroller, removedEarlier, path: pathTo(element, scroller)});
      this.startAgain();
    }

    startAgain() {
      Object.assign(this, {rows: [], inView: [], seen: new Set()});
    }

    // Some pages replace the list's own element along with its rows.
    find() {
      if (!this.element?.isConnected)
        this.element = this.path.reduce((parent, at) => parent?.children[at], this.scroller);
      return this.element;
    }

    record(offsetOf) {
      const before = this.inView;
      const now = [...(this.find()?.children ?? [])]
        .filter(element => textOf(element) && element.checkVisibility())
        .map(element => ({element, text: textOf(element), offset: offsetOf(element)}))
        .filter(row => row.offset >= 0)
        .sort((one, other) => one.offset - other.offset);
      // Rows may shift as a list measures them, so one whose text is unique in view is known by that too.
      const count = (rows, text) => rows.filter(row => row.text == text).length;
      for (const {element, text, offset} of now) {
        const key = `${Math.round(offset)} ${text}`;
        const isKnown = this.seen.has(key) || (count(before, text) == 1 && count(now, text) == 1);
        if (!isKnown) this.rows.push(element.cloneNode(true));
        this.seen.add(key);
      }
      if (now.length) this.inView = now;
    }

    // How far the scroller may move with no row passing unseen.
    reach(position) {
      const last = this.inView.at(-1)?.offset ?? 0;
      return last > position + 1 ? last - position : Infinity;
    }

    restore() {
      // A feed that drops its oldest items does not bring them back when it is scrolled to the top.
      const recorded = new Set(this.rows.map(textOf));
      const dropped = this.removedEarlier.filter(row => !recorded.has(textOf(row)));
      const rows = [...(new Set(dropped.map(textOf)).size < LEAST_ROWS_LOST ? [] : dropped), ...this.rows];
      const shown = new Set([...(this.find()?.children ?? [])].map(textOf));
      if (rows.filter(row => !shown.has(textOf(row))).length >= LEAST_ROWS_LOST)
        this.element?.replaceChildren(...rows);
    }
  }

  class ListFinder {
    found = [];
    changedChildren = new Map();
    removedChildren = new Map();
    losses = 0;

    constructor(scroller) {
      this.scroller = scroller;
    }

    note({type, target, addedNodes, removedNodes}) {
      const removed = [...removedNodes].filter(textOf);
      const place = type == "characterData" ? target.parentElement : target;
      if (!place || this.found.some(list => list.element?.contains(place))) return;
      const rows = removed.filter(node => node instanceof Element);
      this.removedChildren.set(place, [...(this.removedChildren.get(place) ?? []), ...rows]);
      const lost = removed.flatMap(node => (node instanceof Element ? depthFirst(node) : [node]));
      this.losses += type == "characterData" ? 1 : lost.length;
      const added = [...addedNodes].filter(node => node instanceof Element).flatMap(depthFirst);
      for (let child of [place, ...added])
        for (let parent; child != this.scroller && (parent = child.parentElement); child = parent) {
          const children = this.changedChildren.get(parent) ?? new Set();
          if (children.has(child)) break;
          this.changedChildren.set(parent, children.add(child));
        }
    }

    // The list is the element with the most changed children that lie one below another.
    findNew() {
      if (this.losses < LEAST_ROWS_LOST || lists.length >= MOST_LISTS) return false;
      let best, mostRows = 1;
      for (const [parent, children] of this.changedChildren) {
        const isKnown = lists.some(list => parent.contains(list.find()) || list.element?.contains(parent));
        if (isKnown || !this.scroller.contains(parent)) continue;
        const rows = new Set([...children].filter(child => child.isConnected).map(topOf)).size;
        if (rows > mostRows) [best, mostRows] = [parent, rows];
      }
      if (!best) return false;
      const list = new VirtualList(best, this.scroller, this.removedChildren.get(best) ?? []);
      lists.push(list);
      this.found.push(list);
      this.losses = 0;
      return true;
    }
  }

  Object.assign(window.__fetchwell, {ListFinder, restoreRows: () => lists.forEach(list => list.restore())});
})();
