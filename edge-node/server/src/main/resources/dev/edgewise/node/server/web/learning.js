// Learning curves: one line for each node, over a logarithmic count of samples.

import { legend, lineChart } from './charts.js';
import { byId, emptiness, html, show } from './dom.js';
import { count, percent } from './format.js';

const RUN_TIMES = 'run-times';
const TONES = ['middle', 'good', 'paused', 'other', 'bad', 'idle'];

const FORECASTS = { title: 'Error of run-time forecasts', sample: 'run', yLabel: percent };
const UPLINK = { title: 'Packets waiting at the pico', sample: 'slot', yLabel: count };

export function showLearning(activities) {
  const frame = byId('learning');
  const subjects = new Set([RUN_TIMES, ...activities.flatMap((activity) => Object.keys(activity.curves))]);
  show(
    byId('subject'),
    [...subjects].map((name) => html('option', { 'data-key': name }, name)),
  );
  byId('subject').hidden = subjects.size === 1;
  const subject = byId('subject').value;
  const { title, sample, yLabel } = subject === RUN_TIMES ? FORECASTS : UPLINK;
  const lines = activities
    .map(({ node, curves }) => ({ node, curve: curves[subject] ?? [] }))
    .filter(({ curve }) => curve.length > 0)
    .sort((a, b) => b.curve.length - a.curve.length)
    .slice(0, TONES.length)
    .sort((a, b) => a.node.localeCompare(b.node))
    .map(({ node, curve }, index) => ({
      tone: TONES[index],
      label: `${node} ${yLabel(curve.at(-1).value)}`,
      points: curve.map(({ samples, value }) => ({ x: Math.log(samples), y: value })),
    }));
  show(
    frame,
    lines.length === 0
      ? emptiness('A curve appears once a node has run a few jobs.')
      : [
          html('p', { class: 'lead' }, title),
          lineChart({ title, width: frame.clientWidth, lines, xLabel: (x) => count(Math.round(Math.exp(x))), yLabel }),
          html('p', { class: 'muted axis' }, `${sample}s seen, on a log scale`),
          legend(lines),
        ],
  );
}
