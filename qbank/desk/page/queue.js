/* The piles, the marker's place in them, and the actions that change either.

   An action shows at once and is saved behind. If saving fails, the card goes back as it was.
   Settling a case can change any card, so the queue is then fetched again, also behind. */
import { isSaying, say } from "desk/dom";
import { store } from "desk/stores";

export const STOOD = "stood";
const ALL_EXTRAS = "ignore all";
const MOOT = "Another decision has settled or changed this, so it needs none. Enter goes on.";
export const desk = {
  title: "", piles: [], roster: [], pile: null, at: 0, saving: 0, closing: false, names: false,
  draw() {}, drawProgress() {},
};
const steps = [];
let cards = new Map(), stale = false, fetching = false;

export const current = () => desk.pile?.cards[desk.at];
export const left = pile => pile.id === STOOD ? 0 : pile.cards.filter(card => card.open).length;
export const isBehind = () => stale || fetching;
const pileOf = id => desk.piles.find(pile => pile.id === id);

/* Open the desk at the first open card after the one that was decided last. */
export async function start() {
  try {
    const queue = await store.queue();
    takeIn(queue);
    find(queue.last);
    // Whose a paper is comes first, since its answers wait on that.
    const cases = pileOf("cases");
    if (cases && left(cases) && desk.pile !== cases) enter(cases);
    if (!current()?.open) moveOn();
  } catch (error) {
    say(error.message, "bad");
  }
  desk.draw();
}

/* Fetch a stale queue again. Saving comes first, so a run of quick decisions costs one fetch. */
async function catchUp() {
  if (!stale || fetching || desk.saving || desk.closing) return;
  stale = false;
  fetching = true;
  try {
    const queue = await store.queue(), waiting = left(pileOf("cases"));
    takeIn(queue);
    if (!desk.pile) moveOn();
    else if (desk.pile.id !== "cases" && left(pileOf("cases")) > waiting && !isSaying()) {
      say(`There is more to settle under ${pileOf("cases").title}.`);
    }
  } catch (error) {
    say(error.message, "bad stays");
  }
  fetching = false;
  desk.draw();
  catchUp();
}

/* Take in the server's queue. The pile on the screen keeps its order, and only grows at its end. */
function takeIn(queue) {
  const shown = desk.pile, earlierCases = pileOf("cases")?.cards ?? [], fresh = new Map();
  for (const sent of queue.cards) fresh.set(sent.id, renewed(cards.get(sent.id), sent));
  // The cases keep their order too, and those settled here stay, so that progress shows.
  const kept = {
    cases: earlierCases.filter(card => card.given || card.saving || fresh.has(card.id)),
    ...shown && { [shown.id]: shown.cards },
  };
  const piles = new Map(queue.piles.map(pile => [pile.id, { ...pile, cards: kept[pile.id] ?? [] }]));
  if (shown && !piles.has(shown.id)) piles.set(shown.id, shown);
  const placed = new Map(Object.entries(kept).map(([id, theirs]) => [id, new Set(theirs)]));
  for (const card of fresh.values()) {
    if (!placed.get(card.pile)?.has(card)) piles.get(card.pile).cards.push(card);
  }
  for (const card of Object.values(kept).flat().filter(card => !fresh.has(card.id))) {
    const settledHere = card.pile === "cases" && card.given;
    if (card.saving) stale = true;
    else if (!settledHere) Object.assign(card, { open: false, moot: true, fault: MOOT, sent: null });
    fresh.set(card.id, card);
  }
  cards = fresh;
  Object.assign(desk, { title: queue.title, roster: queue.roster, piles: [...piles.values()] });
  desk.pile = piles.get(shown?.id) ?? null;
}

/* The page's card, brought up to date with the one that was sent. One that is being saved must wait. */
function renewed(card, sent) {
  if (!card) return { ...sent, sent };
  if (card.sent === sent) return card;
  if (card.saving) {
    stale = true;
    return card;
  }
  const steady = {};
  if (card === current() && card.given && sent.given) steady.given = card.given;
  if (card === current() && card.choices) steady.choices = withoutMoving(card.choices, sent.choices);
  // The server leaves out what is empty.
  const empty = { open: false, reason: "", disputed: false, given: null, automatic: "", same: "" };
  return Object.assign(card, empty, sent, steady, { sent, moot: false, fault: card.moot ? "" : card.fault });
}

/* A case's new choices, with those on the screen in their places, as keys may be on their way. */
function withoutMoving(shown, offered) {
  const before = new Map(shown), now = new Map(offered);
  return [
    ...shown.map(([reply, words]) => [reply, now.get(reply) ?? words, !now.has(reply)]),
    ...offered.filter(([reply]) => !before.has(reply)),
  ];
}

function add(card) {
  cards.set(card.id, card);
  pileOf(card.pile)?.cards.push(card);
}

function find(id) {
  const card = cards.get(id), pile = pileOf(card?.pile);
  if (pile) Object.assign(desk, { pile, at: pile.cards.indexOf(card) });
  return Boolean(pile);
}

