// The server refuses an oversized file too, but a browser that is still sending shows that as a broken connection.
const input = document.querySelector("[data-max-bytes]");
const button = input.form.querySelector("button");
const label = button.textContent;

input.addEventListener("change", () => {
  const limit = Number(input.dataset.maxBytes);
  const tooLarge = input.files[0]?.size > limit;
  input.setCustomValidity(tooLarge ? `The file is larger than ${limit / 2 ** 20} MB. Compress it with gzip, or split it.` : "");
  input.reportValidity();
});

input.form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "Uploading…" }));
addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
