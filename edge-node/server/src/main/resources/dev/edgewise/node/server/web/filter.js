// The controls that narrow the list of jobs.

import { byId } from './dom.js';

const typed = (id) => byId(id).value.trim();

/** Returns them as the API's query. Tags may be typed with commas or spaces before each key. */
export const filter = () => ({
  states: byId('state').value,
  tags: typed('tags').replace(/[\s,]+(?=[\w./-]+=)/g, ','),
  since: typed('since'),
  tenant: typed('tenant'),
});

export const isFiltered = () => Object.values(filter()).some(Boolean);

export function filterByTag(key, value) {
  byId('filter').reset();
  byId('tags').value = `${key}=${value}`;
  byId('filter').dispatchEvent(new Event('change'));
}
