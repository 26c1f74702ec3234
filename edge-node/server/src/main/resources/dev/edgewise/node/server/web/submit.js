// The form that submits a job to the node which serves the page.

import { call } from './api.js';
import { byId, html, show } from './dom.js';
import { openJob } from './job.js';

const dialog = byId('submit');
const field = (id) => byId(id).value.trim() || undefined;
let sending = false;

function labelWork() {
  const handler = field('runner');
  show(byId('work-label'), handler ? 'Payload, as JSON' : 'Command, for sh -c');
  byId('work').placeholder = handler ? '{"work": "2s"}' : 'echo hello';
  byId('work').required = !handler;
}

function body() {
  const [handler, work] = [field('runner'), field('work')];
  const job = JSON.stringify({
    id: field('new-id'),
    weight: Number(field('weight')),
    estimate: field('estimate'),
    timeout: field('timeout'),
    ...(handler ? { handler } : { command: ['sh', '-c', work ?? ''] }),
  });
  if (!handler || !work) return job;
  try {
    JSON.parse(work);
  } catch (mistake) {
    throw new Error(`The payload is not JSON: ${mistake.message}`);
  }
  // As typed, since JavaScript would round its long numbers.
  return `${job.slice(0, -1)},"payload":${work}}`;
}

async function send(event) {
  event.preventDefault();
  if (sending) return;
  sending = true;
  try {
    const job = await call('v1/jobs', { method: 'POST', body: body() });
    byId('new-id').value = '';
    dialog.close();
    openJob(job);
  } catch (failure) {
    show(byId('submit-problem'), failure.message);
  } finally {
    sending = false;
  }
}

/** `nodes` is a function that returns those last seen. */
export function startSubmitForm(nodes) {
  byId('open-submit').addEventListener('click', () => {
    const handlers = [...new Set(nodes().flatMap((node) => node.handlers))].sort();
    show(byId('runner'),
      html('option', { value: '' }, 'A shell command'),
      handlers.map((name) => html('option', { value: name, 'data-key': name }, `The handler ${name}`)));
    show(byId('submit-problem'));
    labelWork();
    dialog.showModal();
  });
  byId('runner').addEventListener('change', labelWork);
  byId('close-submit').addEventListener('click', () => dialog.close());
  byId('submit-form').addEventListener('submit', send);
}
