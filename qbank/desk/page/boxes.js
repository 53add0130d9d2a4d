/* Scanned boxes, a screenful at a time. The key is not on the page, so that reading is blind. */
import { field, h, picture, say, showWhole } from "desk/dom";
import { STOOD, advance, current, decide, desk, goTo } from "desk/queue";
import { store } from "desk/stores";

const SCREENFUL = 12, LONG = 12, BLANK = "-";
const NOTES = { corrected: "changed?", unclear: "unclear", empty: "blank?" };

const start = () => desk.at - desk.at % SCREENFUL;
const reading = card => card.given?.reading ?? card.suggestion ?? "";
const input = () => document.querySelector(".box.current input");
const untouched = () => input().value === reading(current());
const isTyping = () => document.activeElement === input()
  && input().selectionEnd - input().selectionStart < input().value.length;
const pageOf = card => card.page ? [store.address(card.page)] : [];

function note(card) {
  if (card.moot) return h("span.note.soft", { title: card.fault }, "not needed");
  if (card.fault) return h("span.note.bad", { title: card.fault }, "not saved");
  if (card.given && !card.open) return h("span.note.good", {}, card.given.reading ? "✓" : "✓ marked");
  return h("span.note.warn", {}, card.open && NOTES[card.state]);
}

/* The boxes of a page that was placed by hand all show that page, and each needs its own copy. */
function ink(card, at) {
  const [path] = card.pictures, image = picture(store.address(path));
  const isRepeated = desk.pile.cards.slice(start(), at).some(other => other.pictures[0] === path);
  return Object.assign(isRepeated ? image.cloneNode() : image, { alt: `Box ${card.label}` });
}

function row(card, at) {
  const here = at === desk.at;
  const className = reading(card).length > LONG ? "long" : "";
  const shown = here
    ? field("box", { className, value: reading(card), ariaLabel: `Reading of ${card.label}` })
    : h("span.reading", { className }, reading(card));
  return h(
    `div.box.${here ? "current" : ""}.${card.given && !card.open ? "done" : ""}`,
    { onclick: () => here || goTo(at) },
    h("span.label", {}, card.label),
    h("div.ink", {}, ink(card, at)),
    h("div.read", {}, shown, note(card)),
  );
}

function draw() {
  const { cards, id, title } = desk.pile, first = start();
  for (const next of cards.slice(first + SCREENFUL, first + 2 * SCREENFUL)) {
    picture(store.address(next.pictures[0]));
  }
  const screen = cards.slice(first, first + SCREENFUL), card = current();
  const lead = id === STOOD
    ? "These earned their marks as they were read. Type over any that is misread."
    : card.state === "empty" && card.page
      ? "This looks blank. Space shows the whole page, where the answer may be."
      : "Type what is written, right or wrong. The key is hidden.";
  return [
    h("header", {}, h("h2", {}, title),
      h("span.soft", {}, `${first + 1}–${first + screen.length} of ${cards.length}`)),
    h(`p.lead.${card.fault ? "bad" : "soft"}`, {}, card.fault || card.reason || lead),
    h("div.boxes", {}, screen.map((each, at) => row(each, first + at))),
  ];
}

function confirm(card, text) {
  if (card.open || text !== reading(card)) decide([card], { reading: text });
}

function confirmOne() {
  const text = input().value.trim(), card = current();
  if (text === "?" && store.packed) return say("Skip it with ↓, and the instructor will mark it.");
  if (text === "?") {
    card.byHand = true;
    return desk.draw();
  }
  if (!text) return say(`Type what the box says, or ${BLANK} if it is blank.`);
  confirm(card, text);
  advance();
}

/* A box that the reader itself doubted needs a look of its own, so this stops at one. */
function confirmScreen() {
  if (!untouched()) return confirmOne();
  const { cards } = desk.pile, end = Math.min(start() + SCREENFUL, cards.length);
  for (let at = desk.at; at < end; at++) {
    const card = cards[at];
    if (card.open && (card.state !== "read" || card.fault)) {
      return at === desk.at ? confirmOne() : goTo(at);
    }
    confirm(card, reading(card));
  }
  desk.at = end - 1;
  advance();
}

/* What was typed is saved on leaving the box, so that a correction is never dropped. */
function move(by) {
  const text = input().value.trim();
  if (text && text !== "?" && !untouched()) confirm(current(), text);
  goTo(desk.at + by);
}

function onKey(event) {
  if (event.key === "Enter") (event.shiftKey ? confirmScreen : confirmOne)();
  else if (event.key === "ArrowDown") move(1);
  else if (event.key === "ArrowUp") move(-1);
  else if (event.key === "Tab") move(event.shiftKey ? -1 : 1);
  else if (event.key === "Escape") Object.assign(input(), { value: reading(current()) }).select();
  else if (event.key === " " && !isTyping()) {
    showWhole(pageOf(current()));
  } else {
    input().focus();
    return false;
  }
  return true;
}

export const boxes = {
  draw, onKey,
  focus: () => input().select(),
  keys: () => [
    ["Enter", "confirm"], ["Shift Enter", "rest of screen"], [BLANK, "blank"],
    ...store.packed ? [] : [["?", "mark by hand"], ["Space", "whole page"]], ["↑ ↓", "move"],
  ],
};
