// Light, dark, or whichever the system has. The browser remembers the choice.

import { byId } from './dom.js';

const THEME = 'edgewise.theme';

export function startTheme() {
  const choice = byId('theme');
  choice.value = document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? '';
  choice.addEventListener('change', () => {
    document.documentElement.dataset.theme = choice.value;
    localStorage.setItem(THEME, choice.value);
  });
}
