// The states of jobs, and numbers of jobs by state.

import { count, sum } from './format.js';

export const OPEN_STATES = ['queued', 'running', 'paused'];

export const total = (counts) => sum(Object.values(counts), (number) => number);

/** Returns how many of an array's tasks have succeeded, like "3 of 10". */
export const progress = (tasks) => `${count(tasks.succeeded ?? 0)} of ${count(total(tasks))}`;
