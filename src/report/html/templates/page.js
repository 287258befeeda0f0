// The filter by kind is in the style sheet. This adds the search, and undoes both for a link.
const search = document.getElementById("search");
const cards = [...document.querySelectorAll("article")];
const boxOf = (card) => document.getElementById(`show-${card.classList[0]}`);

function update() {
  const sought = search.value.trim().toLowerCase();
  for (const card of cards) {
    const isMiss = sought !== "" && !card.textContent.toLowerCase().includes(sought);
    card.classList.toggle("miss", isMiss);
  }
  for (const link of document.querySelectorAll(".index a")) {
    const card = document.getElementById(link.hash.slice(1));
    link.parentNode.classList.toggle("miss", card.classList.contains("miss"));
  }
  const shown = cards.filter((card) => boxOf(card).checked && !card.classList.contains("miss"));
  document.getElementById("shown").textContent =
    shown.length < cards.length ? `${shown.length} of ${cards.length} shown` : "";
}

if (search) {
  search.hidden = false;
  document.querySelector(".filters").addEventListener("input", update);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#finding']");
    if (!link) return;
    const card = document.getElementById(link.hash.slice(1));
    boxOf(card).checked = true;
    if (card.classList.contains("miss")) search.value = "";
    update();
  });
}
