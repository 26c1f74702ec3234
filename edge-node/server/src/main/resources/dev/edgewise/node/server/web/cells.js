// What each tenant owns, uses and borrows.

import { legend, meter } from './charts.js';
import { byId, emptiness, html, show } from './dom.js';
import { counted } from './format.js';

const KEY = [
  { tone: 'middle', label: 'In use' },
  { tone: 'bad', label: 'On bad nodes' },
  { tone: 'paused', label: 'Borrowed' },
];

function share({ tenant, cells, devices, guaranteed, unhealthy, opportunistic }) {
  const free = Math.max(0, devices - guaranteed - unhealthy);
  const details = [
    ...Object.entries(cells).map(([type, number]) => `${number} × ${type}`),
    unhealthy > 0 && `${unhealthy} on bad nodes`,
    opportunistic > 0 && `${opportunistic} borrowed`,
  ];
  return html(
    'div',
    { class: 'share' },
    html('b', {}, tenant),
    html('span', { class: 'muted' }, `${guaranteed} of ${counted(devices, 'device')}`),
    meter(
      [
        { tone: 'middle', value: guaranteed },
        { tone: 'clear', value: free },
        { tone: 'bad', value: unhealthy },
        { tone: 'paused', value: opportunistic },
      ],
      guaranteed + free + unhealthy + opportunistic,
    ),
    html('small', { class: 'muted' }, details.filter(Boolean).join(', ')),
  );
}

export function showCells({ items = [] }) {
  show(
    byId('cells'),
    items.length
      ? [items.map(share), legend(KEY)]
      : emptiness(
          'No cells to show. A coordinator gives them to tenants with ',
          html('code', {}, 'cells'),
          ' in its config.',
        ),
  );
}
