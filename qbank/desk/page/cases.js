/* Whose a page or a submission is, and which counts: settled by looking at it. */
import { byId, field, h, picture, say, showWhole } from "desk/dom";
import { advance, current, desk, goTo, place, settle } from "desk/queue";
import { store } from "desk/stores";

const MOST_NAMES = 6;
const ABOUT_WHO = ["unknown", "ambiguous", "disagreement", "unknown-id", "stray-page"];
// What is typed, the replies on the screen, and the place among them of the one that Enter takes.
let typed = "", offered = [], chosen = -1;

const input = () => document.querySelector("#view input");
const letter = at => String.fromCharCode(97 + at);
const plain = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/* The students whose ID or name has the typed text in it, with an exact ID first. */
function students(text) {
  const wanted = plain(text), exact = ([id]) => plain(id) === wanted;
  const found = desk.roster.filter(student => plain(student.join(" ")).includes(wanted));
  return [...found.filter(exact), ...found.filter(each => !exact(each))].slice(0, MOST_NAMES);
}

/* Each reply on offer, with its meaning: the case's own, or those that fit what is typed. */
function options() {
  const card = current(), text = typed.trim();
  if (!text) return card.choices;
  const copy = /^([a-z]) is (.+)$/i.exec(text);
  const page = copy && card.kind === "repeated-page" && card.choices[copy[1].toLowerCase().charCodeAt() - 97];
  if (page) return students(copy[2]).map(([id, name]) => [`${page[0]} is ${id}`, `${copy[1]} is ${id}  ${name}`]);
  const [, who, rest] = /^(.*?)( page \d+)?$/i.exec(text);
  const after = rest ?? (card.kind === "stray-page" ? ", as extra writing" : "");
  const people = ABOUT_WHO.includes(card.kind) ? students(who) : [];
  return [
    ...people.map(([id, name]) => [id + (rest ?? ""), `${id}  ${name}${after}`]),
    ...card.choices.filter(([, words]) => plain(words).startsWith(plain(text)) && !people.length),
    ...people.some(([id]) => id === who) ? [] : [[text, `“${text}”`]],
  ];
}

function take(reply) {
  const card = current(), [, part, value] = /^(\S+)\s+(.+)$/.exec(reply) ?? [];
  if (card.moot) advance();
  else if (card.given) say("This is settled. Ctrl Z takes decisions back, latest first.");
  else if (card.kind === "stray" && part) place(card, part, value);
  else settle(card, reply);
}

const rows = () => offered.map(([reply, words, withdrawn], at) => h(
  `button.option.${at === chosen ? "current" : ""}`,
  { tabIndex: -1, onclick: () => take(reply) },
  words, withdrawn && h("small.warn", {}, "no longer suggested"),
));

const showOptions = () => byId("options").replaceChildren(...rows());

function offer(text) {
  typed = text;
  offered = options();
  chosen = typed.trim() || current().suggested ? 0 : -1;
}

function figure(shown, at) {
  const name = current().kind === "repeated-page" ? `${letter(at)}: ${shown.source}` : shown.source;
  return h("figure", {}, h("figcaption", {}, name), picture(store.address(shown.page), shown.source));
}

/* `again` says that this card is on the screen already, so the chosen reply must stay chosen. */
function draw(again) {
  const card = current(), { cards, title } = desk.pile;
  const before = offered[chosen]?.[0];
  offer(again ? typed : "");
  if (again) chosen = offered.findIndex(([reply]) => reply === before);
  const idBoxes = each => each?.kind === "unknown-id" ? each.pictures.filter(shown => shown.id_box) : [];
  idBoxes(cards[desk.at + 1]).forEach(shown => picture(store.address(shown.id_box)));
  const reply = card.kind === "stray" ? "a part and its value, such as 1a 0.783" : card.typed_reply;
  const oninput = ({ target }) => {
    offer(target.value);
    showOptions();
  };
  return [
    h("header", {}, h("h2", {}, title), h("span.soft", {}, `${desk.at + 1} of ${cards.length}`)),
    h("div.split", {},
      h("div.paper", {},
        h("p.why", {}, card.why),
        h("div.ids", {}, idBoxes(card).map(shown => picture(store.address(shown.id_box), "The written ID"))),
        card.submissions.map(text => h("div.answer", {}, h("div.typed", {}, text))),
        h("div.pages", {}, card.pictures.map(figure)),
      ),
      h("aside", {},
        card.fault && h(card.moot ? "p.warn" : "p.bad", {}, card.fault),
        card.given && h("p.good", {}, `✓ Settled: ${card.given.choice}`),
        h("label", {}, h("p.soft", {}, reply ? `Choose, or type ${reply}.` : "Choose one."), field("choice", { value: typed, oninput })),
        h("div", { id: "options" }, card.moot ? [] : rows()),
      ),
    ),
  ];
}

function onKey({ key }) {
  const isEmpty = !typed.trim();
  if (key === "Enter") {
    if (offered[chosen]) take(offered[chosen][0]);
    else say("Choose with ↓, or type.");
  } else if (key === "ArrowDown" || key === "ArrowUp") {
    const by = key === "ArrowDown" ? 1 : offered.length - (chosen < 0 ? 0 : 1);
    chosen = (chosen + by) % offered.length;
    showOptions();
  } else if (isEmpty && key === " ") showWhole(current().pictures.map(shown => store.address(shown.page)));
  else if (isEmpty && (key === "ArrowRight" || key === "ArrowLeft")) goTo(desk.at + (key === "ArrowRight" ? 1 : -1));
  else {
    input().focus();
    return false;
  }
  return true;
}

export const cases = {
  draw, onKey,
  focus: () => input().focus(),
  keys: () => [["↑ ↓", "choose"], ["Enter", "settle"], ["Space", "whole page"], ["← →", "move"]],
};
