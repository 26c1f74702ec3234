// The drawer of one job.

import { addressedJob } from './address.js';
import { call, jobPath, jobQuery } from './api.js';
import { badge, byId, html, show } from './dom.js';
import { explanation } from './explain.js';
import { facts } from './facts.js';
import { filterByTag } from './filter.js';
import { JobLog } from './log.js';
import { pipelineGraph } from './pipeline.js';
import { poll } from './poll.js';
import { OPEN_STATES } from './states.js';

const PIPELINE_PAGE = 400;

const drawer = byId('job');
let viewing;

const isOpen = (job) => OPEN_STATES.includes(job.state);

async function ask(named) {
  const answer = await call(`${jobPath(named)}/explain`, { query: jobQuery(named) });
  const pipeline = answer.job.tags?.pipeline;
  const steps =
    pipeline &&
    (await call('v1/jobs', { query: { ...jobQuery(answer.job), tags: `pipeline=${pipeline}`, limit: PIPELINE_PAGE } }));
  return { answer, steps };
}

function use({ answer, steps }) {
  const { job, status } = answer;
  viewing.job = job;
  if (![job, ...(steps?.items ?? [])].some(isOpen)) viewing.polling.stop();
  if (!isOpen(job) && document.activeElement === byId('cancel-job')) byId('close-job').focus();
  byId('cancel-job').hidden = !isOpen(job);
  show(byId('job-facts'), html('p', { class: 'status' }, badge(job.state), html('span', {}, status)), facts(job));
  show(byId('pipeline'), steps && pipelineGraph(job, steps));
  show(byId('explain'), explanation(answer));
  // An array's output is that of its tasks.
  byId('logs').hidden = Boolean(job.tasks);
  if (!job.tasks) viewing.log.follow(job);
}

function followAddress() {
  viewing?.polling.stop();
  viewing?.log.stop();
  viewing = undefined;
  const named = addressedJob();
  if (!named) {
    drawer.close();
    return;
  }
  for (const part of ['job-facts', 'pipeline', 'explain', 'job-problem', 'cancel-problem', 'log']) show(byId(part));
  show(byId('job-title'), named.id);
  byId('cancel-job').hidden = true;
  const complain = (problem) => show(byId('job-problem'), problem);
  // Someone who has paused the page to choose a job wants to see that job as it is.
  viewing = { log: new JobLog(), polling: poll(1000, () => ask(named), use, complain, { pausable: false }) };
  if (!drawer.open) drawer.showModal();
}

async function cancel() {
  const { job } = viewing;
  try {
    await call(jobPath(job), { method: 'DELETE', query: jobQuery(job) });
    viewing?.polling.now();
  } catch (failure) {
    show(byId('cancel-problem'), failure.message);
  }
}

export function startJobDrawer() {
  addEventListener('hashchange', followAddress);
  byId('cancel-job').addEventListener('click', cancel);
  byId('close-job').addEventListener('click', () => drawer.close());
  byId('job-facts').addEventListener('click', (event) => {
    const { tag, value } = event.target.dataset;
    if (tag) {
      filterByTag(tag, value);
      drawer.close();
    }
  });
  drawer.addEventListener('close', () => {
    history.replaceState(null, '', location.pathname);
    followAddress();
  });
  followAddress();
}
