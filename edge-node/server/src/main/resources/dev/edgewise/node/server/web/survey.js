// What the nodes have reported. One that falls silent keeps its last figures, and is named.

import { html } from './dom.js';

const lastKnown = new Map();

/**
 * Returns the reports that count for totals, and words for those that are old or missing, which are
 * '' if none is.
 */
export function withLastKnown({ items, unreachable }) {
  const known = new Set([...items.map((activity) => activity.node), ...unreachable]);
  for (const node of lastKnown.keys()) {
    if (!known.has(node)) lastKnown.delete(node);
  }
  for (const activity of items) lastKnown.set(activity.node, activity);
  const remembered = unreachable.filter((node) => lastKnown.has(node));
  const unseen = unreachable.filter((node) => !lastKnown.has(node));
  const gaps = [
    remembered.length > 0 && `with the last known figures of ${names(remembered)}`,
    unseen.length > 0 && `without ${names(unseen)}`,
  ]
    .filter(Boolean)
    .join(', and ');
  return { activities: [...lastKnown.values()], gaps };
}

const NAMES_SHOWN = 4;

export const names = (nodes) =>
  nodes.length > NAMES_SHOWN
    ? `${nodes.slice(0, NAMES_SHOWN).join(', ')} and ${nodes.length - NAMES_SHOWN} more`
    : nodes.join(', ');

/** Returns the words for a list that lacks some nodes' part, or false. */
export const noAnswerFrom = (unreachable) => unreachable.length > 0 && `no answer from ${names(unreachable)}`;

/** Returns a paragraph for a panel that lacks some nodes' part, or false. */
export const partialNote = (unreachable) =>
  unreachable.length > 0 &&
  html('p', { class: 'muted' }, `There is ${noAnswerFrom(unreachable)}, so this may be incomplete.`);
