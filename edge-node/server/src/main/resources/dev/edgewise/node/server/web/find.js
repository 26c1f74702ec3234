// Opens a job by its id. An id is unique only within a tenant, so for an admin each is asked.

import { openJob } from './address.js';
import { call, jobPath } from './api.js';
import { byId, show } from './dom.js';
import { filter } from './filter.js';
import { viewer } from './viewer.js';

async function tenantsToAsk(listed) {
  if (viewer.role !== 'admin') return [viewer.tenant];
  if (filter().tenant) return [filter().tenant];
  const { items: tokens } = await call('v1/tokens');
  return [...new Set([viewer, ...listed, ...tokens].map((each) => each.tenant))];
}

async function find(id, listed) {
  const found = [];
  for (const tenant of await tenantsToAsk(listed)) {
    try {
      found.push(await call(jobPath({ id }), { query: { tenant } }));
    } catch (failure) {
      if (failure.status !== 404) throw failure;
    }
  }
  if (found.length === 0) throw new Error(`There is no job '${id}'.`);
  if (found.length > 1) {
    throw new Error(
      `The tenants ${found.map((job) => job.tenant).join(', ')} each have a job '${id}'. Name one under Tenant.`,
    );
  }
  return found[0];
}

/** `listed` is a function that returns the jobs of the list. */
export function startFinding(listed) {
  byId('find').addEventListener('submit', (event) => {
    event.preventDefault();
    show(byId('jobs-message'));
    find(byId('find-id').value.trim(), listed()).then(openJob, (failure) =>
      show(byId('jobs-message'), failure.message),
    );
  });
}
