"use strict";
const byId = (id) => document.getElementById(id);
const form = byId("sheet");
const given = form.dataset;
const typedId = byId("student");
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

function tell(text, tone = "") {
  byId("status").textContent = text;
  byId("status").className = tone;
}

/* A draft is one person's answers by label. Several people may sit a numbered version in one
   browser, so each draft has an owner: an ID in lower case, or a name that no trimmed ID can have.
   NAMELESS begins the owner of what one tab typed before any ID. SET_ASIDE, before an ID, owns a
   copy of the answers that were moved away from that ID. */
const NAMELESS = " ";
const SET_ASIDE = "\t";
const keyOf = (owner) => `${given.store} ${owner}`;
const isNameless = (owner) => owner.startsWith(NAMELESS);
const newNameless = () => NAMELESS + Date.now() + Math.random();
const answered = (draft) => labels.filter((label) => draft[label]?.trim());

/* Drafts that the browser refused to store last only as long as the page. */
const unstored = new Map();

/* Merely naming a store throws where the browser blocks it. */
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

function read(owner) {
  return unstored.get(owner) ?? attempt(() => JSON.parse(localStorage.getItem(keyOf(owner)))) ?? {};
}

function write(owner, draft) {
  unstored.set(owner, draft);
  attempt(() => {
    localStorage.setItem(keyOf(owner), JSON.stringify(draft));
    unstored.delete(owner);
  });
}

/* Where both drafts answer a part, the one displaced is listed under `replaced`. */
function merge(source, target) {
  const [from, to] = [read(source), read(target)];
  const replaced = [...(to.replaced ?? []), ...(from.replaced ?? [])];
  for (const label of answered(from)) {
    if (to[label]?.trim() && to[label] !== from[label]) replaced.push(`${label}: ${to[label]}`);
    to[label] = from[label];
  }
  write(target, { ...to, replaced: [...new Set(replaced)] });
}

function move(source, target) {
  merge(source, target);
  /* The stored copy goes only when the new one is stored too. */
  if (unstored.has(target)) return unstored.set(source, {});
  unstored.delete(source);
  attempt(() => localStorage.removeItem(keyOf(source)));
}

/* What this tab remembers over a reload. `offer` owns answers that may be this person's: only
   they can say whether a new ID is a correction or a new student. `typed` is whether they have
   changed an answer since the ID last changed. */
const tab = { owner: typedId ? newNameless() : "", id: "", offer: null, typed: false };

function remember() {
  if (typedId) attempt(() => sessionStorage.setItem(`${given.store} tab`, JSON.stringify(tab)));
}

function showDraft() {
  const draft = read(tab.owner);
  for (const field of fields) {
    const value = draft[field.name] ?? "";
    if (isTicked(field)) field.checked = value.split(", ").includes(field.value);
    else field.value = value;
  }
  if (typedId) {
    byId("replaced").hidden = !draft.replaced?.length;
    byId("replaced").querySelector("pre").textContent = draft.replaced?.join("\n") ?? "";
    byId("offer").hidden = tab.offer === null;
    const student = tab.offer?.trim().toUpperCase();
    const question = isNameless(tab.offer ?? "") ? given.offerNameless : given.offer;
    byId("offer").querySelector("p").textContent = fill(question, { student });
  }
  changed();
}

/* A file saved or copied before a change is out of date, so nothing more is said of it. */
function changed() {
  remember();
  /* A browser's own "Save page" keeps attributes, but not what was typed into the fields. */
  given.answers = answerFile(given.student || typedId.value.trim());
  const counts = { answered: answered(read(tab.owner)).length, count: labels.length };
  byId("count").textContent = fill(given.answered, counts);
  byId("copy").hidden = byId("text").hidden = true;
  tell(unstored.size ? given.lost : "", "bad");
}

function keep() {
  const answers = Object.fromEntries(labels.map((label) => [label, answer(label)]));
  write(tab.owner, { ...read(tab.owner), ...answers });
  tab.typed = true;
  changed();
}

function followId() {
  const [before, id] = [tab.owner, typedId.value.trim().toLowerCase()];
  if (id === before || (!id && isNameless(before))) return;
  tab.owner = id || newNameless();
  if (isNameless(before)) move(before, tab.owner);
  else if (answered(read(before)).length && (tab.typed || tab.offer === null)) tab.offer = before;
  const offers = [tab.offer, read(tab.owner).offer, SET_ASIDE + id];
  tab.typed = false;
  setOffer(offers.find((owner) => owner && owner !== tab.owner && answered(read(owner)).length) ?? null);
}

