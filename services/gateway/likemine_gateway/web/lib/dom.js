// Elements are built, never parsed from strings, so text from the data can only ever be text.

/** `el("p.note.wide", {title: "…", onclick}, "text", child)`. Null, undefined and false are left out. */
export const el = (selector, ...content) => build((tag) => document.createElement(tag), selector, content);

export const svg = (selector, ...content) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, content);

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return parent;
}

const isGiven = (value) => value != null && value !== false;

function build(create, selector, content) {
  const [tag, ...classes] = selector.split(".");
  const node = create(tag);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  if (classes.length) node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (!isGiven(value)) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, content);
}
