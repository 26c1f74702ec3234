// Today's cloud spend, the budgets, and the machines that are rented now.

import { meter } from './charts.js';
import { byId, emptiness, html, show, table } from './dom.js';
import { money, sum } from './format.js';

export function showCloud({ charges = [], budgets = [], machines = [], tiers = [] }) {
  const cost = (some) => money(sum(some, (charge) => charge.cost));
  show(byId('cloud'), tiers.length + charges.length === 0
    ? emptiness('No cloud tiers. A coordinator takes them under ', html('code', {}, 'cloud'), ' in its config.')
    : [
      html('p', { class: 'lead' }, html('strong', {}, cost(charges)), ' today, in UTC'),
      budgets.map(({ tenant, daily, leftToday }) => html('div', { class: 'share' },
        html('b', {}, tenant),
        html('span', { class: 'muted' }, `${money(leftToday)} of ${money(daily)} left`),
        meter([{ tone: leftToday < daily / 10 ? 'bad' : 'middle', value: daily - leftToday }], daily))),
      table([
        { title: 'Tier', kind: 'name', cell: (tier) => tier.name },
        { title: 'Machines', kind: 'number', cell: (tier) => `${tier.machines} of ${tier.cap}` },
        { title: 'Cost', kind: 'number', cell: (tier) => cost(charges.filter((charge) => charge.tier === tier.name)) },
      ], tiers),
      tiers.map((tier) => tier.trouble && html('p', { class: 'notice' }, `${tier.name}: ${tier.trouble}`)),
      machines.map(({ name, type, tenant, state }) => html('p', { class: 'muted' }, `${name} (${type}, for ${tenant}): ${state}`)),
    ]);
}
