// The table of nodes, as the node that serves the page sees them.

import { badge, byId, html, show, table } from './dom.js';
import { count, span } from './format.js';

export function showNodes(nodes, self) {
  const ofPeers = (cell) => (node) => (node.name === self ? '–' : cell(node));
  // The last figures of a node that is down would pass for present ones.
  const whileUp = (cell) => (node) => (node.state === 'down' ? '–' : cell(node));
  show(
    byId('nodes'),
    table(
      [
        { title: 'Node', kind: 'name', cell: (node) => node.name },
        { title: 'Site', kind: 'name', cell: (node) => node.site },
        {
          title: 'State',
          kind: 'wrapped',
          cell: (node) => [badge(node.state), node.note && html('small', { class: 'muted' }, ` ${node.note}`)],
        },
        {
          title: 'Standby',
          kind: 'name',
          hint: 'The node that has a second copy of its jobs',
          cell: whileUp((node) => (node.copies > 1 ? node.standby : 'none')),
        },
        { title: 'Busy', kind: 'number', cell: whileUp((node) => `${node.busy}/${node.slots}`) },
        { title: 'Queued', kind: 'number', cell: whileUp((node) => count(node.queued)) },
        {
          title: 'Backlog',
          kind: 'number',
          hint: 'The expected work left in its slots',
          cell: whileUp((node) => span(node.backlog)),
        },
        {
          title: 'Round trip',
          kind: 'number',
          hint: `From ${self}`,
          cell: ofPeers(whileUp((node) => span(node.roundTrip))),
        },
        {
          title: 'Age',
          kind: 'number',
          hint: 'How long ago it was last heard from',
          cell: ofPeers((node) => span(node.age)),
        },
      ],
      nodes,
      (node) => ({ 'data-key': node.name }),
    ),
  );
}
