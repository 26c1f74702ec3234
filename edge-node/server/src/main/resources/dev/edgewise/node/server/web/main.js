// Signs in, and wires each route of the API to the panels that show it.

import { call, isSignedIn, lastRefusal, signIn, signOut } from './api.js';
import { startBulkActions } from './bulk.js';
import { showCache } from './cache.js';
import { showCells } from './cells.js';
import { showCloud } from './cloud.js';
import { byId, show } from './dom.js';
import { showFleetFigures } from './figures.js';
import { startFinding } from './find.js';
import { noteAnswer, startFreshness } from './freshness.js';
import { showFunctions } from './functions.js';
import { startJobDrawer } from './job.js';
import { listedJobs, startJobs } from './jobs.js';
import { showLearning } from './learning.js';
import { showNodes } from './nodes.js';
import { poll, setPaused } from './poll.js';
import { showNoRatio, showRatio } from './ratio.js';
import { showSchedules } from './schedules.js';
import { showSites } from './sites.js';
import { startSubmitForm } from './submit.js';
import { names, withLastKnown } from './survey.js';
import { showTenants } from './tenants.js';
import { startTheme } from './theme.js';
import { showTimeline } from './timeline.js';
import { setViewer } from './viewer.js';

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
    call('v1/activity', { query: { seconds } }),
  ]);
  const busySlots = new Map(survey.items.map((activity) => [activity.node, activity.busySlots]));
  // A node that gives no count of slots is taken to use one for each running job.
  const withBusy = (node) => ({ ...node, busy: busySlots.get(node.name) ?? node.running });
  return { nodes: nodes.items.map(withBusy), survey, seconds };
}

function showFleet({ nodes, survey, seconds }) {
  const { node: self, coordinator, role, tenant, items: live, unreachable } = survey;
  const { activities, gaps } = withLastKnown(survey);
  const own = nodes.find((node) => node.name === self);
  if (!fleet) watchCoordinator(coordinator);
  fleet = { nodes, activities };
  setViewer(survey);
  document.title = `${self} · Edgewise`;
  show(
    byId('whereabouts'),
    [self, self === coordinator && 'coordinator', own && `site ${own.site}`, own?.policy].filter(Boolean).join(' · '),
  );
  show(byId('viewer'), `${role} token of tenant ${tenant}`);
  show(byId('missing'), gaps && `There is no answer from ${names(unreachable)}. Totals are ${gaps}.`);
  showFleetFigures(nodes, activities, gaps);
  showTimeline(nodes, live, seconds);
  showSites(nodes, live, own?.site);
  showNodes(nodes, self);
  showTenants(live, unreachable);
  showCache(activities, gaps);
  showLearning(activities);
}

function watch(path, panel, use) {
  poll(
    5000,
    () => call(path),
    use,
    (problem) => show(byId(`${panel}-problem`), problem),
  );
}

function watchCoordinator(coordinator) {
  if (coordinator) {
    watch('v1/spend', 'cloud', showCloud);
    watch('v1/cells', 'cells', showCells);
  } else {
    showCloud({});
    showCells({});
  }
}

function startBoard() {
  document.body.classList.add('admitted');
  startFreshness();
  const polling = poll(1000, askFleet, showFleet, noteAnswer);
  showNoRatio('It is being worked out.');
  poll(
    5000,
    () => call('v1/ratio'),
    showRatio,
    (problem) => problem && showNoRatio(problem),
  );
  watch('v1/functions', 'functions', showFunctions);
  watch('v1/schedules', 'schedules', showSchedules);
  startBulkActions(startJobs());
  startFinding(listedJobs);
  startJobDrawer();
  startSubmitForm(() => fleet?.nodes ?? []);
  byId('window').addEventListener('change', polling.now);
  byId('subject').addEventListener('change', () => showLearning(fleet.activities));
  byId('sign-out').addEventListener('click', () => signOut());
  byId('pause').addEventListener('click', () => {
    const paused = document.body.classList.toggle('frozen');
    setPaused(paused);
    if (!paused) polling.now();
    show(byId('pause'), paused ? 'Resume updates' : 'Pause updates');
  });
}

startTheme();
takeTokenFromAddress();
addEventListener('hashchange', () => takeTokenFromAddress() && location.reload());
if (isSignedIn()) startBoard();
else askForToken();
