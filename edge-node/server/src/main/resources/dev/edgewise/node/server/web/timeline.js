// One lane for each slot, with a bar for each turn that a job had and a dashed line for each pause.

import { openJob } from './address.js';
import { byId, show, svg } from './dom.js';
import { clipped, counted, duration } from './format.js';

const MAX_LANES_EACH = 64;
const MAX_NODES = 200;
const AXIS_HEIGHT = 22;
const NODE_GAP = 10;
const LETTER_WIDTH = 6.4;
const TICKS = 5;
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const frame = byId('timeline');
let scene = { rows: [], seconds: 1, hint: '' };
let chosenKey;

const startOf = (track) => track.turns[0].fromMsAgo;
const endOf = (track) => (track.state === 'paused' ? 0 : track.turns.at(-1).toMsAgo);
const lanes = () => scene.rows.flatMap((row) => row.lanes).filter((lane) => lane.length);
const chosen = () =>
  lanes()
    .flat()
    .find((track) => track.key === chosenKey);

function tone({ state, weight }) {
  if (state === 'cancelled') return 'idle';
  if (['failed', 'timed-out', 'lost'].includes(state)) return 'bad';
  if (weight >= 5) return 'heavy';
  return weight >= 2 ? 'middle' : 'light';
}

function describe(track) {
  return `${track.id}: ${track.state} on ${track.node}, slot ${track.slot} · weight ${track.weight} · ran ${duration(track.ranMs)} · ${counted(track.pauses, 'pause')}`;
}

/** The stretch of which nothing is known, and which must not look idle. */
function unknownPart(activity) {
  if (!activity) return { untilMsAgo: 0, why: 'out of reach' };
  return (
    activity.cutShort && { untilMsAgo: Math.max(0, ...activity.tracks.map(endOf)), why: 'older jobs are left out' }
  );
}

function rowOf(node, activity) {
  const lanes = Array.from({ length: Math.min(node.slots, MAX_LANES_EACH) }, () => []);
  for (const track of activity?.tracks ?? []) {
    const key = [node.name, track.slot, track.home, track.tenant, track.id, track.attempt].join('/');
    lanes[track.slot]?.push({ ...track, key, node: node.name });
  }
  for (const lane of lanes) lane.sort((a, b) => startOf(b) - startOf(a));
  return { node, lanes, unknown: unknownPart(activity) };
}

function drawTrack(track, x, top, height) {
  const lastStop = track.turns.at(-1).toMsAgo;
  const pauses = track.turns.slice(1).map((turn, before) => [track.turns[before].toMsAgo, turn.fromMsAgo]);
  if (track.state === 'paused') pauses.push([lastStop, 0]);
  const bar = ({ fromMsAgo, toMsAgo, merged }) => {
    const width = Math.max(1, x(toMsAgo) - x(fromMsAgo) - 1);
    return [
      svg('rect', {
        class: merged ? 'solid merged' : 'solid',
        x: x(fromMsAgo),
        y: top,
        width,
        height: height - 6,
        rx: 2,
      }),
      height > 20 &&
        width > LETTER_WIDTH * Math.min(track.id.length, 16) + 8 &&
        svg(
          'text',
          { x: x(fromMsAgo) + 5, y: top + height / 2 + 1 },
          clipped(track.id, Math.floor((width - 8) / LETTER_WIDTH)),
        ),
    ];
  };
  const visible = (msAgo) => msAgo < 1000 * scene.seconds;
  return svg(
    'g',
    { 'data-key': track.key, class: `track ${tone(track)}${track.key === chosenKey ? ' chosen' : ''}` },
    track.turns.filter((turn) => visible(turn.toMsAgo)).map(bar),
    pauses
      .filter(([, to]) => visible(to))
      .map(([from, to]) => svg('path', { class: 'pause', d: `M${x(from)} ${top + height - 3}H${x(to)}` })),
  );
}

