// How the bytes that the fleet read were served.

import { legend, lineChart, meter } from './charts.js';
import { byId, emptiness, html, show } from './dom.js';
import { bytes, moment, percent, sum } from './format.js';
import { Rate } from './history.js';

const SERVICES = [
  { name: 'hit', tone: 'good', hint: "From the reader's own cache" },
  { name: 'relay', tone: 'middle', hint: "From another node's cache" },
  { name: 'fetch', tone: 'paused', hint: 'Fetched, and kept' },
  { name: 'bypass', tone: 'other', hint: 'From the origin, and not kept' },
].map((service) => ({ ...service, rate: new Rate((activity) => activity.cache.servedBytes[service.name]) }));

export function showCache(activities, gaps) {
  const frame = byId('cache');
  for (const { rate } of SERVICES) rate.observe(activities);
  const parts = SERVICES.map((service) => {
    const value = sum(activities, (activity) => activity.cache.servedBytes[service.name]);
    return { ...service, value, label: `${service.name} ${bytes(value)}`, points: service.rate.points };
  });
  const [hit, relay] = parts;
  const total = sum(parts, (part) => part.value);
  show(
    frame,
    total === 0
      ? emptiness(
          gaps ? `No reads through the cache are known, ${gaps}.` : 'Nothing has been read through the cache yet.',
        )
      : [
          html(
            'p',
            { class: 'lead' },
            html('strong', {}, percent((hit.value + relay.value) / total)),
            ` from caches, which hold ${bytes(sum(activities, (activity) => activity.cache.storedBytes))}`,
          ),
          meter(parts, total),
          hit.points.length > 1 &&
            lineChart({
              title: 'Bytes served each second',
              width: frame.clientWidth,
              lines: parts,
              xLabel: moment,
              yLabel: (rate) => (rate ? bytes(rate) : '0 B/s'),
            }),
          legend(parts),
          gaps && html('p', { class: 'muted' }, `This is ${gaps}.`),
        ],
  );
}
