/* The piles, the marker's place in them, and the actions that change either.

   An action shows at once and is saved behind. If saving fails, the card goes back as it was. */
import { say } from "desk/dom";
import { store } from "desk/stores";

export const STOOD = "stood";
export const desk = {
  title: "", piles: [], roster: [], pile: null, at: 0, saving: 0, busy: false, names: false,
  draw() {}, drawProgress() {},
};
const cards = new Map();
const steps = [];
let stale = false;

export const current = () => desk.pile?.cards[desk.at];
export const left = pile => pile.id === STOOD ? 0 : pile.cards.filter(card => card.open).length;
const pileOf = id => desk.piles.find(pile => pile.id === id);

/* Fetch the queue, and go to the first open card after `id`, or with `stay` to that card itself. */
export async function load(id, stay = false) {
  desk.busy = true;
  try {
    const queue = await store.queue();
    // The cases keep their order, and those settled here stay, so that progress shows.
    const fresh = new Map(queue.cards.map(card => [card.id, card]));
    const earlier = (pileOf("cases")?.cards ?? [])
      .filter(card => card.given || fresh.has(card.id))
      .map(card => fresh.get(card.id) ?? card);
    Object.assign(desk, { title: queue.title, roster: queue.roster, pile: null });
    desk.piles = queue.piles.map(pile => ({ ...pile, cards: [] }));
    cards.clear();
    new Set([...earlier, ...queue.cards]).forEach(add);
    stale = false;
    const found = find(id ?? queue.last);
    if (found && stay) return;
    // Whose a paper is comes first, since its answers wait on that.
    const cases = pileOf("cases");
    if (cases && left(cases) && desk.pile !== cases) enter(cases);
    if (!current()?.open) moveOn();
  } catch (error) {
    say(error.message, "bad");
  } finally {
    desk.busy = false;
    desk.draw();
  }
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
  if (stale && desk.pile?.view !== "cases") load();
  else desk.draw();
}

export function goTo(at) {
  desk.at = Math.max(0, Math.min(at, desk.pile.cards.length - 1));
  desk.draw();
}

export async function open(id) {
  if (stale) await load();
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
    if (!desk.pile && !desk.busy && desk.piles.some(left)) open(desk.piles.find(left).id);
  } finally {
    desk.saving -= 1;
    desk.drawProgress();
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
  for (const was of step.before) Object.assign(cards.get(was.id) ?? {}, was);
}

function refused(step, error) {
  if (steps.includes(step)) steps.splice(steps.indexOf(step), 1);
  putBack(step);
  const card = cards.get(step.before[0].id);
  if (card) card.fault = error.message;
  say(`Not saved. ${error.message}`, "bad stays");
  if (desk.pile) desk.draw();
  else if (find(card?.id)) desk.draw();
}

export function decide(affected, given) {
  const step = begin(affected, given);
  const request = store.decide(step.id, affected.map(card => card.id), given);
  saved(request, affected).catch(error => refused(step, error));
}

/* Settle a case about a submission. That can change the whole queue, which is fetched again. */
export async function settle(card, choice) {
  const step = Object.assign(begin([card], { choice }), { reloads: true });
  const request = saved(store.match(step.id, card.id, choice), [card]);
  stale = true;
  if (card.kind === "unknown-id" && card.suggested && choice === card.choices[0][0]) {
    request.catch(error => refused(step, error));
    return advance();
  }
  desk.busy = true;
  desk.drawProgress();
  await request.then(() => load(card.id), error => refused(step, error));
  desk.busy = false;
}

export async function place(card, part, reading) {
  const step = { id: String(Math.random()), before: [{ id: card.id }], reloads: true };
  try {
    await saved(store.place(step.id, card.id, part, reading), []);
    steps.push(step);
    await load(card.id, true);
    say(`${part} is read as ${reading}. Place any more, then ignore the rest.`, "good");
  } catch (error) {
    say(error.message, "bad");
  }
}

export async function undo() {
  const step = steps.pop();
  if (!step) return say("There is nothing to undo.");
  const { id } = step.before[0];
  const undone = step.before.map(was => cards.get(was.id)).filter(Boolean).map(card => {
    return { id: card.id, given: card.given, open: card.open };
  });
  putBack(step);
  find(id);
  desk.draw();
  say("Undone.");
  try {
    await saved(store.undo(step.id), []);
    if (step.reloads) await load(id, true);
  } catch (error) {
    steps.push(step);
    putBack({ before: undone });
    desk.draw();
    say(`Not undone. ${error.message}`, "bad");
  }
}
