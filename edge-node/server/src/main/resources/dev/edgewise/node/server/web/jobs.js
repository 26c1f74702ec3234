// The list of jobs. It holds one page, however many jobs there are.

import { addressOf } from './address.js';
import { call } from './api.js';
import { badge, byId, emptiness, html, show, table } from './dom.js';
import { filter, isFiltered } from './filter.js';
import { duration, moment } from './format.js';
import { poll } from './poll.js';
import { progress } from './states.js';
import { noAnswerFrom } from './survey.js';

const PAGE = 50;
const PAGE_WHILE_HELD = 200;
const HOLD_MS = { pointermove: 3000, keyup: 15_000 };

const list = byId('jobs');
let cursors = [];
let page;
let heldUntil = 0;

const keyOf = (job) => `${job.home}/${job.tenant}/${job.id}`;

/** An array is one row, and a step names its pipeline. */
function remark({ tasks, tags }) {
  const ofArray = tasks && `${progress(tasks)} tasks succeeded`;
  const text = [tags?.pipeline && `in ${tags.pipeline}`, ofArray].filter(Boolean).join(', ');
  return text && html('small', { class: 'muted remark' }, text);
}

const COLUMNS = [
  { title: 'Job', kind: 'name', cell: (job) => [html('a', { href: addressOf(job) }, job.id), remark(job)] },
  { title: 'State', cell: (job) => badge(job.state) },
  { title: 'Tenant', kind: 'name wide-only', cell: (job) => job.tenant },
  { title: 'Node', kind: 'name', cell: (job) => job.node ?? '–' },
  { title: 'Weight', kind: 'number wide-only', cell: (job) => job.weight ?? 1 },
  { title: 'Submitted', kind: 'number wide-only', cell: (job) => moment(job.submittedAt) },
  {
    title: 'Response',
    kind: 'number',
    cell: (job) => duration(Date.parse(job.finishedAt) - Date.parse(job.submittedAt)),
  },
];

// Rows must not slide away from someone who is about to choose one.
const isHeld = () => page?.items.length > 0 && performance.now() < heldUntil;

async function ask() {
  const held = isHeld();
  const query = { ...filter(), cursor: cursors.at(-1), limit: held ? PAGE_WHILE_HELD : PAGE };
  return { held, fresh: await call('v1/jobs', { query }) };
}

function whyEmpty(unreachable) {
  if (unreachable.length > 0) return 'The nodes that answer have no such jobs.';
  return isFiltered() ? 'No job matches.' : 'No jobs yet.';
}

function use({ held, fresh }) {
  if (held) {
    const latest = new Map(fresh.items.map((job) => [keyOf(job), job]));
    page.items = page.items.map((job) => latest.get(keyOf(job)) ?? job);
  } else if (!isHeld()) {
    page = fresh;
  }
  const hadFocus = list.contains(document.activeElement);
  show(
    list,
    page.items.length
      ? table(COLUMNS, page.items, (job) => ({ 'data-key': keyOf(job) }))
      : emptiness(whyEmpty(fresh.unreachable)),
  );
  if (hadFocus && !list.contains(document.activeElement)) list.focus({ preventScroll: true });
  show(
    byId('jobs-note'),
    [`Page ${cursors.length + 1}`, held && 'rows are held while you choose', noAnswerFrom(fresh.unreachable)]
      .filter(Boolean)
      .join(' · '),
  );
  // Not the disabled attribute, which would drop the keyboard's focus.
  byId('newest').ariaDisabled = byId('newer').ariaDisabled = cursors.length === 0;
  byId('older').ariaDisabled = !page.next;
}

export const listedJobs = () => page?.items ?? [];

/** Returns a function that reloads the list from its first page. */
export function startJobs() {
  const polling = poll(1000, ask, use, (problem) => show(byId('jobs-problem'), problem));
  const turnTo = (trail) => {
    cursors = trail;
    page = undefined;
    list.scrollTop = 0;
    polling.now();
  };
  byId('filter').addEventListener('change', () => turnTo([]));
  byId('filter').addEventListener('submit', (event) => event.preventDefault());
  byId('newest').addEventListener('click', () => turnTo([]));
  byId('newer').addEventListener('click', () => turnTo(cursors.slice(0, -1)));
  byId('older').addEventListener('click', () => page?.next && turnTo([...cursors, page.next]));
  for (const [gesture, ms] of Object.entries(HOLD_MS)) {
    list.addEventListener(gesture, (event) => {
      if (event.key !== 'Escape') heldUntil = performance.now() + ms;
    });
  }
  return () => turnTo([]);
}
