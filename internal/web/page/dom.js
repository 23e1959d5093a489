// Views are functions that build elements. A string child is always a text node.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value !== undefined && value !== false) assign(element, name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

// The content security policy forbids the style attribute, but not its object.
function assign(element, name, value) {
  if (name === "style") element.style.cssText = value;
  else element.setAttribute(name, value);
}

export const h = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// patch makes shown like wanted, in place, so that focus, scrolling and selected text
// survive a refresh. An element with a data-key is only ever matched with its own kind.
export function patch(shown, wanted) {
  if (shown.nodeType === Node.TEXT_NODE) {
    if (shown.data !== wanted.data) shown.data = wanted.data;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) assign(shown, name, value);
  }
  const kind = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  const spare = Map.groupBy(shown.childNodes, kind);
  const children = [...wanted.childNodes].map((child) => {
    const old = spare.get(kind(child))?.shift();
    if (old) patch(old, child);
    return old ?? child;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = shown.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else shown.insertBefore(child, next);
  }
}

export const emptyView = (title, ...text) => h("div", { class: "empty" }, h("h2", null, title), h("p", null, text));

export const meter = (fraction, attributes) =>
  h("span", { class: "meter", ...attributes }, h("span", { style: `width: ${(100 * fraction).toFixed(1)}%` }));

export const factsView = (facts) =>
  h("dl", { class: "facts" }, Object.entries(facts).map(([name, value]) => h("div", null, h("dt", null, name), h("dd", null, value))));
