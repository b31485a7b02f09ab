// Keeps the attack form's methods in step with its victim, and the most queries that it would make with its fields.
const note = document.getElementById("most-queries");
const form = note?.closest("form");
let asking;

// The ticks follow the victim until they are the user's own, who then loses only those that cannot run.
function suitMethods(toDefault) {
  const suited = JSON.parse(document.getElementById("methods-by-victim").textContent)[form.elements.victim.value];
  const boxes = [...form.elements.methods];
  const hadTicks = boxes.some((box) => box.checked);
  for (const box of boxes) {
    box.disabled = suited.unable.includes(box.value);
    box.checked &&= !box.disabled;
  }
  if (toDefault || (hadTicks && !boxes.some((box) => box.checked))) {
    for (const box of boxes) box.checked = suited.default.includes(box.value);
  }
}

async function showMostQueries() {
  const query = new URLSearchParams({ texts_of: note.dataset.textsOf ?? "" });
  for (const name of ["dataset", "victim", "count", "query_budget"]) query.set(name, form.elements[name].value);
  for (const method of new FormData(form).getAll("methods")) query.append("methods", method);
  asking?.abort();
  asking = new AbortController();
  try {
    const response = await fetch(`${note.dataset.url}?${query}`, { signal: asking.signal, redirect: "error" });
    note.innerHTML = response.ok ? await response.text() : "";
  } catch (error) {
    if (error.name !== "AbortError") note.replaceChildren(); // no figure is better than a stale one
  }
}

form?.addEventListener("input", ({ target }) => {
  if (target.name === "methods") form.dataset.methodsChosen = "";
  if (target.name === "victim") suitMethods(!("methodsChosen" in form.dataset));
  showMostQueries();
});
addEventListener("pageshow", () => {
  if (!form) return;
  suitMethods(false);
  showMostQueries();
});
