// A pipeline as a graph: each step stands to the right of those that it waits for.

import { addressOf } from './address.js';
import { html, scrolling, svg } from './dom.js';
import { clipped } from './format.js';
import { progress } from './states.js';

const BOX = { width: 150, height: 42 };
const GAP = { across: 40, down: 12 };
const MOST_STEPS_DRAWN = 200;

/** A step that was run again is shown as its latest run. */
function latestRuns(jobs) {
  const byId = new Map(jobs.map((job) => [job.id, job]));
  const latest = (job) => (byId.has(job?.rerunAs) ? latest(byId.get(job.rerunAs)) : job);
  const stepOf = (id) => latest(byId.get(id) ?? byId.get(id.replace(/\.\d+$/, '')));
  const needed = (job) => [...(job.after ?? []), ...(job.inputs ?? []).flatMap((input) => input.job ?? [])];
  return new Map(
    jobs
      .filter((job) => latest(job) === job)
      .map((job) => [job, [...new Set(needed(job).flatMap((id) => stepOf(id) ?? []))]]),
  );
}

function layOut(needs) {
  const places = new Map();
  const heights = [];
  const place = (job) => {
    if (!places.has(job)) {
      const column = Math.max(-1, ...needs.get(job).map((before) => place(before).column)) + 1;
      const row = heights[column] ?? 0;
      heights[column] = row + 1;
      places.set(job, { column, x: 2 + column * (BOX.width + GAP.across), y: 2 + row * (BOX.height + GAP.down) });
    }
    return places.get(job);
  };
  for (const job of needs.keys()) place(job);
  return places;
}

function drawEdge(from, to) {
  const [start, bend, middle] = [from.x + BOX.width, GAP.across / 2, BOX.height / 2];
  return svg('path', {
    class: 'edge',
    d: `M${start} ${from.y + middle}C${start + bend} ${from.y + middle} ${to.x - bend} ${to.y + middle} ${to.x} ${to.y + middle}`,
  });
}

function drawStep(job, { x, y }, isOpen) {
  const tasks = job.tasks ? `, ${progress(job.tasks)}` : '';
  const step = job.id.startsWith(`${job.tags.pipeline}.`) ? job.id.slice(job.tags.pipeline.length + 1) : job.id;
  return svg(
    'a',
    { href: addressOf(job), class: `step ${job.state}${isOpen ? ' chosen' : ''}`, 'data-key': job.id },
    svg('title', {}, `${job.id} is ${job.state}`),
    svg('rect', { x, y, ...BOX, rx: 8 }),
    svg('text', { class: 'name', x: x + 10, y: y + 17 }, clipped(step, 18)),
    svg('text', { class: 'tick', x: x + 10, y: y + 33 }, `${job.state}${tasks}`),
  );
}

/** Takes the open job, and a page of its pipeline's jobs, newest first. */
export function pipelineGraph(job, page) {
  const heading = html('h3', {}, `Pipeline ${job.tags.pipeline}`);
  const needs = latestRuns(page.items.filter((step) => !step.tags.array).toReversed());
  if (page.next || needs.size > MOST_STEPS_DRAWN) {
    return [heading, html('p', { class: 'muted' }, 'It has too many steps to draw. Its tag above lists them.')];
  }
  const places = layOut(needs);
  const extent = (axis) => Math.max(0, ...[...places.values()].map((place) => place[axis])) + 2;
  return [
    heading,
    scrolling(
      'Steps of the pipeline',
      svg(
        'svg',
        { class: 'graph', width: extent('x') + BOX.width, height: extent('y') + BOX.height },
        svg(
          'g',
          {},
          [...needs].map(([step, before]) => before.map((needed) => drawEdge(places.get(needed), places.get(step)))),
        ),
        [...places].map(([step, place]) => drawStep(step, place, step.id === (job.tags.array ?? job.id))),
      ),
    ),
  ];
}
