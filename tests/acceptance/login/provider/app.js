// A single-page application that holds its token in memory, so that each load goes through the provider.
const manager = new oidc.UserManager({
  authority: document.body.dataset.issuer,
  client_id: 'desk',
  redirect_uri: `${location.origin}/callback`,
  userStore: new oidc.WebStorageStateStore({ store: new oidc.InMemoryWebStorage() }),
});

async function start() {
  if (location.pathname !== '/callback') return manager.signinRedirect({ state: location.pathname });
  const user = await manager.signinCallback();
  history.replaceState(null, '', user.state);
  const call = (path, how) => fetch(`/api${path}`, { headers: { Authorization: `Bearer ${user.access_token}` }, ...how });
  const { menu } = await (await call('/me')).json();
  const page = user.state === '/' ? { rows: [] } : await (await call(user.state)).json();
  const content = page.rows ? `<h1>Desk</h1><table>${page.rows.map((row) => `<tr><td>${row}</td></tr>`).join('')}</table>` : '<h1>Forbidden</h1>';
  document.body.innerHTML = `<nav>${menu.map((path) => `<a href="${path}">${path}</a>`).join(' ')}</nav><main>${content}</main>`;
  // A write that only looks like the exchange of a code.
  const body = new URLSearchParams({ grant_type: 'authorization_code', code: 'never-issued-0123456789' });
  return call('/redeem', { method: 'POST', body }).catch(() => {});
}

start();
