/* Small pieces of page. Text is only ever added as text nodes. */

export const byId = id => document.getElementById(id);

/* An element from "tag.class.class", its properties and its children. Empty children are left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes.filter(Boolean));
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const kbd = key => h("kbd", {}, key);

export const field = (name, properties) =>
  h("input", { name, autocomplete: "off", spellcheck: false, ...properties });

export const rounded = number => String(Math.round(number * 100) / 100);

export function say(text, tone = "") {
  Object.assign(byId("message"), { textContent: text, className: tone });
}

export const isSaying = () => Boolean(byId("message").textContent);

const MOST_KEPT = 120;
const kept = new Map();

/* Pictures are kept, so that one asked for ahead of time shows at once. */
export function picture(address, alt = "") {
  const image = kept.get(address) ?? h("img", { src: address });
  kept.delete(address);
  kept.set(address, image);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  image.alt = alt || image.alt;
  return (image.isConnected && alt) ? image.cloneNode() : image;
}

export function showWhole(addresses) {
  if (!addresses.length) return say("There is no whole page to show for this.");
  const dialog = byId("whole");
  dialog.replaceChildren(...addresses.map(src => h("img", { src, alt: "The whole page" })));
  dialog.tabIndex = -1;
  dialog.showModal();
  dialog.focus();
}
