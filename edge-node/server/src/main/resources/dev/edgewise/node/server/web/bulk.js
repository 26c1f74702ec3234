// Cancels or runs again all the jobs that the list's filter selects, after saying how many those are.

import { call } from './api.js';
import { byId, show } from './dom.js';
import { filter } from './filter.js';
import { counted } from './format.js';
import { OPEN_STATES, total } from './states.js';
import { noAnswerFrom } from './survey.js';
import { viewer } from './viewer.js';

const CANCEL = {
  verb: 'Cancel',
  states: OPEN_STATES,
  async run(query) {
    const { counts, unreachable } = await call('v1/jobs', { method: 'DELETE', query });
    return [`Cancelled ${counted(total(counts), 'job')}`, noAnswerFrom(unreachable)];
  },
};

const RERUN = {
  verb: 'Run again',
  states: ['failed', 'timed-out', 'lost'],
  onlyIfChosen: 'cancelled',
  also: ' Jobs that were cancelled as a result run again too.',
  async run(query) {
    const { items, failures } = await call('v1/reruns', { method: 'POST', query });
    return [
      `Submitted ${counted(items.length, 'job')} again`,
      ...Object.entries(failures).map((failure) => failure.join(': ')),
    ];
  },
};

const dialog = byId('confirm');
let confirmed;

const say = (words) => show(byId('jobs-message'), words);

async function propose({ verb, states: usual, onlyIfChosen = '', also = '', run }) {
  const { states: chosen, tags, since, tenant: named } = filter();
  const states = chosen ? [...usual, onlyIfChosen].filter((state) => state === chosen) : usual;
  if (states.length === 0) throw new Error(`That is not for jobs that are ${chosen}.`);
  const tenant = named || viewer.tenant;
  const query = { states: states.join(','), tags, since, tenant };
  const matching = await call('v1/job-counts', { query });
  const jobs = total(matching.counts);
  const missing = noAnswerFrom(matching.unreachable);
  const whose = `of tenant ${tenant}${tags && ` with the tags ${tags}`}`;
  if (jobs === 0) throw new Error(`No job ${whose} is ${states.join(' or ')}${missing ? `, with ${missing}` : ''}.`);
  show(
    byId('confirm-question'),
    `${verb} ${counted(jobs, 'job')} ${whose}, and any that match by then?${also}`,
    missing && ` There is ${missing}.`,
  );
  show(byId('confirm-yes'), verb);
  // A span such as 2h is fixed at its starting time, so that it means the jobs that were counted.
  confirmed = () => run({ ...query, since: matching.since });
  say('');
  dialog.showModal();
}

/** `refresh` is called after an action, to reload the list. */
export function startBulkActions(refresh) {
  const complain = (failure) => say(failure.message);
  byId('cancel-all').addEventListener('click', () => propose(CANCEL).catch(complain));
  byId('rerun-all').addEventListener('click', () => propose(RERUN).catch(complain));
  byId('confirm-no').addEventListener('click', () => dialog.close());
  byId('confirm-yes').addEventListener('click', () => {
    dialog.close();
    confirmed()
      .then((parts) => say(`${parts.filter(Boolean).join('; ')}.`), complain)
      .then(refresh);
  });
}
