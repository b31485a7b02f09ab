// Keeps the plan beside the study form up to date, in place of its "Update the plan" button.

const form = document.getElementById("study");
const button = document.getElementById("replan");
let pending;

async function replan() {
  pending?.abort();
  pending = new AbortController();
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const response = await fetch(form.action, { method: "POST", body, signal: pending.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const id of ["plan", "needed"]) document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
  } catch (error) {
    if (error.name !== "AbortError") button.hidden = false;
  }
}

if (button) {
  button.hidden = true;
  form.addEventListener("change", replan);
}
