// The row of headline figures.

import { sparkline } from './charts.js';
import { byId, html, show } from './dom.js';
import { count, counted, duration, millis, sum } from './format.js';
import { Rate, Series } from './history.js';

const busy = new Series();
const unfinished = new Series();
const ended = new Rate((activity) => activity.attemptsEnded);

function figure(name, title, value, note, chart) {
  show(
    byId(`figure-${name}`),
    html('h2', {}, title),
    html('strong', {}, value),
    chart ?? html('span'),
    html('p', { class: 'muted' }, note),
  );
}

/** `gaps` says whose figures are old or missing. */
export function showFleetFigures(nodes, activities, gaps) {
  const up = nodes.filter((node) => node.state !== 'down');
  const total = (field) => sum(up, (node) => node[field]);
  busy.add(total('busy'));
  unfinished.add(sum(activities, (each) => each.unfinishedJobs + each.tasksToCome));
  ended.observe(activities);
  figure(
    'nodes',
    'Nodes up',
    `${up.length} of ${nodes.length}`,
    `in ${counted(new Set(nodes.map((node) => node.site)).size, 'site')}`,
  );
  figure(
    'slots',
    'Slots busy',
    `${count(busy.latest)} of ${count(total('slots'))}`,
    `${counted(total('paused'), 'job')} paused`,
    sparkline(busy.points),
  );
  figure(
    'unfinished',
    'Unfinished jobs',
    count(unfinished.latest),
    gaps || `${duration(sum(up, (node) => millis(node.backlog)))} of work left`,
    sparkline(unfinished.points),
  );
  figure(
    'rate',
    'Runs a second',
    ended.latest === undefined ? '–' : count(ended.latest),
    `${count(sum(activities, (each) => each.attemptsEnded))} in all`,
    sparkline(ended.points),
  );
}
