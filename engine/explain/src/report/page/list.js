// @ts-check
// A list of cards that grows as it is read. It is one stop for the Tab key, however long it is.

/** Lists grow by this many cards as they are scrolled, so that their length does not matter. */
const BATCH = 40;

/** Lets Tab reach a card and its controls, or pass them by. @param {Element} card @param {boolean} isCurrent */
function offer(card, isCurrent) {
  for (const stop of [card, ...card.querySelectorAll("summary, button:not(.variable)")]) {
    stop.setAttribute("tabindex", isCurrent ? "0" : "-1");
  }
}

/**
 * @template T
 * @param {HTMLElement} list @param {T[]} items @param {(item: T) => HTMLElement} card @param {() => void} onGrowth
 */
function fill(list, items, card, onGrowth) {
  const more = element("button", "more", "Show more");
  const watcher = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && more.click());
  let shown = 0;
  more.tabIndex = -1;
  more.onclick = () => {
    const cards = items.slice(shown, shown + BATCH).map(card);
    cards.forEach((made, index) => offer(made, shown + index === 0));
    more.before(...cards);
    shown += BATCH;
    if (shown >= items.length) {
      watcher.disconnect();
      more.remove();
    }
    onGrowth();
  };
  list.replaceChildren(...(items.length ? [] : [element("p", "faint", "Nothing fits the filters.")]), more);
  list.scrollTop = 0;
  watcher.observe(more);
  more.click();
}

/** The arrow keys go from card to card. @param {HTMLElement} list */
function steer(list) {
  /** @param {Event} event */
  const cardAt = (event) => (event.target instanceof Element ? event.target.closest("article") : null);
  list.addEventListener("focusin", (event) => {
    const card = cardAt(event);
    if (!card) return;
    list.querySelectorAll("article[tabindex='0']").forEach((earlier) => offer(earlier, false));
    offer(card, true);
  });
  list.addEventListener("keydown", (event) => {
    const card = cardAt(event);
    if (!card || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
    if (card.nextElementSibling instanceof HTMLButtonElement) card.nextElementSibling.click();
    const next = event.key === "ArrowDown" ? card.nextElementSibling : card.previousElementSibling;
    if (next instanceof HTMLElement) next.focus();
    event.preventDefault();
  });
}
