/* One answer at a time, to mark by hand: an essay with its rubric, or anything else with its key. */
import { byId, field, h, kbd, picture, rounded, say, showWhole } from "desk/dom";
import { advance, current, decide, desk, goTo } from "desk/queue";
import { store } from "desk/stores";

const AHEAD = 3, MOST_COMMENTS = 7, MOST_ALIKE = 8;
const questions = new Map(), requested = new Set();
let draft = null, solutionOpen = false;

const named = name => document.querySelector(`#view [name=${name}]`);
const rubric = () => questions.get(current().id)?.rubric ?? [];
const isEssay = card => card.pile.startsWith("essay");
const looksBlank = card => card.state === "empty" && card.open;
const sum = numbers => numbers.reduce((a, b) => a + b, 0);

function worth(card) {
  const [top, bottom = 1] = card.out_of.split("/");
  return top / bottom;
}

function fetchQuestions() {
  const later = desk.pile.cards.slice(desk.at + 1).filter(card => card.open).slice(0, AHEAD);
  for (const card of [current(), ...later]) {
    card.pictures?.forEach(path => picture(store.address(path)));
    if (requested.has(card.id) || card.moot) continue;
    requested.add(card.id);
    store.question(card.id).then(question => {
      questions.set(card.id, question);
      if (card.id === current()?.id) desk.draw();
    }, error => {
      requested.delete(card.id);
      if (card === current()) say(error.message, "bad");
    });
  }
}

function alike() {
  const card = current();
  if (!card.same || !card.open || draft.alone) return [];
  return desk.pile.cards.filter(other => other !== card && other.open && other.same === card.same);
}

function score() {
  if (draft.mark) return Number(draft.mark.replace(",", "."));
  if (!draft.ticks.length) return null;
  return sum(draft.ticks) / sum(rubric().map(([, marks]) => marks)) * worth(current());
}

/* A point worth several marks is given in full, and then a mark less at each press. */
function tick(at) {
  const points = rubric();
  if (at >= points.length) return;
  const now = draft.ticks[at] ?? 0;
  const ticks = points.map((_, other) => draft.ticks[other] ?? 0);
  ticks[at] = now ? Math.max(Number((now - 1).toFixed(6)), 0) : points[at][1];
  change({ ticks, mark: "", reading: "" });
}

function fill(share) {
  const ticks = rubric().map(([, marks]) => marks * share);
  change({ ticks, mark: ticks.length ? "" : rounded(worth(current()) * share), reading: "" });
}

function change(values) {
  Object.assign(draft, values);
  desk.draw();
}

function finish(given) {
  const card = current(), comment = draft.comment.trim();
  decide([card, ...alike()], comment ? { ...given, comment } : given);
  card.byHand = false;
  draft = null;
  advance();
}

function save() {
  const card = current(), mark = draft.mark.trim(), reading = draft.reading.trim();
  if (mark) {
    if (!/^(\d+[.,]?\d*|[.,]\d+)$/.test(mark) || Number(rounded(score())) > Number(rounded(worth(card)))) {
      return say(`Give a mark from 0 to ${rounded(worth(card))}.`, "bad");
    }
    return finish({ mark });
  }
  if (draft.ticks.length) return finish({ ticks: draft.ticks });
  if (reading) return finish({ reading });
  if (card.given?.automatic) return finish({ automatic: true });
  if (looksBlank(card)) return finish({ reading: "-" });
  document.activeElement.blur();
  say(isEssay(card) ? "Tick the rubric first, or press 0 for no marks." : "Give a reading or a mark first.");
}

/* The comments already given in this pile that fit what has been typed, commonest first. */
function comments() {
  const counts = new Map(), typed = draft.typed.toLowerCase();
  for (const { given } of desk.pile.cards) {
    if (given?.comment) counts.set(given.comment, (counts.get(given.comment) ?? 0) + 1);
  }
  const fitting = [...counts].filter(([text]) => text.toLowerCase().includes(typed));
  return fitting.sort((a, b) => b[1] - a[1]).slice(0, MOST_COMMENTS);
}

function commentRows() {
  return comments().map(([text, count]) => h(
    `button.option.${text === draft.comment ? "current" : ""}`,
    { tabIndex: -1, onclick: () => change({ comment: text }) },
    h("span", {}, text), h("small.soft", {}, `×${count}`),
  ));
}

function pickComment(by) {
  const texts = comments().map(([text]) => text), at = texts.indexOf(draft.comment);
  if (!texts.length) return;
  named("comment").value = draft.comment = texts.at(at < 0 ? Math.min(by, 0) : (at + by) % texts.length);
  byId("comments").replaceChildren(...commentRows());
}

function total() {
  const marks = score(), blank = draft.reading === "-" ? "blank" : "–";
  return `${marks === null || Number.isNaN(marks) ? blank : rounded(marks)} / ${rounded(worth(current()))}`;
}

function entry(name, key, label) {
  const oninput = ({ target }) => {
    draft[name] = target.value;
    if (name === "comment") draft.typed = target.value;
    // A mark and a reading are two ways to decide, so the one typed last holds.
    const other = { mark: "reading", reading: "mark" }[name];
    if (other) draft[other] = (named(other) ?? {}).value = "";
    byId("total").textContent = total();
    byId("comments").replaceChildren(...commentRows());
  };
  return h("label.entry", {}, kbd(key), label, field(name, { value: draft[name], oninput, dir: "auto" }));
}

