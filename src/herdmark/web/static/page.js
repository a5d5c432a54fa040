// What all pages share: forms that go to the API, one-key acts, filters, and staying fresh.

export const $ = (selector) => document.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const REFRESH_MS = 10_000;

export function complain(text) {
  $("#problem").textContent = text;
  $("#problem").hidden = !text;
}

/** Runs `work` unless other work is under way, so that a key that is held down acts once. */
export async function attempt(work) {
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = "true";
  complain("");
  try {
    if (await work()) return; // another page is loading
  } catch (error) {
    complain(error instanceof TypeError ? "The service does not answer." : error.message);
  }
  document.body.ariaBusy = null;
}

export async function send(method, address, body) {
  const raw = body instanceof Blob;
  const answer = await fetch(address, {
    method,
    headers: { "content-type": raw ? "application/octet-stream" : "application/json" },
    body: raw ? body : JSON.stringify(body),
  });
  const content = await answer.json().catch(() => null);
  if (!answer.ok) throw new Error(content?.detail ?? answer.statusText);
  return content;
}

export function go(address) {
  if (address) location.assign(address);
  else location.reload();
  return true;
}

addEventListener("pageshow", () => (document.body.ariaBusy = null));

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  attempt(async () => {
    const fields = Object.fromEntries(new FormData(form, event.submitter));
    const answer = await send("POST", form.getAttribute("action"), fields);
    if (answer === null && form.dataset.empty) throw new Error(form.dataset.empty);
    if (form.dataset.then) await send("POST", form.dataset.then, {});
    return go(form.dataset.next);
  });
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = all("[data-key]").find((one) => one.dataset.key === key && one.offsetParent);
  if (!control || (event.repeat && !control.dataset.step)) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
});

const moments = all("[data-moment]");
function showMoment(wanted) {
  const place = Math.min(Math.max(wanted, 0), moments.length - 1);
  moments.forEach((moment, i) => {
    moment.hidden = i !== place;
    const image = moment.querySelector("image");
    if (Math.abs(i - place) <= 1) image.setAttribute("href", image.dataset.href);
  });
}
moments.forEach((moment, i) => {
  for (const button of all("[data-step]", moment)) {
    button.onclick = () => showMoment(i + Number(button.dataset.step));
  }
});
showMoment(moments.length >> 1);

for (const box of all("[data-filter]")) {
  box.oninput = () => {
    for (const row of all(`${box.dataset.filter} tbody tr`)) {
      const text = [row.textContent, ...all("input", row).map((input) => input.value)].join(" ");
      row.hidden = !text.toLowerCase().includes(box.value.trim().toLowerCase());
    }
  };
}

if ($("[data-refresh]")) {
  setInterval(async () => {
    if (document.hidden) return;
    try {
      const text = await (await fetch(location.href)).text();
      const fresh = new DOMParser().parseFromString(text, "text/html");
      if (!fresh.querySelector("[data-refresh]")) return go();
      $("main").replaceWith(fresh.querySelector("main"));
      complain("");
    } catch {
      complain("The service does not answer, so this page is out of date.");
    }
  }, REFRESH_MS);
}
