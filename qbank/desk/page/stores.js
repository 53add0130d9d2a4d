/* Where decisions go: to qbank on this computer or, from a packed desk, into a file to send back. */
import { byId, h } from "desk/dom";

const GONE = "The desk has stopped, so that was not saved. Run qbank review --web again.";

function localStore() {
  let last = Promise.resolve(), known = { cards: [] };

  async function post(action, sent = {}) {
    const reply = await fetch(action, { method: "POST", body: JSON.stringify(sent) }).catch(() => {
      throw new Error(GONE);
    });
    if (reply.ok) return reply.json();
    throw new Error(reply.status === 400 ? await reply.json() : `qbank failed (${reply.status}).`);
  }

  // Requests go one after another, so an undo never overtakes what it undoes.
  function inTurn(action, sent) {
    const reply = last.then(() => post(action, sent));
    last = reply.catch(() => {});
    return reply;
  }

  // A card that has not changed comes as its place in the queue that was fetched before.
  async function queue() {
    const sent = await inTurn("queue", { version: known.version });
    known = { ...sent, cards: sent.cards.map(card => typeof card === "number" ? known.cards[card] : card) };
    return known;
  }

  return {
    packed: false,
    address: path => path,
    queue,
    question: id => post("question", { ids: [id] }),
    decide: (step, ids, given) => inTurn("decide", { step, ids, given }),
    match: (step, id, choice) => inTurn("match", { step, ids: [id], choice }),
    place: (step, id, part, choice) => inTurn("place", { step, ids: [id], part, choice }),
    undo: step => inTurn("undo", { step }),
    save: () => inTurn("update"),
    close: () => inTurn("close"),
    status: () => "Every decision is saved.",
    unsaved: () => false,
  };
}

function packedStore(pack) {
  const name = `qbank desk ${pack.id}`;
  const cards = new Map(pack.queue.cards.map(card => [card.id, card]));
  const steps = new Map();
  let work = { marker: crypto.getRandomValues(new Uint32Array(3)).join("-"), answers: {} };
  let kept = true;

  // Storage is read afresh each time, as another tab may have added to it.
  function recall() {
    try {
      if (kept) work = JSON.parse(localStorage.getItem(name)) ?? work;
    } catch {
      kept = false;
    }
  }

  function remember() {
    try {
      localStorage.setItem(name, JSON.stringify(work));
    } catch {
      kept = false;
    }
  }

  const latest = id => work.answers[id]?.history.at(-1) ?? {};

  function record(changes) {
    for (const [id, given] of changes) {
      work.answers[id] ??= { out_of: cards.get(id).out_of, history: [] };
      work.answers[id].history.push(given);
    }
    Object.assign(work, { last: changes.at(-1)?.[0], unsaved: true });
    remember();
  }

  function decided(card) {
    const given = latest(card.id);
    return Object.keys(given).length ? { ...card, given, open: false } : { ...card };
  }

  return {
    packed: true,
    address: path => `data:image/jpeg;base64,${pack.pictures[path]}`,
    async queue() {
      recall();
      return { ...pack.queue, cards: pack.queue.cards.map(decided), last: work.last };
    },
    question: async id => pack.questions[pack.asked[id]],
    async decide(step, ids, given) {
      recall();
      steps.set(step, ids.map(id => [id, latest(id)]));
      record(ids.map(id => [id, given]));
    },
    async undo(step) {
      recall();
      record(steps.get(step) ?? []);
    },
    async save() {
      recall();
      const { marker, answers } = work;
      const content = JSON.stringify({ qbank_desk: pack.format, marker, answers });
      const href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
      const download = `${pack.name}-marks.json`;
      h("a", { href, download }).click();
      work.unsaved = false;
      remember();
      return `Saved as ${download}. Send that file back.`;
    },
    status() {
      if (!work.unsaved) return "Nothing new to save.";
      return kept ? "Kept in this browser. Save, and send the file back." : "Save before you close this page.";
    },
    unsaved: () => Boolean(work.unsaved),
  };
}

const pack = JSON.parse(byId("pack").textContent);
export const store = pack ? packedStore(pack) : localStore();
