// Editing the roster, and uploading files.

import { $, all, attempt, go, send } from "./page.js";

const rows = $("#roster tbody");
const saved = () => (sessionStorage.setItem("saved", "yes"), go());
$("#saved").hidden = !sessionStorage.getItem("saved");
sessionStorage.removeItem("saved");

rows.addEventListener("input", () => ($("#saved").hidden = true));
rows.addEventListener("click", (event) => {
  if (event.target.matches("[data-remove-row]")) event.target.closest("tr").remove();
});

$("#add-row").onclick = () => {
  rows.append($("#new-row").content.cloneNode(true));
  rows.lastElementChild.querySelector("input").focus();
};

$("#save-roster").onclick = () =>
  attempt(async () => {
    if (!all("input", rows).every((input) => input.reportValidity())) return false;
    const cells = (row) => Object.fromEntries(all("input", row).map((one) => [one.name, one.value]));
    await send("PUT", "/api/roster", all("tr", rows).map(cells));
    return saved();
  });

for (const input of all("[data-upload]")) {
  input.onchange = () =>
    attempt(async () => {
      const [file] = input.files;
      input.value = "";
      if (file.size > input.dataset.limit) {
        throw new Error(`${file.name}: larger than the limit of ${input.dataset.limit / 1e6} MB`);
      }
      await send("PUT", `${input.dataset.upload}?${new URLSearchParams({ name: file.name })}`, file);
      return saved();
    });
}
