// The schedules, with their next times and how their latest jobs did.

import { byId, emptiness, html, show, table, tally } from './dom.js';
import { moment } from './format.js';
import { partialNote } from './survey.js';

const COLUMNS = [
  { title: 'Schedule', kind: 'name', cell: (each) => each.name },
  { title: 'Tenant', kind: 'name admin-only', cell: (each) => each.tenant },
  { title: 'When', kind: 'wrapped', cell: ({ spec }) => [html('code', {}, spec.cron), ` ${spec.zone ?? 'UTC'}`] },
  { title: 'Next', kind: 'wrapped', cell: (each) => (each.next ? moment(each.next) : 'never') },
  { title: 'Latest', kind: 'wrapped', cell: (each) => (each.last ? tally(each.outcome) : '–') },
];

export function showSchedules({ items, unreachable }) {
  show(
    byId('schedules'),
    items.length > 0 && table(COLUMNS, items, (each) => ({ 'data-key': `${each.home}/${each.tenant}/${each.name}` })),
    items.length === 0 &&
      unreachable.length === 0 &&
      emptiness('No schedules. ', html('code', {}, 'edgewise schedule add'), ' adds one.'),
    items.map(({ name, note }) => note && html('p', { class: 'notice' }, `${name}: ${note}`)),
    partialNote(unreachable),
  );
}