/* The draft holds the offer too: once the tab is closed, nobody could recall a mistyped ID. */
function setOffer(offer) {
  tab.offer = offer;
  write(tab.owner, { ...read(tab.owner), offer });
  showDraft();
}

function settleOffer(accepted) {
  if (accepted) {
    /* If the answers were not theirs to take, the rightful owner is offered the copy. */
    if (tab.offer === tab.offer.trim()) merge(tab.offer, SET_ASIDE + tab.offer);
    move(tab.offer, tab.owner);
  }
  setOffer(null);
  typedId.focus();
}

/* The owner of the latest answers that a tab left without an ID. */
function abandoned() {
  const owners = Object.keys(localStorage)
    .filter((key) => key.startsWith(keyOf(NAMELESS)))
    .map((key) => key.slice(keyOf("").length));
  return owners.filter((owner) => answered(read(owner)).length).sort().pop() ?? null;
}

function now() {
  const time = new Date();
  const east = -time.getTimezoneOffset();
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const local = new Date(time.getTime() + east * 60000).toISOString().slice(0, 19);
  return `${local}${east < 0 ? "-" : "+"}${two(Math.abs(east) / 60)}:${two(Math.abs(east) % 60)}`;
}

/* Each entry is one line at the margin. Its other lines are indented, even the empty ones, so
   that nothing typed can pass for another part's answer. */
function answerFile(student) {
  const details = { format: "qbank answers 2", student, sheet: given.sheet, saved: now() };
  const entries = [...Object.entries(details), ...labels.map((label) => [label, answer(label)])];
  const lineBreak = /\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]/;
  const lines = entries.map(([name, value]) => `${name}: ${value.trim().split(lineBreak).join("\n  ")}`);
  return lines.map((line) => `${line.trimEnd()}\n`).join("");
}

function save() {
  if (typedId) followId();
  const student = given.student || typedId.value.trim();
  if (!student) {
    tell(given.nameless, "bad");
    return typedId.focus();
  }
  /* Someone who corrects their ID and saves at once would hand in a file without their work. */
  if (tab.offer !== null && !tab.typed) {
    tell(given.undecided, "bad");
    return byId("offer").focus();
  }
  const text = answerFile(student);
  const link = document.createElement("a");
  link.download = `answers-${student.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "_")}.txt`;
  /* A page is never told whether its download arrived, so the way round is always offered. */
  byId("text").querySelector("textarea").value = text;
  byId("copy").hidden = false;
  tell(fill(given.saved, { file: link.download }));
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
  link.click();
}

async function copy() {
  const box = byId("text").querySelector("textarea");
  byId("text").hidden = false;
  box.focus();
  box.select();
  try {
    await navigator.clipboard.writeText(box.value);
    tell(given.copied);
  } catch {
    tell(given.notCopied);
  }
  box.scrollIntoView({ block: "nearest" });
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => target.name && keep());
form.addEventListener("click", ({ target }) => {
  if (!target.dataset.clears) return;
  const options = fields.filter((field) => field.name === target.dataset.clears);
  for (const option of options) option.checked = false;
  /* The button is about to vanish, and the focus must not go with it. */
  options[0].focus();
  keep();
});
byId("save").addEventListener("click", save);
byId("copy").addEventListener("click", copy);

/* Another tab with the same sheet must not write old answers over new ones. */
addEventListener("storage", ({ key, newValue }) => key === keyOf(tab.owner) && newValue && showDraft());
addEventListener("pageshow", ({ persisted }) => persisted && showDraft());
addEventListener("beforeunload", (event) => {
  if ([...unstored.values()].some((draft) => answered(draft).length)) event.preventDefault();
});

/* The footer's height varies with its message, and the browser must scroll the focus clear of it. */
const footer = form.querySelector("footer");
new ResizeObserver(() => {
  document.documentElement.style.scrollPaddingBottom = `${footer.offsetHeight + 16}px`;
}).observe(footer);
form.addEventListener("focusin", ({ target }) => {
  /* For a text area, browsers bring only the caret into view. A click must not move its target. */
  if (target.matches("textarea:not(:hover)")) target.scrollIntoView({ block: "nearest" });
});

if (typedId) {
  const remembered = attempt(() => JSON.parse(sessionStorage.getItem(`${given.store} tab`)));
  Object.assign(tab, remembered ?? { offer: attempt(abandoned) });
  typedId.value = tab.id;
  typedId.addEventListener("input", () => {
    tab.id = typedId.value;
    changed();
  });
  typedId.addEventListener("change", followId);
  byId("mine").addEventListener("click", () => settleOffer(true));
  byId("not-mine").addEventListener("click", () => settleOffer(false));
  followId();
}
showDraft();
byId("no-script")?.remove();
