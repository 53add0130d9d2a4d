"use strict";
const form = document.getElementById("sheet");
const given = form.dataset;
const typedId = document.getElementById("student");
const notice = document.getElementById("status");
const fields = [...form.querySelectorAll("[name]")];
const labels = [...new Set(fields.map((field) => field.name))];
const isTicked = (field) => field.type === "radio" || field.type === "checkbox";
const fill = (phrase, values) => phrase.replace(/\{(\w+)\}/g, (all, name) => values[name] ?? all);

function answer(label) {
  return fields
    .filter((field) => field.name === label && (field.checked || !isTicked(field)))
    .map((field) => field.value)
    .join(", ");
}

function tell(text, tone) {
  notice.textContent = text;
  notice.className = tone;
}

function count() {
  const answered = labels.filter((label) => answer(label).trim()).length;
  document.getElementById("count").textContent = fill(given.answered, { answered, count: labels.length });
}

/* Several people may sit one numbered version in one browser, so their answers are kept by ID. */
let owner = "";
const store = () => `${given.store} ${owner}`;

function guarded(action) {
  try {
    action();
  } catch {
    tell(given.lost, "bad");
  }
  count();
}

function keep() {
  localStorage.setItem(store(), JSON.stringify(Object.fromEntries(labels.map((label) => [label, answer(label)]))));
  if (typedId) sessionStorage.setItem(given.store, JSON.stringify([owner, typedId.value]));
  /* A file saved before this change is out of date. */
  tell("", "");
}

function restore(wanted = labels) {
  const kept = JSON.parse(localStorage.getItem(store())) ?? {};
  for (const field of fields.filter(({ name }) => wanted.includes(name))) {
    const value = kept[field.name] ?? "";
    if (isTicked(field)) field.checked = value.split(", ").includes(field.value);
    else field.value = value;
  }
}

function claim() {
  const nobodys = owner ? null : store();
  owner = typedId.value.trim().toLowerCase();
  /* What is on the page goes with a corrected ID, but never over another person's answers. */
  const swapped = !nobodys && localStorage.getItem(store()) !== null;
  restore(labels.filter((label) => swapped || !answer(label)));
  keep();
  if (owner && nobodys) localStorage.removeItem(nobodys);
}

function begin() {
  if (typedId) [owner, typedId.value] = JSON.parse(sessionStorage.getItem(given.store)) ?? ["", ""];
  restore();
  if (typedId) claim();
}

function now() {
  const time = new Date();
  const east = -time.getTimezoneOffset();
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const local = new Date(time.getTime() + east * 60000).toISOString().slice(0, 19);
  return `${local}${east < 0 ? "-" : "+"}${two(Math.abs(east) / 60)}:${two(Math.abs(east) % 60)}`;
}

function save() {
  const student = given.student || typedId.value.trim();
  if (!student) {
    typedId.focus();
    return tell(given.nameless, "bad");
  }
  const details = [["student", student], ["sheet", given.sheet], ["saved", now()]];
  const entries = [...details, ...labels.map((label) => [label, answer(label)])];
  /* Indented, no line of a written answer can pass for another part's. */
  const lines = entries.map(([name, value]) =>
    `${name}: ${value.trim().split(/\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]/).join("\n  ")}`.trimEnd());
  const link = document.createElement("a");
  link.download = `answers-${student.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "_")}.txt`;
  link.href = URL.createObjectURL(new Blob([lines.join("\n") + "\n"], { type: "text/plain;charset=utf-8" }));
  link.click();
  tell(fill(given.saved, { file: link.download }), "good");
}

form.addEventListener("input", () => guarded(keep));
typedId?.addEventListener("change", () => guarded(claim));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("click", ({ target }) => {
  if (!target.dataset.clears) return;
  for (const field of fields) if (field.name === target.dataset.clears) field.checked = false;
  guarded(keep);
});
document.getElementById("save").addEventListener("click", save);
/* Another tab with the same sheet must not write old answers over new ones. */
addEventListener("storage", ({ key }) => key === store() && guarded(restore));
guarded(begin);
