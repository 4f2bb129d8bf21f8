const entries = [...document.querySelectorAll("#library > details")];
const texts = entries.map((entry) => entry.firstElementChild.textContent.toLowerCase());
document.querySelector("#filter")?.addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/);
  entries.forEach((entry, place) => (entry.hidden = !words.every((word) => texts[place].includes(word))));
});