function point([innerHTML, marks], at) {
  const given = draft.ticks[at] ?? 0;
  return h(
    `button.point.${given ? "ticked" : ""}`,
    { tabIndex: -1, ariaPressed: String(given > 0), onclick: () => tick(at) },
    kbd(at < 9 ? String(at + 1) : "·"), h("span", { innerHTML }),
    h("b", {}, given && given < marks ? `${given}/${marks}` : `${given ? "✓ " : ""}${marks}`),
  );
}

function answerOf(card) {
  if (card.pictures) return card.pictures.map(path => picture(store.address(path), "The answer"));
  return card.typed ? h("div.typed", { dir: "auto" }, card.typed) : h("p.soft", {}, "No file has this answer.");
}

function draw() {
  const card = current(), { cards, title } = desk.pile;
  if (draft?.card !== card || draft.from !== card.given) {
    const empty = { reading: "", mark: "", ticks: [], comment: "", typed: "" };
    draft = { ...empty, ...card.given, card, from: card.given };
  }
  fetchQuestions();
  const question = questions.get(card.id), others = alike();
  const who = each => (desk.names || each.on_paper) && each.who;
  const keys = [card, ...others].slice(0, MOST_ALIKE).filter(each => each.key);
  const state = !card.open && card.given && h("span.good", {}, "✓ marked");
  return [
    h("header", {}, h("h2", {}, `${card.label} · ${title}`), state, h("b.who", {}, who(card)),
      h("span.soft", {}, `${desk.at + 1} of ${cards.length}`)),
    h("div.split", {},
      h("div.paper", {},
        h("div.asked", { innerHTML: question?.asked ?? "<p>…</p>" }),
        (card.fault || card.reason) && h(`p.${card.fault ? "bad" : "warn"}`, {}, card.fault || card.reason),
        looksBlank(card) && h("p.warn", {}, "This looks blank. Enter confirms that."),
        card.pictures?.length > 1 && h("p.warn", {}, `This has ${card.pictures.length} pages. Scroll down for the rest.`),
        h("div.answer", {}, answerOf(card)),
        others.length && h("p.warn", {}, `${others.length + 1} students typed this, and one decision goes to all. `,
          kbd("e"), " takes this one alone."),
        keys.map(each => h("p.key", {}, "Key: ", h("b", {}, each.key), " ", h("span.soft", {}, who(each)))),
        question?.solution && h("details", { open: solutionOpen || !isEssay(card) },
          h("summary", { tabIndex: -1 }, isEssay(card) ? ["Model answer ", kbd("k")] : "Key"),
          h("div", { innerHTML: question.solution })),
      ),
      h("aside", {},
        h("p", { id: "total" }, total()),
        rubric().map(point),
        !isEssay(card) && entry("reading", "r", "Read as"),
        entry("mark", "m", "Mark"),
        entry("comment", "c", "Comment"),
        h("div", { id: "comments" }, commentRows()),
        h("button.primary", { tabIndex: -1, onclick: save }, "Save and go on ", kbd("Enter")),
      ),
    ),
  ];
}

function leave(by) {
  current().byHand = false;
  goTo(desk.at + by);
}

function onKey(event) {
  const card = current(), { key } = event;
  if (key === "Enter") {
    save();
    return true;
  }
  if (event.target.tagName === "INPUT") {
    const by = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (key === "Escape") event.target.blur();
    else if (by && event.target.name === "comment") pickComment(by);
    else return false;
    return true;
  }
  const digit = /^\d$/.test(key) ? key : /^Digit(\d)$/.exec(event.code)?.[1];
  // Until the rubric has come, a tick would mean nothing.
  if (digit > 0 && !questions.has(card.id)) return true;
  const scroll = by => () => document.querySelector(".paper").scrollBy(0, by * 160);
  const action = digit === "0" ? () => fill(0) : digit ? () => tick(digit - 1) : {
    f: () => fill(1),
    m: () => named("mark").select(),
    r: () => named("reading")?.select(),
    c: () => named("comment").select(),
    a: () => card.automatic && finish({ automatic: true }),
    b: () => card.pictures && finish({ reading: "-" }),
    e: () => change({ alone: !draft.alone }),
    k: () => { solutionOpen = !solutionOpen; desk.draw(); },
    n: () => { desk.names = !desk.names; desk.draw(); },
    " ": () => showWhole(card.page ? [store.address(card.page)] : []),
    ArrowRight: () => leave(1),
    ArrowLeft: () => leave(-1),
    ArrowDown: scroll(1),
    ArrowUp: scroll(-1),
    Escape: () => leave(0),
  }[key.length === 1 ? key.toLowerCase() : key];
  action?.();
  return Boolean(action);
}

function keys() {
  const card = current();
  return [
    isEssay(card) && ["1–9", "tick"], ["f", "full"], ["0", "none"],
    card.automatic && ["a", `keep as ${card.automatic}`], card.pictures && ["b", "blank"],
    card.page && ["Space", "whole page"], !store.packed && ["n", "names"], ["← →", "move"],
  ].filter(Boolean);
}

export const answers = { draw, onKey, keys, focus() {} };
