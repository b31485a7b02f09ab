// The pages work without this. It adds number keys, active time, and answers that outlive a dropped connection.

const main = document.querySelector("main");
const offline = document.getElementById("offline");
const inPlace = main.hasAttribute("data-in-place") && "timeout" in AbortSignal; // older browsers post the form
const UNSENT = "unsent answer";
const GIVE_UP_ON_A_REQUEST_MS = 25000;
const LONGEST_PAUSE_MS = 8000;

let earlierMs = 0;
let shownAt = document.hidden ? null : performance.now();
const activeMs = () => earlierMs + (shownAt === null ? 0 : performance.now() - shownAt);

function restartClock(from) {
  earlierMs = from;
  shownAt = document.hidden ? null : performance.now();
}
document.addEventListener("visibilitychange", () => restartClock(activeMs()));

// Storage is forbidden in some private windows, which only costs the answer if the tab is closed while offline.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

// Sending twice is safe: the server keeps the first answer to a step and ignores the rest.
async function deliver(body) {
  for (let pause = 500; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      const signal = AbortSignal.timeout(GIVE_UP_ON_A_REQUEST_MS);
      const response = await fetch(location.pathname, { method: "POST", body, signal, headers: { "X-In-Place": "1" } });
      const ours = response.headers.has("X-Volunteer-Page");
      if (ours && response.status < 500) return { ok: response.ok, html: await response.text() };
    } catch {
      // No connection.
    }
    offline.textContent = offline.dataset.text;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

async function send(body) {
  main.setAttribute("aria-busy", "true");
  for (const input of main.querySelectorAll("[name=choice]")) input.disabled = input.value !== body.get("choice");
  withStorage((storage) => storage.setItem(UNSENT, body));
  const { ok, html } = await deliver(body);
  withStorage((storage) => storage.removeItem(UNSENT));
  if (!ok) return location.replace(location.pathname);
  main.innerHTML = html;
  main.removeAttribute("aria-busy");
  offline.textContent = "";
  scrollTo(0, 0);
  const heading = main.querySelector("h1");
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true }); // so that a screen reader starts on the new page
  restartClock(0);
}

main.addEventListener("submit", (event) => {
  if (!inPlace || !event.target.matches(".step")) return;
  event.preventDefault();
  if (main.hasAttribute("aria-busy")) return;
  const body = new URLSearchParams(new FormData(event.target));
  body.set("ms", Math.round(activeMs()));
  send(body);
});

// The second half of a double click would land on the next page.
main.addEventListener("click", (event) => event.detail > 1 && event.target.closest(".step button") && event.preventDefault());

main.addEventListener("keydown", (event) => {
  const form = main.querySelector(".step");
  if (!form || event.ctrlKey || event.metaKey || event.altKey) return;
  if (/^[1-9]$/.test(event.key)) {
    const option = form.querySelector(`[name=choice][value="${event.key}"]:enabled`);
    option?.click();
    option?.focus({ preventScroll: true });
  } else if (event.key === "Enter" && !event.target.matches("a, summary")) {
    event.preventDefault();
    if (!event.repeat) form.querySelector("button").click();
  }
});

const unsent = new URLSearchParams(withStorage((storage) => storage.getItem(UNSENT)) ?? "");
if (inPlace && unsent.get("step") === main.querySelector("[name=step]")?.value) send(unsent);
