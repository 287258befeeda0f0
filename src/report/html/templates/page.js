// The filter by kind is in the style sheet. This adds the search, and undoes both for a link.
const search = document.getElementById("search");
const cards = [...document.querySelectorAll("article")];
const boxes = [...document.querySelectorAll(".filters [type=checkbox]")];
const boxesOf = (card) =>
  card.dataset.kinds.split(" ").map((kind) => document.getElementById(`show-${kind}`));
const isShown = (card) =>
  !card.classList.contains("miss") && boxesOf(card).some((box) => box.checked);
const texts = new Map();

// What the search reads of a card: all but its line numbers and commands.
function textOf(card) {
  if (!texts.has(card)) {
    const walker = document.createTreeWalker(card, NodeFilter.SHOW_TEXT);
    let text = "";
    while (walker.nextNode()) {
      const node = walker.currentNode;
      if (!node.parentElement.closest(".code i, .place, .command")) text += ` ${node.data}`;
    }
    texts.set(card, text.normalize().replace(/\s+/g, " "));
  }
  return texts.get(card);
}

// A name that a file defines matches only as a whole, so R1 finds neither R19 nor R1.2. So does
// anything else that ends in a digit. Other text matches anywhere, in either case.
function patternFor(sought) {
  const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const letter = "\\p{ID_Continue}";
  const whole = (text) => `(?<!${letter}[.-]?)(?:${text})(?![.-]?${letter})`;
  const names = search.dataset.names.split(" ").filter((name) => name.toLowerCase() === sought);
  if (names.length > 0) return new RegExp(whole(names.map(escape).join("|")), "u");
  return new RegExp(/\d$/.test(sought) ? whole(escape(sought)) : escape(sought), "iu");
}

function update() {
  const sought = search.value.normalize().trim().replace(/\s+/g, " ").toLowerCase();
  const pattern = patternFor(sought);
  for (const card of cards) {
    const isMiss = sought !== "" && !pattern.test(textOf(card));
    card.classList.toggle("miss", isMiss);
  }
  for (const link of document.querySelectorAll(".index a")) {
    const card = document.getElementById(link.hash.slice(1));
    link.parentNode.classList.toggle("miss", card.classList.contains("miss"));
  }
  const shown = cards.filter(isShown);
  for (const section of document.querySelectorAll(".cards")) {
    const hasHit = [...section.querySelectorAll("article")].some(isShown);
    section.classList.toggle("miss", shown.length < cards.length && !hasHit);
  }
  document.getElementById("shown").textContent =
    shown.length < cards.length ? `${shown.length} of ${cards.length} shown` : "";
}

// Undoes as much of the search and the filters as hides a link's target. Returns it if they did.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  const isCard = cards.includes(target);
  const isHidden = () => (isCard ? !isShown(target) : target?.matches(".cards.miss"));
  if (!isHidden()) return null;
  if (target.classList.contains("miss")) search.value = "";
  update();
  if (isHidden()) for (const box of isCard ? boxesOf(target) : boxes) box.checked = true;
  update();
  return target;
}

// Each entry in the browser's history keeps its own search and filters.
function remember() {
  history.replaceState({ sought: search.value, ticks: boxes.map((box) => box.checked) }, "");
}

function arrive() {
  if (history.state) {
    search.value = history.state.sought;
    boxes.forEach((box, place) => (box.checked = history.state.ticks[place] ?? true));
  }
  update();
  if (!history.state) reveal(location.hash)?.scrollIntoView();
  remember();
}

if (search) {
  const filters = document.querySelector(".filters");
  const main = document.querySelector("main");
  search.hidden = false;
  filters.addEventListener("input", (event) => {
    update();
    remember();
    // What is left starts under the bar. A tick box that has not scrolled stays under the pointer.
    if (event.target === search || main.getBoundingClientRect().top < 0) main.scrollIntoView();
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // A link to the current address makes no entry of its own, which Back needs.
    if (reveal(link.hash) && link.hash === location.hash) history.pushState(null, "");
  });
  addEventListener("popstate", arrive);
  addEventListener("pageshow", arrive);
  const measure = () => main.style.setProperty("--bar", `${filters.offsetHeight}px`);
  new ResizeObserver(measure).observe(filters);
}
