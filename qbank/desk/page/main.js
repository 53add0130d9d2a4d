/* The frame round the three views: the list of piles, progress, and the keys that work anywhere. */
import { answers } from "desk/answers";
import { boxes } from "desk/boxes";
import { cases } from "desk/cases";
import { byId, h, kbd, say } from "desk/dom";
import { STOOD, advance, current, desk, isBehind, left, open, start, turnPile, undo } from "desk/queue";
import { store } from "desk/stores";

let closed = false, drawn = null;

const done = {
  draw: () => [h("div.finished", {},
    h("h2", {}, closed ? "The desk is closed" : "Nothing is waiting"),
    h("p.soft", {}, closed ? "qbank is grading again, and its summary is in the terminal. You can close this tab."
      : store.packed ? ["Save your marks with ", kbd("Ctrl S"), ", and send that file back."]
      : ["Look over any pile, or press ", kbd("Ctrl Enter"), " to finish and write the gradebook."]),
  )],
  onKey: () => false,
  keys: () => [],
  focus() {},
};

const updating = { ...done, draw: () => [h("div.finished", {}, h("p.soft", {}, "Updating the queue…"))] };

function view() {
  if (closed) return done;
  if (!current()) return isBehind() ? updating : done;
  return current().byHand ? answers : { answers, boxes, cases }[desk.pile.view];
}

function pileButton(pile) {
  const waiting = left(pile), all = pile.cards.length;
  const count = pile.id === STOOD ? h("span.soft", {}, String(all))
    : waiting ? h("span.count", {}, String(waiting)) : h("span.good", {}, "✓");
  return h(
    `button.pile.${pile === desk.pile ? "current" : ""}`,
    { tabIndex: -1, title: pile.title, onclick: () => closed || open(pile.id) },
    h("span", {}, pile.labels && h("span.soft", {}, `${pile.labels} `), pile.title), count,
  );
}

desk.drawProgress = () => {
  const piles = desk.piles.filter(pile => pile.cards.length);
  const all = piles.reduce((n, pile) => n + (pile.id === STOOD ? 0 : pile.cards.length), 0);
  const waiting = piles.reduce((n, pile) => n + left(pile), 0);
  byId("title").textContent = desk.title;
  Object.assign(byId("progress"), { max: all || 1, value: all ? all - waiting : 1 });
  byId("left").textContent = `${all - waiting} of ${all} done`;
  byId("piles").replaceChildren(...piles.map(pileButton));
  byId("saved").textContent = desk.saving ? "Saving…" : store.status();
};

desk.draw = () => {
  const shown = view(), place = byId("view"), same = drawn === current();
  // Drawing the same card again must not lose what the marker is in the middle of.
  const typing = same && place.contains(document.activeElement) && document.activeElement;
  const scrolled = [".paper", "aside"].map(part => [part, place.querySelector(part)?.scrollTop]);
  place.replaceChildren();
  place.append(...shown.draw(same));
  for (const input of place.querySelectorAll("input")) input.dataset.drawn = input.value;
  shown.focus();
  const again = typing?.name && place.querySelector(`[name=${typing.name}]`);
  // The other views keep what is typed themselves.
  if (again && (shown !== boxes || typing.value !== typing.dataset.drawn)) {
    if (shown === boxes) again.value = typing.value;
    again.focus();
    again.setSelectionRange(typing.selectionStart, typing.selectionEnd);
  }
  if (same) for (const [part, top] of scrolled) place.querySelector(part)?.scrollTo(0, top);
  drawn = current();
  const keys = closed ? [] : [...shown.keys(), ["Ctrl Z", "undo"], ["PgUp PgDn", "piles"]];
  byId("keys").replaceChildren(...keys.map(([key, what]) => h("span", {}, kbd(key), ` ${what}`)));
  desk.drawProgress();
  document.querySelector(".pile.current")?.scrollIntoView({ block: "nearest" });
};

async function save() {
  if (!store.packed) say("Grading again…");
  await store.save().then(line => say(line, "good"), error => say(error.message, "bad"));
  desk.drawProgress();
}

async function finish() {
  if (store.packed) return save();
  desk.closing = true;
  try {
    await store.close();
    closed = true;
    document.querySelectorAll("nav > button").forEach(button => button.disabled = true);
    desk.draw();
  } catch (error) {
    desk.closing = false;
    say(error.message, "bad");
  }
}

function onKey(event) {
  const { key } = event, whole = byId("whole");
  if (closed || event.isComposing) return false;
  if (whole.open) {
    const closes = [" ", "Enter", "Escape"].includes(key);
    if (closes && !event.repeat) whole.close();
    return closes;
  }
  // A key held down would decide something unseen.
  if (event.repeat && key === "Enter") return true;
  if (key === "Enter" && event.target.matches("nav > button")) return false;
  // A quick typist would otherwise never see that a decision was refused.
  if (key === "Escape" || !byId("message").matches(".stays")) say("");
  if ((event.ctrlKey || event.metaKey) && !event.altKey) {
    const action = { z: undo, s: save, enter: finish }[key.toLowerCase()];
    // In a comment that is being written, Ctrl Z is the text field's own.
    if (action === undo && event.target.name === "comment" && event.target.value) return false;
    action?.();
    return Boolean(action);
  }
  if (key === "PageDown" || key === "PageUp") {
    turnPile(key === "PageDown" ? 1 : -1);
    return true;
  }
  if (key === "Enter" && current()?.moot) {
    advance();
    return true;
  }
  return !event.altKey && view().onKey(event);
}

addEventListener("keydown", event => onKey(event) && event.preventDefault());
addEventListener("beforeunload", event => (desk.saving || store.unsaved()) && event.preventDefault());
byId("whole").onclick = () => byId("whole").close();
byId("message").onclick = () => say("");
byId("save").onclick = ({ currentTarget }) => { currentTarget.blur(); save(); };
byId("finish")?.addEventListener("click", finish);
start();
