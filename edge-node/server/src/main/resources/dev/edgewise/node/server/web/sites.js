// The map of sites, with the delay on each link and the age of the news that crosses it.

import { byId, html, show, svg } from './dom.js';
import { clipped, duration, millis, sum } from './format.js';

const MAX_SITES = 7;
const BOX_HEIGHT = 64;
const MAX_DOTS = 7;

/** Takes what one end says of the other: the first, if any of its nodes answered. */
function linkBetween(a, b) {
  const seen = (from, to) => from.links.filter((link) => link.site === to.name);
  const reports = seen(a, b).length ? seen(a, b) : seen(b, a);
  const live = reports.filter((link) => link.up);
  const least = (links, field) => Math.min(...links.map((link) => millis(link[field])).filter(Number.isFinite));
  return (
    reports.length > 0 && {
      a,
      b,
      up: live.length > 0,
      roundTrip: least(live, 'roundTrip'),
      age: least(live.length ? live : reports, 'age'),
    }
  );
}

/** Up to three sites are drawn with every link. More stand in a row above and a row below this node's. */
function arrange(sites, width, boxWidth) {
  const [left, middle, right] = [boxWidth / 2 + 1, width / 2, width - boxWidth / 2 - 1];
  const row = (index) => BOX_HEIGHT / 2 + 8 + index * (BOX_HEIGHT + 60);
  const few = [
    [[middle, row(0)]],
    [
      [left, row(0)],
      [right, row(0)],
    ],
    [
      [middle, row(0)],
      [left, row(1)],
      [right, row(1)],
    ],
  ];
  const around = [
    [middle, row(1)],
    [left, row(0)],
    [right, row(0)],
    [left, row(2)],
    [right, row(2)],
    [middle, row(0)],
    [middle, row(2)],
  ];
  return sites.map((site, index) => {
    const [x, y] = (few[sites.length - 1] ?? around)[index];
    return { ...site, x, y };
  });
}

function drawLink({ a, b, up, roundTrip, age }) {
  // Between rows it bends under the far site, where its label has room on any screen.
  const [x, y] = [a.y === b.y ? (a.x + b.x) / 2 : b.x, (a.y + b.y) / 2];
  return svg(
    'g',
    { class: `link ${up ? 'good' : 'bad'}` },
    svg('polyline', { points: `${a.x},${a.y} ${x},${y} ${b.x},${b.y}` }),
    svg('rect', { x: x - 50, y: y - 18, width: 100, height: 36, rx: 18 }),
    svg('text', { class: 'name centre', x, y: y - 2 }, up ? `${duration(roundTrip)} ⇄` : 'cut off'),
    svg('text', { class: 'tick centre', x, y: y + 11 }, `age ${duration(age)}`),
  );
}

function drawSite({ name, nodes, own, x, y }, boxWidth) {
  const up = nodes.filter((node) => node.state !== 'down');
  const dots = nodes.toSorted((a, b) => up.includes(a) - up.includes(b)).slice(0, MAX_DOTS);
  return svg(
    'g',
    { class: own ? 'site own' : 'site' },
    svg('rect', { x: x - boxWidth / 2, y: y - BOX_HEIGHT / 2, width: boxWidth, height: BOX_HEIGHT, rx: 10 }),
    svg('text', { class: 'name centre', x, y: y - 12 }, clipped(name, Math.floor(boxWidth / 8))),
    svg(
      'text',
      { class: 'tick centre', x, y: y + 4 },
      `${sum(up, (node) => node.busy)} of ${sum(up, (node) => node.slots)} busy`,
    ),
    dots.map((node, index) =>
      svg(
        'circle',
        { class: `solid ${node.state}`, r: 4, cx: x + 12 * (index - (dots.length - 1) / 2), cy: y + 18 },
        svg('title', {}, `${node.name} is ${node.state}`),
      ),
    ),
  );
}

export function showSites(nodes, activities, ownSite) {
  const frame = byId('sites');
  const width = frame.clientWidth;
  const boxWidth = Math.min(150, width / 3 - 4);
  const linksOf = new Map(activities.map((activity) => [activity.node, activity.links]));
  const all = [...Map.groupBy(nodes, (node) => node.site)]
    .map(([name, members]) => ({
      name,
      nodes: members,
      own: name === ownSite,
      links: members.flatMap((node) => linksOf.get(node.name) ?? []),
    }))
    .sort((a, b) => Number(b.own) - Number(a.own) || a.name.localeCompare(b.name));
  const sites = arrange(all.slice(0, MAX_SITES), width, boxWidth);
  const links = (sites.length > 3 ? sites.slice(0, 1) : sites)
    .flatMap((a, index) => sites.slice(index + 1).map((b) => linkBetween(a, b)))
    .filter(Boolean);
  const height = Math.max(...sites.map((site) => site.y)) + BOX_HEIGHT / 2 + 8;
  show(
    frame,
    svg(
      'svg',
      { width, height, role: 'img', 'aria-label': 'Map of the sites. The table below has the figures.' },
      links.map(drawLink),
      sites.map((site) => drawSite(site, boxWidth)),
    ),
    all.length > MAX_SITES && html('p', { class: 'muted' }, `The map shows ${MAX_SITES} of ${all.length} sites.`),
  );
}
