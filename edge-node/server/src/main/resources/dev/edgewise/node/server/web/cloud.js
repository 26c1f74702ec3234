// Today's cloud spend, the budgets, and the machines that are rented now.

import { meter } from './charts.js';
import { byId, emptiness, html, show, table } from './dom.js';
import { money, sum } from './format.js';
import { viewer } from './viewer.js';

function budgetLine(name, daily, left) {
  return html(
    'div',
    { class: 'share' },
    html('b', {}, name),
    html('span', { class: 'muted' }, `${money(left)} of ${money(daily)} left`),
    meter([{ tone: left < daily / 10 ? 'bad' : 'middle', value: daily - left }], daily),
  );
}

export function showCloud({ charges = [], budgets = [], machines = [], tiers = [], commonBudget = undefined }) {
  // A lease is charged in advance, and what is unused of it comes back.
  const prepaid = (isIn) => sum(machines.filter(isIn), (machine) => machine.prepaid);
  const spent = (isIn) => money(Math.max(0, sum(charges.filter(isIn), (charge) => charge.cost) - prepaid(isIn)));
  const all = () => true;
  show(
    byId('cloud'),
    tiers.length + charges.length === 0
      ? emptiness('No cloud tiers. A coordinator takes them under ', html('code', {}, 'cloud'), ' in its config.')
      : [
          html(
            'p',
            { class: 'lead' },
            html('strong', {}, spent(all)),
            ' spent today, in UTC',
            prepaid(all) > 0 && `. Another ${money(prepaid(all))} of the budgets is set aside for rented machines.`,
          ),
          budgets.map(({ tenant, daily, leftToday }) => budgetLine(tenant, daily, leftToday)),
          viewer.role === 'admin' &&
            commonBudget !== undefined &&
            budgetLine(budgets.length > 0 ? 'Each other tenant' : 'Each tenant', commonBudget, commonBudget),
          table(
            [
              { title: 'Tier', kind: 'name', cell: (tier) => tier.name },
              { title: 'Machines', kind: 'number', cell: (tier) => `${tier.machines} of ${tier.cap}` },
              { title: 'Spent', kind: 'number', cell: (tier) => spent((each) => each.tier === tier.name) },
            ],
            tiers,
          ),
          tiers.map((tier) => tier.trouble && html('p', { class: 'notice' }, `${tier.name}: ${tier.trouble}`)),
          machines.map(({ name, type, tenant, state }) =>
            html('p', { class: 'muted' }, `${name} (${type}, for ${tenant}): ${state}`),
          ),
        ],
  );
}
