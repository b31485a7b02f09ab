// Keeps the most queries that the attack form would make in step with its fields.
const note = document.getElementById("most-queries");
const form = note?.closest("form");
let asking;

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

form?.addEventListener("input", showMostQueries);
if (form) addEventListener("pageshow", showMostQueries);
