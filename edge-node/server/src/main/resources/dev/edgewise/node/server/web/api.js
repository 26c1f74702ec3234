// The node's HTTP API, and the token. That stays in this tab, and travels only in a header.

const TOKEN = 'edgewise.token';
const REFUSAL = 'edgewise.refusal';
const PATIENCE_MS = 20_000;

export const isSignedIn = () => sessionStorage.getItem(TOKEN) !== null;

export const lastRefusal = () => sessionStorage.getItem(REFUSAL) ?? '';

export function signIn(token) {
  sessionStorage.setItem(TOKEN, token.trim());
  sessionStorage.removeItem(REFUSAL);
}

/** Reloads the page, so that nothing which the token could see is left. */
export function signOut(refusal = '') {
  sessionStorage.removeItem(TOKEN);
  sessionStorage.setItem(REFUSAL, refusal);
  location.reload();
}

/** A request that failed, with a message that is fit to show. The status is 0 if no answer came. */
class Failure extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Returns the response, or throws a Failure. */
export async function request(path, { query = {}, signal = AbortSignal.timeout(PATIENCE_MS), ...options } = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const token = sessionStorage.getItem(TOKEN);
  // A header cannot carry other characters, and so no node has such a token.
  const headers = { Authorization: `Bearer ${token?.replace(/[^ -~]/g, '?')}` };
  const response = await fetch(`${path}?${given}`, { ...options, signal, headers, cache: 'no-store' }).catch(() => {
    throw new Failure('The node does not answer.', 0);
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: `HTTP ${response.status}` }));
  if (response.status === 401 && token !== null) signOut('This node does not accept that token.');
  throw new Failure(detail, response.status);
}

export const call = async (path, options) => (await request(path, options)).json();

export const jobPath = ({ id }) => `v1/jobs/${encodeURIComponent(id)}`;

export const jobQuery = ({ home, tenant }) => ({ home, tenant });
