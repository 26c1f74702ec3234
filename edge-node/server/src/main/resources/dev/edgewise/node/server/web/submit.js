// The form that submits a job to the node which serves the page.

import { openJob } from './address.js';
import { call } from './api.js';
import { byId, html, show } from './dom.js';

const dialog = byId('submit');
const field = (id) => byId(id).value.trim() || undefined;
let sending = false;
let lastTry;

function labelWork() {
  const handler = field('runner');
  show(byId('work-label'), handler ? 'Payload, as JSON' : 'Command, for sh -c');
  byId('work').placeholder = handler ? '{"work": "2s"}' : 'echo hello';
  byId('work').required = !handler;
}

function body(id) {
  const [handler, work] = [field('runner'), field('work')];
  const job = JSON.stringify({
    id,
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

/** The same content keeps its id until it is answered, so that sending it again makes no second job. */
function madeId() {
  const content = body(undefined);
  if (lastTry?.content !== content) {
    lastTry = { content, id: `web-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}` };
  }
  return lastTry.id;
}

async function send(event) {
  event.preventDefault();
  if (sending) return;
  sending = true;
  try {
    const job = await call('v1/jobs', { method: 'POST', body: body(field('new-id') ?? madeId()) });
    lastTry = undefined;
    byId('submit-form').reset();
    dialog.close();
    openJob(job);
  } catch (failure) {
    show(byId('submit-problem'), failure.message, failure.status === 0 && ' It is safe to submit the same job again.');
  } finally {
    sending = false;
  }
}

/** `nodes` is a function that returns those last seen. */
export function startSubmitForm(nodes) {
  byId('open-submit').addEventListener('click', () => {
    const handlers = [...new Set(nodes().flatMap((node) => node.handlers))].sort();
    show(
      byId('runner'),
      html('option', { value: '' }, 'A shell command'),
      handlers.map((name) => html('option', { value: name, 'data-key': name }, `The handler ${name}`)),
    );
    show(byId('submit-problem'));
    labelWork();
    dialog.showModal();
  });
  byId('runner').addEventListener('change', labelWork);
  byId('close-submit').addEventListener('click', () => dialog.close());
  byId('submit-form').addEventListener('submit', send);
}
