// Keeps the plan beside a study's or a wave's form up to date, in place of its "Update the plan" button.

const PAUSE_IN_TYPING = 300; // ms
const form = document.getElementById("study");
const button = document.getElementById("replan");
const plan = document.getElementById("plan");
let timer, pending;

// Other runs may have other classes. Names that were typed stay.
function offerClasses(page) {
  const box = form.elements.class_names;
  if (!box || box.value !== box.dataset.offered) return;
  const { offered } = page.getElementById(box.id).dataset;
  if (offered !== box.value) box.value = box.dataset.offered = offered;
}

async function replan() {
  pending = new AbortController();
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const response = await fetch(form.action, { method: "POST", body, signal: pending.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of form.querySelectorAll("#plan, #needed")) part.replaceChildren(...page.getElementById(part.id).childNodes);
    offerClasses(page);
    plan.ariaBusy = null;
    button.hidden = true;
  } catch (error) {
    if (error.name !== "AbortError") button.hidden = false;
  }
}

// The plan is dimmed at once, so that one for other values is never taken for this design's.
function replanSoon() {
  pending?.abort();
  clearTimeout(timer);
  plan.ariaBusy = "true";
  timer = setTimeout(replan, PAUSE_IN_TYPING);
}

if (button) {
  button.hidden = true;
  form.addEventListener("input", replanSoon);
  // Going back restores what was typed, beside the plan that the page first came with.
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") replanSoon();
}
