// How close the latest jobs came to the best possible schedule, and where the rest was lost.

import { legend, meter } from './charts.js';
import { byId, html, show } from './dom.js';
import { counted, sum } from './format.js';
import { noAnswerFrom } from './survey.js';

const PARTS = [
  { field: 'running', name: 'running', tone: 'middle' },
  { field: 'queueing', name: 'waiting for slots', tone: 'light' },
  { field: 'transfer', name: 'transfers', tone: 'other' },
  { field: 'misjudgedSize', name: 'misjudged sizes', tone: 'paused' },
  { field: 'overhead', name: 'overhead, and jobs outside the sample', tone: 'bad' },
];

export function showRatio({ jobs, ratio, split, lowerBound, unreachable }) {
  const missing = noAnswerFrom(unreachable);
  const caveat = missing ? ` There is ${missing}.` : '';
  if (ratio === undefined) {
    showNoRatio(
      `There is no job to compare yet. Only jobs that succeeded at their first attempt count, and gangs do not.${caveat}`,
    );
    return;
  }
  const parts = PARTS.map(({ field, name, tone }) => {
    const part = split[field] / lowerBound;
    return { tone, value: Math.max(0, part), label: `${name} ${part.toFixed(2)}` };
  });
  show(
    byId('ratio'),
    html(
      'p',
      { class: 'lead' },
      'at most ',
      html('strong', {}, `${ratio.toFixed(2)} ×`),
      ' the best schedule, where 1 is best',
    ),
    html(
      'p',
      { class: 'muted' },
      `This is the weighted response time of the latest ${counted(jobs, 'job')}, over a lower bound on the best that any `,
      `scheduler could do with hindsight. The true ratio may be smaller, and much smaller behind a long backlog.${caveat} It is made of:`,
    ),
    meter(
      parts,
      sum(parts, (part) => part.value),
    ),
    legend(parts),
  );
}

export function showNoRatio(reason) {
  show(byId('ratio'), html('p', { class: 'muted' }, reason));
}
