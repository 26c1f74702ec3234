// Why a job went where it did: each slot's quote, and what that is made of.

import { legend, meter } from './charts.js';
import { html, scrolling, table } from './dom.js';
import { counted, millis, span } from './format.js';

const PARTS = [
  { label: 'Transfer', tone: 'other', of: (quote, weight) => weight * (millis(quote.upload) + millis(quote.download)) },
  { label: 'Wait', tone: 'light', of: (quote, weight) => weight * millis(quote.wait) },
  { label: 'Run', tone: 'middle', of: (quote, weight) => weight * millis(quote.run) },
  { label: 'Delay to others', tone: 'paused', of: (quote) => millis(quote.delayToOthers) },
  { label: 'Money', tone: 'good', of: (quote) => millis(quote.money) || 0 },
];

const time = (title, field) => ({ title, kind: 'number', cell: (quote) => span(quote[field]) });

function forecast(figure) {
  if (!figure) return '–';
  const basis = figure.samples ? counted(figure.samples, 'sample') : 'assumed';
  return `${span(figure.mean)}${figure.error ? ` ± ${span(figure.error)}` : ''} (${basis})`;
}

export function explanation({ job, policy, quotes, quotesOmitted, excluded, forecasts }) {
  const dearest = Math.max(...quotes.map((quote) => millis(quote.cost)));
  const makeUp = (quote) =>
    meter(
      PARTS.map(({ tone, of }) => ({ tone, value: of(quote, job.weight ?? 1) })),
      dearest,
    );
  return [
    quotes.length > 0 && [
      html(
        'h3',
        {},
        'Quotes ',
        html('span', { class: 'muted' }, `what each slot would add to the weighted response time; ${policy} chose`),
      ),
      scrolling(
        'Quotes',
        table(
          [
            { title: 'Slot', kind: 'name', cell: (quote) => `${quote.node}/${quote.slot}${quote.chosen ? ' ✓' : ''}` },
            { title: 'Made of', kind: 'bar wide-only', cell: makeUp },
            time('Cost', 'cost'),
            time('Up', 'upload'),
            time('Wait', 'wait'),
            time('Run', 'run'),
            time('Down', 'download'),
            time('To others', 'delayToOthers'),
            time('Age', 'age'),
          ],
          quotes,
          (quote) => ({ class: quote.chosen ? 'chosen' : undefined }),
        ),
      ),
      html('div', { class: 'wide-only' }, legend(PARTS)),
      quotesOmitted > 0 && html('p', { class: 'muted' }, `And ${counted(quotesOmitted, 'dearer quote')}.`),
    ],
    excluded.length > 0 && [
      html('h3', {}, 'Nodes that gave no quote'),
      html(
        'dl',
        {},
        excluded.map(({ node, reason }) => [html('dt', {}, node), html('dd', {}, reason)]),
      ),
    ],
    forecasts.length > 0 && [
      html('h3', {}, 'Forecasts'),
      scrolling(
        'Forecasts',
        table(
          [
            { title: 'Node', kind: 'name', cell: (each) => each.node },
            { title: 'Run', cell: (each) => forecast(each.run) },
            { title: 'Round trip', cell: (each) => forecast(each.roundTrip) },
            { title: 'Inputs', cell: (each) => forecast(each.inputs) },
          ],
          forecasts,
        ),
      ),
    ],
  ];
}
