// The address's fragment says which job is open, so that it can be passed on.

export function addressOf({ id, home, tenant }) {
  return `#${new URLSearchParams(Object.entries({ job: id, home, tenant }).filter(([, value]) => value))}`;
}

export function openJob(job) {
  location.hash = addressOf(job);
}

export function addressedJob() {
  const { job: id, home, tenant } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return id ? { id, home, tenant } : undefined;
}
