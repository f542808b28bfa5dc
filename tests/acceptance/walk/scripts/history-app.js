// A dashboard: history routes, GraphQL, a refresh token in IndexedDB, and a menu of buttons behind a toggle.
const root = document.getElementById('root');
let access;

const store = (mode) =>
  new Promise((resolve) => {
    const opening = indexedDB.open('auth');
    opening.onupgradeneeded = () => opening.result.createObjectStore('keys');
    opening.onsuccess = () => resolve(opening.result.transaction('keys', mode).objectStore('keys'));
  });
const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
const post = (url, body) =>
  fetch(url, { method: 'POST', headers: { 'content-type': 'application/json', authorization: `Bearer ${access}` }, body: JSON.stringify(body) })
    .then((answer) => answer.json());
const graphql = async (query, variables) => (await post('/graphql', { query, variables })).data;

function go(path) {
  history.pushState(null, '', path);
  draw();
}

function showLogin() {
  history.replaceState(null, '', '/signin');
  root.innerHTML = '<form><input type="email" aria-label="Mail" formnovalidate><input type="password" aria-label="Secret"><button formnovalidate>Sign in</button></form>';
  root.firstChild.onsubmit = async (event) => {
    event.preventDefault();
    const [name, password] = [...root.querySelectorAll('input')].map((input) => input.value);
    const { enter } = await graphql('mutation ($name: String, $password: String) { enter(name: $name, password: $password) }', { name, password });
    await done((await store('readwrite')).put(enter, 'refresh'));
    history.replaceState(null, '', '/');
    start();
  };
}

async function draw() {
  const [, name, id] = location.pathname.split('/');
  const main = root.querySelector('main');
  const data = await graphql('query Items($name: String) { items(name: $name) }', { name: name || 'home' });
  graphql('mutation Seen { markSeen }').catch(() => {});
  if (!data) main.innerHTML = '<p class="denied">No access</p>';
  else if (!name || id) main.innerHTML = `<h1>Details</h1><dl><dt>Name</dt><dd>${data.items[0]}</dd></dl>`;
  else {
    main.innerHTML = data.items.map((item) => `<div class="css-1x9f" style="cursor:pointer"><b>${item}</b></div>`).join('');
    for (const card of main.children) card.addEventListener('click', () => go(`/${name}/0b9f6c1e-52aa-4c0e-9d57-3f1a2b4c5d6e`));
  }
}

function popover(anchor, label, path) {
  if (document.querySelector('[role=menu]')) return;
  const menu = document.body.appendChild(document.createElement('div'));
  menu.role = 'menu';
  menu.style.cssText = `position:absolute;background:#fff;left:${anchor.offsetLeft}px;top:${anchor.offsetTop + 20}px`;
  menu.innerHTML = `<div role="menuitem">${label}</div>`;
  menu.onclick = () => (menu.remove(), go(path));
  menu.onmouseleave = () => menu.remove();
}

async function start() {
  ({ access } = await post('/oauth/token', { grant_type: 'refresh_token', refresh_token: await done((await store()).get('refresh')) }));
  if (!access) return showLogin();
  const { items } = await graphql('{ items(name: "menu") }');
  root.innerHTML = `<header><button id="burger" aria-label="Open navigation">☰</button>
    <nav><button id="more">Insights</button></nav></header><div id="drawer"></div><main></main>`;
  root.querySelector('#more').onmouseenter = ({ target }) => setTimeout(popover, 100, target, 'Trends', '/trends');
  root.querySelector('#burger').onclick = () => {
    const drawer = root.querySelector('#drawer');
    drawer.innerHTML = drawer.innerHTML ? '' : `<nav>${items.map((item) => `<div role="button" tabindex="0">${item}</div>`).join('')}</nav>`;
    for (const item of drawer.querySelectorAll('[role=button]')) item.onclick = () => (drawer.replaceChildren(), go(`/${item.textContent}`));
  };
  return draw();
}

start();
