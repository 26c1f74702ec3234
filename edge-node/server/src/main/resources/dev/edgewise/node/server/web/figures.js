// The row of headline figures.

import { sparkline } from './charts.js';
import { byId, html, show } from './dom.js';
import { count, counted, duration, millis, sum } from './format.js';
import { Rate, Series } from './history.js';

const busy = new Series();
const unfinished = new Series();
const ended = new Rate((activity) => activity.attemptsEnded);
const ratios = new Series();

function figure(name, title, value, note, chart) {
  show(byId(`figure-${name}`),
    html('h2', {}, title), html('strong', {}, value), chart ?? html('span'), html('p', { class: 'muted' }, note));
}

export function showFleetFigures(nodes, activities) {
  const up = nodes.filter((node) => node.state !== 'down');
  const total = (field) => sum(up, (node) => node[field]);
  busy.add(total('running'));
  unfinished.add(sum(activities, (each) => each.unfinishedJobs));
  ended.observe(activities);
  figure('nodes', 'Nodes up', `${up.length} of ${nodes.length}`, `in ${counted(new Set(nodes.map((node) => node.site)).size, 'site')}`);
  figure('slots', 'Slots busy', `${count(busy.latest)} of ${count(total('slots'))}`,
    `${counted(total('paused'), 'job')} paused`, sparkline(busy.points));
  figure('unfinished', 'Unfinished jobs', count(unfinished.latest),
    `${duration(sum(up, (node) => millis(node.backlog)))} of work left`, sparkline(unfinished.points));
  figure('rate', 'Runs a second', ended.latest === undefined ? '–' : count(ended.latest),
    `${count(sum(activities, (each) => each.attemptsEnded))} in all`, sparkline(ended.points));
}

const LOSSES = { queueing: 'queueing', transfer: 'transfer', misjudgedSize: 'misjudged size', overhead: 'overhead' };

function largestLoss(split, lowerBound) {
  const part = Object.keys(LOSSES).reduce((most, each) => (split[each] > split[most] ? each : most));
  return split[part] > 0 ? `; ${(split[part] / lowerBound).toFixed(2)} is ${LOSSES[part]}` : '';
}

export function showRatio({ jobs, ratio, split, lowerBound }) {
  if (ratio === undefined) {
    showNoRatio('no job has succeeded yet');
  } else {
    ratios.add(ratio);
    const caveat = unfinished.latest > jobs ? '; the bound ignores the backlog' : '';
    figure('ratio', 'Ratio to the bound', ratio.toFixed(2), `the latest ${counted(jobs, 'job')}${largestLoss(split, lowerBound)}${caveat}`, sparkline(ratios.points, 1));
  }
}

export function showNoRatio(reason) {
  figure('ratio', 'Ratio to the bound', '–', reason);
}
