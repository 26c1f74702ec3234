// Small SVG charts. A tone is a class of charts.css, and a line is a tone with points of x and y.

import { html, svg } from './dom.js';

const scale = (from, to, start, end) => (value) => start + ((value - from) / (to - from || 1)) * (end - start);

const path = (points, x, y) => points.map((point) => `${x(point.x).toFixed(1)},${y(point.y).toFixed(1)}`).join(' ');

export function sparkline(points) {
  if (points.length < 2) return undefined;
  const values = points.map((point) => point.y);
  const line = path(
    points,
    scale(points[0].x, points.at(-1).x, 0, 100),
    scale(Math.min(0, ...values), Math.max(...values), 31, 2),
  );
  return svg(
    'svg',
    { class: 'spark middle', viewBox: '0 0 100 32', preserveAspectRatio: 'none', 'aria-hidden': true },
    svg('polygon', { class: 'area', points: `0,32 ${line} 100,32` }),
    svg('polyline', { class: 'line', points: line }),
  );
}

/** The y axis runs from zero to a power of two. `xLabel` and `yLabel` turn values into text. */
export function lineChart({ title, width, lines, xLabel, yLabel }) {
  const [height, left, bottom] = [132, 52, 112];
  const points = lines.flatMap((line) => line.points);
  const xs = points.map((point) => point.x);
  const [first, last] = [Math.min(...xs), Math.max(...xs)];
  const top = 2 ** Math.ceil(Math.log2(Math.max(...points.map((point) => point.y)) || 1));
  const x = scale(first, last, left, width - 4);
  const y = scale(0, top, bottom, 8);
  return svg(
    'svg',
    { width, height, role: 'img', 'aria-label': title },
    [0, top / 2, top].map((value) => [
      svg('line', { class: 'rule', x1: left, x2: width, y1: y(value), y2: y(value) }),
      svg('text', { class: 'tick end', x: left - 6, y: y(value) + 4 }, yLabel(value)),
    ]),
    svg('text', { class: 'tick', x: left, y: height - 4 }, xLabel(first)),
    last > first && svg('text', { class: 'tick end', x: width, y: height - 4 }, xLabel(last)),
    lines.map(({ tone, points }) =>
      svg(
        'g',
        { class: tone },
        svg('polyline', { class: 'line', points: path(points, x, y) }),
        svg('circle', { class: 'solid', r: 2.5, cx: x(points.at(-1).x), cy: y(points.at(-1).y) }),
      ),
    ),
  );
}

/** A bar of parts, each with a tone and a value. The numbers belong in text beside it. */
export function meter(parts, whole) {
  let start = 0;
  return svg(
    'svg',
    { class: 'meter', 'aria-hidden': true },
    parts.map(({ tone, value }) => {
      const share = whole > 0 ? (100 * value) / whole : 0;
      start += share;
      return svg('rect', { class: `solid ${tone}`, x: `${start - share}%`, width: `${share}%`, height: '100%' });
    }),
  );
}

export const legend = (entries) =>
  html(
    'ul',
    { class: 'legend' },
    entries.map(({ tone, label, hint }) => html('li', { class: tone, title: hint }, label)),
  );
