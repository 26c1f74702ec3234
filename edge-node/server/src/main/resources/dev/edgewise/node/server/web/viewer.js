// Whose token the page holds, and so what it offers.

/** Both are empty until the node has first answered. */
export const viewer = { role: '', tenant: '' };

export function setViewer({ role, tenant }) {
  Object.assign(viewer, { role, tenant });
  document.body.classList.toggle('may-act', role !== 'read');
  document.body.classList.toggle('admin', role === 'admin');
}
