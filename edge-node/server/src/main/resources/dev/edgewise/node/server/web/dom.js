// Builds elements, and changes the page in place. A string always becomes text, never markup.

import { count } from './format.js';

/** @returns {any} since an id does not tell the kind of its element */
export const byId = (id) => document.getElementById(id);

const builder =
  (namespace) =>
  (tag, attributes = {}, ...children) => {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== undefined) element.setAttribute(name, value);
    }
    element.append(...present(children));
    return element;
  };

export const html = builder('http://www.w3.org/1999/xhtml');
export const svg = builder('http://www.w3.org/2000/svg');

function present(children) {
  return children
    .flat(Infinity)
    .filter((child) => child !== undefined && child !== null && child !== false)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

const keyOf = (node, index) => `${node.nodeName} ${node.dataset?.key ?? index}`;

/** Gives the parent these children. Nodes are reused, so focus, selection and scrolling survive. */
export function show(parent, ...children) {
  const wanted = new Map(present(children).map((node, index) => [keyOf(node, index), node]));
  const kept = new Map();
  [...parent.childNodes].forEach((node, index) => {
    const key = keyOf(node, index);
    if (wanted.has(key)) kept.set(key, node);
    else node.remove();
  });
  let place = parent.firstChild;
  for (const [key, fresh] of wanted) {
    const node = kept.has(key) ? revise(kept.get(key), fresh) : fresh;
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

function revise(node, fresh) {
  if (node.isEqualNode(fresh)) return node;
  if (node instanceof Text) {
    node.data = fresh.data;
    return node;
  }
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  show(node, [...fresh.childNodes]);
  return node;
}

/** A column has a title, a function from a row to its cell, and perhaps a class and a hint. */
export function table(columns, rows, rowAttributes = (_row) => ({})) {
  const head = ({ title, kind, hint }) => html('th', { scope: 'col', class: kind, title: hint }, title);
  return html(
    'table',
    {},
    html('thead', {}, html('tr', {}, columns.map(head))),
    html(
      'tbody',
      {},
      rows.map((row) =>
        html(
          'tr',
          rowAttributes(row),
          columns.map(({ cell, kind }) => html('td', { class: kind }, cell(row))),
        ),
      ),
    ),
  );
}

export const scrolling = (label, content) =>
  html('div', { class: 'scroll', tabindex: 0, role: 'group', 'aria-label': label }, content);

export const badge = (state) => html('span', { class: `badge ${state}` }, state);

/** Shows numbers of jobs by state. */
export const tally = (counts) =>
  Object.entries(counts).map(([state, number]) => [
    html('span', { class: `badge ${state}` }, `${count(number)} ${state}`),
    ' ',
  ]);

export const emptiness = (...words) => html('p', { class: 'empty' }, words);