/* Move to the next open card: later in this pile, else earlier in it, else in another. */
function moveOn() {
  const from = Math.max(desk.piles.indexOf(desk.pile), 0);
  const later = desk.pile?.cards.findIndex((card, at) => at > desk.at && card.open) ?? -1;
  if (later >= 0) desk.at = later;
  else enter([...desk.piles.slice(from), ...desk.piles.slice(0, from)].find(left) ?? null);
}

function enter(pile) {
  Object.assign(desk, { pile, at: Math.max(pile?.cards.findIndex(card => card.open) ?? 0, 0) });
}

export function advance() {
  if (desk.pile.id === STOOD && desk.at + 1 < desk.pile.cards.length) desk.at += 1;
  else moveOn();
  desk.draw();
}

export function goTo(at) {
  desk.at = Math.max(0, Math.min(at, desk.pile.cards.length - 1));
  desk.draw();
}

export function open(id) {
  enter(pileOf(id) ?? null);
  desk.draw();
}

export function turnPile(by) {
  const shown = desk.piles.filter(pile => pile.cards.length);
  const at = shown.indexOf(desk.pile);
  if (shown.length) open(shown.at(at < 0 ? Math.min(by, 0) : (at + by) % shown.length).id);
}

/* Take in the server's view of some students' cards. Nothing moves under the marker's hands. */
function absorb(fresh) {
  for (const card of fresh ?? []) {
    const known = cards.get(card.id);
    if (!known) add(card);
    else if (known.pile === STOOD && card.open && !known.saving) {
      add(Object.assign(known, card));
    }
  }
}

async function saved(request, affected) {
  desk.saving += 1;
  for (const card of affected) card.saving = (card.saving ?? 0) + 1;
  try {
    const fresh = await request.finally(() => affected.forEach(card => card.saving -= 1));
    absorb(fresh);
    if (!desk.pile && desk.piles.some(left)) open(desk.piles.find(left).id);
  } finally {
    desk.saving -= 1;
    desk.drawProgress();
    // The caller deals with a refusal first.
    setTimeout(catchUp);
  }
}

function begin(affected, given) {
  const before = affected.map(({ id, given, open }) => ({ id, given, open }));
  const step = { id: String(Math.random()), before };
  steps.push(step);
  if (affected.some(card => card.fault)) say("");
  for (const card of affected) Object.assign(card, { given, open: false, fault: "" });
  return step;
}

function putBack(step) {
  for (const was of step.before) {
    const card = cards.get(was.id);
    if (card && !card.moot) Object.assign(card, was);
  }
}

function refused(step, error) {
  step.refused = true;
  // A step that has been undone meanwhile is put back already, and may have been decided anew.
  if (!steps.includes(step)) return;
  steps.splice(steps.indexOf(step), 1);
  putBack(step);
  const card = cards.get(step.before[0].id);
  if (card) card.fault = error.message;
  const cases = pileOf("cases"), number = cases ? cases.cards.indexOf(card) + 1 : 0;
  const which = number ? `: number ${number} of ${cases.title}` : "";
  say(`Not saved${which}. ${error.message}`, "bad stays");
  if (!desk.pile) find(card?.id);
  desk.draw();
}

export function decide(affected, given) {
  if (affected[0].moot) return say("Not saved. Another decision has changed this answer.", "bad stays");
  const step = begin(affected, given);
  const request = store.decide(step.id, affected.map(card => card.id), given);
  saved(request, affected).catch(error => {
    // The answer may have changed, here or in another tab.
    stale = !store.packed;
    refused(step, error);
  });
}

/* Save a step that is about a whole submission, after which the queue is stale. */
function saveCase(step, request, affected) {
  step.isCase = stale = true;
  return saved(request, affected).then(() => true, error => refused(step, error));
}

/* Settle a case. The others that this is sure to settle are passed over without waiting. */
export function settle(card, choice) {
  const others = desk.pile.cards.filter(other => other !== card && other.open);
  const extras = choice === ALL_EXTRAS ? others.filter(other => new Map(other.choices).has(choice)) : [];
  const found = card.kind === "stray-page" ? others.filter(other => other.found_by === choice) : [];
  const affected = [card, ...extras, ...found], step = begin(affected, { choice });
  for (const missing of found) missing.given = { choice: "the page was found" };
  saveCase(step, store.match(step.id, card.id, choice), affected);
  advance();
}

export async function place(card, part, reading) {
  const step = begin([card], card.given);
  card.open = true;
  if (await saveCase(step, store.place(step.id, card.id, part, reading), [card]) && steps.includes(step)) {
    say(`${part} is read as ${reading}. Place any more, then ignore the rest.`, "good");
  }
}

export async function undo() {
  const step = steps.pop();
  if (!step) return say("There is nothing to undo.");
  const affected = step.before.map(was => cards.get(was.id)).filter(Boolean);
  const undone = affected.map(({ id, given, open }) => ({ id, given, open }));
  if (step.isCase || affected.filter(card => !card.moot).length < step.before.length) stale = true;
  putBack(step);
  find(step.before[0].id);
  desk.draw();
  say("Undone.");
  try {
    await saved(store.undo(step.id), affected);
  } catch (error) {
    if (step.refused) return;
    steps.push(step);
    putBack({ before: undone });
    desk.draw();
    say(`Not undone. ${error.message}`, "bad");
  }
}
