// The deployed functions, with their instances and faults.

import { byId, emptiness, html, show, table } from './dom.js';
import { count, sum } from './format.js';
import { partialNote } from './survey.js';

function instances({ instances }) {
  const byState = Map.groupBy(instances, (instance) => instance.state);
  return [...byState].map(([state, some]) => `${some.length} ${state}`).join(', ') || 'cold';
}

const COLUMNS = [
  { title: 'Function', kind: 'name', cell: (each) => each.name },
  { title: 'Tenant', kind: 'name admin-only', cell: (each) => each.tenant },
  { title: 'Version', kind: 'number', cell: (each) => each.version },
  { title: 'Instances', kind: 'wrapped', cell: instances },
  {
    title: 'Calls',
    kind: 'number',
    hint: 'Of the present instances',
    cell: (each) => count(sum(each.instances, (one) => one.calls)),
  },
];

export function showFunctions({ items, unreachable }) {
  show(
    byId('functions'),
    items.length > 0
      ? table(COLUMNS, items, (each) => ({ 'data-key': `${each.tenant}/${each.name}` }))
      : emptiness('No functions. ', html('code', {}, 'edgewise function deploy'), ' adds one.'),
    items.map(({ name, faults }) =>
      faults.map(({ node, reason }) => html('p', { class: 'notice' }, `${name} on ${node}: ${reason}`)),
    ),
    partialNote(unreachable),
  );
}
