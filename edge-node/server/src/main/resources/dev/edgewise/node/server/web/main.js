// Signs in, and wires each route of the API to the panels that show it.

import { call, isSignedIn, lastRefusal, signIn, signOut } from './api.js';
import { showCache } from './cache.js';
import { showCells } from './cells.js';
import { showCloud } from './cloud.js';
import { byId, show } from './dom.js';
import { showFleetFigures, showNoRatio, showRatio } from './figures.js';
import { startJobDrawer } from './job.js';
import { startJobs } from './jobs.js';
import { showLearning } from './learning.js';
import { showNodes } from './nodes.js';
import { poll, setPaused } from './poll.js';
import { showSites } from './sites.js';
import { startSubmitForm } from './submit.js';
import { startTheme } from './theme.js';
import { showTimeline } from './timeline.js';

let fleet;

/** Takes a token out of the fragment, so that it is not left in the address bar. */
function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token');
  if (token) {
    signIn(token);
    history.replaceState(null, '', location.pathname);
  }
  return Boolean(token);
}

function askForToken() {
  byId('sign-in').hidden = false;
  show(byId('sign-in-problem'), lastRefusal());
  byId('token').focus();
  byId('sign-in').addEventListener('submit', (event) => {
    event.preventDefault();
    signIn(byId('token').value);
    location.reload();
  });
}

async function askFleet() {
  const seconds = Number(byId('window').value);
  const [nodes, survey] = await Promise.all([
    call('v1/nodes', { query: { limit: 1000 } }),
    call('v1/activity', { query: { seconds } })]);
  return { nodes: nodes.items, activities: survey.items, self: survey.node, coordinator: survey.coordinator, seconds };
}

function showFleet(answer) {
  const { nodes, activities, self, coordinator, seconds } = answer;
  const own = nodes.find((node) => node.name === self);
  if (!fleet) watchCoordinator(coordinator);
  fleet = answer;
  document.title = `${self} · Edgewise`;
  show(byId('whereabouts'),
    [self, self === coordinator && 'coordinator', own && `site ${own.site}`, own?.policy].filter(Boolean).join(' · '));
  showFleetFigures(nodes, activities);
  showTimeline(nodes, activities, seconds);
  showSites(nodes, activities, own?.site);
  showNodes(nodes, self);
  showCache(activities);
  showLearning(activities);
}

function watchCoordinator(coordinator) {
  for (const [path, panel, use] of [['v1/spend', 'cloud', showCloud], ['v1/cells', 'cells', showCells]]) {
    if (coordinator) poll(5000, () => call(path), use, (problem) => show(byId(`${panel}-problem`), problem));
    else use({});
  }
}

function complain(problem) {
  document.body.classList.toggle('stale', problem !== '');
  show(byId('fleet-problem'), problem && `${problem} What you see is out of date, and the page keeps trying.`);
}

function startBoard() {
  document.body.classList.add('admitted');
  const polling = poll(1000, askFleet, showFleet, complain);
  showNoRatio('working it out');
  poll(5000, () => call('v1/ratio'), showRatio, (problem) => problem && showNoRatio(problem));
  startJobs();
  startJobDrawer();
  startSubmitForm(() => fleet?.nodes ?? []);
  byId('window').addEventListener('change', polling.now);
  byId('subject').addEventListener('change', () => showLearning(fleet.activities));
  byId('sign-out').addEventListener('click', () => signOut());
  byId('pause').addEventListener('click', () => {
    const paused = document.body.classList.toggle('frozen');
    setPaused(paused);
    show(byId('pause'), paused ? 'Resume updates' : 'Pause updates');
  });
}

startTheme();
takeTokenFromAddress();
addEventListener('hashchange', () => takeTokenFromAddress() && location.reload());
if (isSignedIn()) startBoard();
else askForToken();
