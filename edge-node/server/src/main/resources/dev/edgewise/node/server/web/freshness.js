// Says how old the page's figures are, whether or not any request has failed yet.

import { byId, show } from './dom.js';
import { duration } from './format.js';

const STALE_AFTER_MS = 3000;

let answeredAt = performance.now();
let problem = '';

function draw() {
  const age = performance.now() - answeredAt;
  const isOld = age > STALE_AFTER_MS;
  const isStale = problem !== '' || (isOld && !document.body.classList.contains('frozen'));
  document.body.classList.toggle('stale', isStale);
  show(byId('age'), isOld ? `figures are ${duration(age)} old` : 'live');
  show(
    byId('fleet-problem'),
    isStale && `${problem || 'The node is slow to answer.'} What you see is out of date, and the page keeps trying.`,
  );
}

/** Takes the message of the latest request for the fleet's figures, which is '' if they came. */
export function noteAnswer(message) {
  problem = message;
  if (!message) answeredAt = performance.now();
  draw();
}

export function startFreshness() {
  setInterval(draw, 500);
}
