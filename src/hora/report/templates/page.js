// The report reads well without this. It adds the finder, the enlarged screenshots and links into folded parts.
const one = (selector) => document.querySelector(selector);
const features = [...document.querySelectorAll("#features .feature")];

function filter() {
  const wanted = one("#find").value.trim().toLowerCase();
  for (const feature of features) {
    const done = one("#unaccepted").checked && feature.dataset.state === "accepted";
    feature.hidden = done || !(feature.words ??= feature.textContent.toLowerCase()).includes(wanted);
  }
  one("#shown").value = `${features.filter((feature) => !feature.hidden).length} of ${features.length} shown`;
}

function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target) return;
  if (target.hidden) {
    one("#find").value = "";
    one("#unaccepted").checked = false;
    filter();
  }
  for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  if (target.matches("details")) setTimeout(() => target.querySelector("summary").focus());
}

if (one(".finder")) {
  one(".finder").hidden = false;
  one(".finder").addEventListener("input", filter);
}

document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  const picture = target.closest(".shots button")?.querySelector("img");
  if (link) reveal(link.hash);
  if (target === one("#zoom")) target.close();
  if (picture) {
    one("#zoom-title").textContent = picture.alt;
    one("#zoom div").replaceChildren(picture.cloneNode());
    one("#zoom").showModal();
  }
});
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((part) => (part.open = true)));
reveal(location.hash);
