// The drawer of one job. The address's fragment says which, so that it can be passed on.

import { call, jobPath, jobQuery } from './api.js';
import { badge, byId, html, show } from './dom.js';
import { explanation } from './explain.js';
import { clipped, counted, duration, moment, span } from './format.js';
import { followLog } from './log.js';
import { poll } from './poll.js';

const OPEN_STATES = ['queued', 'running', 'paused'];
const LONGEST_FACT = 2000;

const drawer = byId('job');
let viewing;

export function addressOf({ id, home, tenant }) {
  return `#${new URLSearchParams(Object.entries({ job: id, home, tenant }).filter(([, value]) => value))}`;
}

export function openJob(job) {
  location.hash = addressOf(job);
}

const quoted = (word) => (/^[\w./:=@%+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function facts(job) {
  const code = (text) => text && html('code', {}, clipped(text, LONGEST_FACT));
  const entries = {
    Command: code(job.command?.map(quoted).join(' ')),
    Image: code(job.image),
    Handler: code(job.handler),
    Payload: code(JSON.stringify(job.payload)),
    Result: code(JSON.stringify(job.result)),
    Owner: `tenant ${job.tenant}, home ${job.home}, weight ${job.weight ?? 1}`,
    Node: job.node && `${job.workerNodes?.join(', ') ?? job.node}, attempt ${job.attempt}`,
    Submitted: moment(job.submittedAt),
    Ran: job.runTime && `${span(job.runTime)}, with ${counted(job.preemptions, 'pause')}`,
    Processor: job.cpuTime && span(job.cpuTime),
    'Peak memory': job.peakMemory,
    Response: job.finishedAt && duration(Date.parse(job.finishedAt) - Date.parse(job.submittedAt)),
    'Exit code': job.exitCode?.toString(),
  };
  return html('dl', {}, Object.entries(entries).filter(([, value]) => value)
    .map(([name, value]) => [html('dt', {}, name), html('dd', {}, value)]));
}

function use(answer) {
  const { job, status } = answer;
  const isOpen = OPEN_STATES.includes(job.state);
  viewing.job = job;
  if (!isOpen) viewing.polling.stop();
  if (!isOpen && document.activeElement === byId('cancel-job')) byId('close-job').focus();
  byId('cancel-job').hidden = !isOpen;
  show(byId('job-facts'), html('p', { class: 'status' }, badge(job.state), html('span', {}, status)), facts(job));
  show(byId('explain'), explanation(answer));
  viewing.stopLog ??= followLog(job);
}

function followAddress() {
  viewing?.polling.stop();
  viewing?.stopLog?.();
  viewing = undefined;
  const { job: id, ...owner } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!id) {
    drawer.close();
    return;
  }
  ['job-facts', 'explain', 'job-problem', 'cancel-problem', 'log', 'log-note'].forEach((part) => show(byId(part)));
  show(byId('job-title'), id);
  byId('cancel-job').hidden = true;
  const ask = () => call(`${jobPath({ id })}/explain`, { query: jobQuery(owner) });
  viewing = { polling: poll(1000, ask, use, (problem) => show(byId('job-problem'), problem)) };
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
  drawer.addEventListener('close', () => {
    history.replaceState(null, '', location.pathname);
    followAddress();
  });
  followAddress();
}
