// Each tenant's share, beside the slots that it has and asks for now.

import { meter } from './charts.js';
import { byId, emptiness, html, show } from './dom.js';
import { count, counted, sum } from './format.js';
import { partialNote } from './survey.js';

const holdsSlot = (track) => track.state === 'running' && track.turns.at(-1).toMsAgo === 0;

export function showTenants(activities, unreachable) {
  const claims = Map.groupBy(
    activities.flatMap((activity) => activity.tenants),
    (claim) => claim.name,
  );
  const held = Map.groupBy(
    activities.flatMap((activity) => activity.tracks).filter(holdsSlot),
    (track) => track.tenant,
  );
  const allHeld = sum([...held.values()], (tracks) => tracks.length);
  const line = (name) => {
    const slots = held.get(name)?.length ?? 0;
    const own = claims.get(name) ?? [];
    const shares = [...new Set(own.map((claim) => count(claim.share)))];
    const wanted = Math.max(
      slots,
      sum(own, (claim) => claim.slotsWanted),
    );
    return html(
      'div',
      { class: 'share', 'data-key': name },
      html('b', {}, name),
      html(
        'span',
        { class: 'muted' },
        `has ${counted(slots, 'slot')}, wants ${count(wanted)}`,
        shares.length > 0 && `, share ${shares.join(' or ')}`,
      ),
      meter([{ tone: 'middle', value: slots }], allHeld),
    );
  };
  const names = [...new Set([...claims.keys(), ...held.keys()])].sort();
  show(
    byId('tenants'),
    names.length > 0 ? names.map(line) : emptiness('No job is queued or running on the nodes that answer.'),
    partialNote(unreachable),
  );
}
