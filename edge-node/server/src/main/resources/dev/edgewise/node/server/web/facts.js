// What the drawer says of a job: what it runs, where, and what it has used.

import { addressOf } from './address.js';
import { html, tally } from './dom.js';
import { clipped, counted, duration, millis, moment, span } from './format.js';

const LONGEST_FACT = 2000;

const quoted = (word) => (/^[\w./:=@%+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

const code = (text) => text && html('code', {}, clipped(text, LONGEST_FACT));

/** The drawer narrows the list to a tag when one of these is pressed. */
const tagButton = (key, value, label) => html('button', { 'data-tag': key, 'data-value': value }, label);

function processor({ cpuTime, runTime }) {
  if (!cpuTime) return undefined;
  const cores = millis(cpuTime) / millis(runTime);
  return Number.isFinite(cores) ? `${span(cpuTime)}, or ${cores.toFixed(2)} cores while it ran` : span(cpuTime);
}

export function facts(job) {
  const link = (id) => id && html('a', { href: addressOf({ ...job, id }) }, id);
  const entries = {
    Command: code(job.command?.map(quoted).join(' ')),
    Image: code(job.image),
    Handler: code(job.handler),
    Function: code(job.function),
    Payload: code(JSON.stringify(job.payload)),
    Result: code(JSON.stringify(job.result)),
    Tasks: job.tasks && [tally(job.tasks), tagButton('array', job.id, 'List them')],
    'Task of': link(job.tags?.array),
    Tags: job.tags && Object.entries(job.tags).map(([key, value]) => [tagButton(key, value, `${key}=${value}`), ' ']),
    Owner: `tenant ${job.tenant}, home ${job.home}, weight ${job.weight ?? 1}`,
    Copies: job.copies > 1 ? `${job.copies}, at its home and that node's standby` : '1, which is lost if its home is',
    Node: job.node && `${job.workerNodes?.join(', ') ?? job.node}, attempt ${job.attempt}`,
    Submitted: moment(job.submittedAt),
    Ran: job.runTime && `${span(job.runTime)}, with ${counted(job.preemptions, 'pause')}`,
    Processor: processor(job),
    'Peak memory': job.peakMemory,
    Response: job.finishedAt && duration(Date.parse(job.finishedAt) - Date.parse(job.submittedAt)),
    'Exit code': job.exitCode?.toString(),
    'Run again as': link(job.rerunAs),
  };
  return html(
    'dl',
    {},
    Object.entries(entries)
      .filter(([, value]) => value)
      .map(([name, value]) => [html('dt', { 'data-key': name }, name), html('dd', { 'data-key': name }, value)]),
  );
}