function draw() {
  const width = frame.clientWidth;
  const left = width < 600 ? 64 : 116;
  const x = (msAgo) => Math.round(10 * (left + (width - left) * Math.max(0, 1 - msAgo / 1000 / scene.seconds))) / 10;
  let bottom = AXIS_HEIGHT;
  const rows = scene.rows.map(({ node, lanes, unknown }) => {
    const top = bottom;
    const laneHeight = Math.max(12, Math.min(34, Math.floor(Math.max(104, 240 / scene.rows.length) / lanes.length)));
    const label = (text, kind, y) =>
      svg('text', { class: kind, x: 0, y: top + y }, clipped(text, Math.floor(left / 8)));
    bottom += Math.max(34, lanes.length * laneHeight) + NODE_GAP;
    return svg(
      'g',
      { 'data-key': node.name },
      label(node.name, 'name', 11),
      label(node.site, 'tick', 26),
      svg(
        'g',
        {},
        lanes.map((_, slot) =>
          svg('rect', {
            class: 'lane',
            x: left,
            y: top + slot * laneHeight,
            width: width - left,
            height: laneHeight - 6,
            rx: 2,
          }),
        ),
      ),
      lanes.map((lane, slot) => lane.map((track) => drawTrack(track, x, top + slot * laneHeight, laneHeight))),
      unknown &&
        svg(
          'svg',
          {
            class: 'unknown',
            'data-key': 'unknown',
            x: left,
            y: top,
            width: x(unknown.untilMsAgo) - left,
            height: bottom - top - NODE_GAP,
          },
          svg('rect', { width: '100%', height: '100%' }),
          svg('text', { class: 'tick centre', x: '50%', y: '50%' }, unknown.why),
        ),
    );
  });
  const ticks = Array.from({ length: TICKS + 1 }, (_, tick) => {
    const seconds = (scene.seconds * tick) / TICKS;
    const at = x(1000 * seconds);
    const text = scene.seconds >= 600 ? `−${seconds / 60} min` : `−${seconds} s`;
    return [
      svg('line', { class: 'rule', x1: at, x2: at, y1: AXIS_HEIGHT - 4, y2: bottom - NODE_GAP }),
      svg('text', { class: `tick ${tick ? 'centre' : 'end'}`, x: at, y: 11 }, tick ? text : 'now'),
    ];
  });
  show(frame, svg('svg', { width, height: bottom - NODE_GAP, 'aria-hidden': true }, svg('g', {}, ticks), rows));
  showCaption();
}

function showCaption() {
  const track = chosen();
  show(byId('timeline-caption'), track ? describe(track) : scene.hint);
}

function choose(key) {
  chosenKey = key;
  frame.querySelector('.chosen')?.classList.remove('chosen');
  if (key) frame.querySelector(`[data-key="${CSS.escape(key)}"]`)?.classList.add('chosen');
  showCaption();
}

function neighbour(track, [down, along]) {
  const all = lanes();
  if (!track) return all[0]?.at(-1);
  const index = all.findIndex((lane) => lane.includes(track));
  const lane = all[index + down] ?? all[index];
  const distance = (other) => Math.abs(endOf(other) - endOf(track));
  return down
    ? lane.reduce((a, b) => (distance(b) < distance(a) ? b : a))
    : (lane[lane.indexOf(track) + along] ?? track);
}

const keyAt = (event) => event.target.closest('.track')?.dataset.key;

frame.addEventListener('pointerover', (event) => choose(keyAt(event)));
frame.addEventListener('pointerleave', () => choose(undefined));
frame.addEventListener('click', (event) => {
  choose(keyAt(event));
  if (chosen()) openJob(chosen());
});
frame.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && chosen()) {
    event.preventDefault();
    openJob(chosen());
  } else if (event.key in STEPS && !event.altKey) {
    event.preventDefault();
    choose(neighbour(chosen(), STEPS[event.key])?.key);
    frame.querySelector('.chosen')?.scrollIntoView({ block: 'nearest' });
    show(byId('timeline-spoken'), chosen() && describe(chosen()));
  }
});

export function showTimeline(nodes, activities, seconds) {
  const byNode = new Map(activities.map((activity) => [activity.node, activity]));
  const bySite = nodes.toSorted((a, b) => a.site.localeCompare(b.site)).slice(0, MAX_NODES);
  const hint = [
    'Choose a job with the pointer or the arrow keys, and open it with a click or Enter.',
    (nodes.length > MAX_NODES || nodes.some((node) => node.slots > MAX_LANES_EACH)) &&
      `At most ${MAX_NODES} nodes and ${MAX_LANES_EACH} slots of each are drawn.`,
  ];
  scene = {
    rows: bySite.map((node) => rowOf(node, byNode.get(node.name))),
    seconds,
    hint: hint.filter(Boolean).join(' '),
  };
  draw();
}
