// An ERP client: hash routes, JSON-RPC, a token in sessionStorage, and a tree of plain elements that loads as it unfolds.
const root = document.getElementById('root');
const el = (tag, props, ...children) => {
  const element = Object.assign(document.createElement(tag), props);
  element.append(...children);
  return element;
};

async function rpc(method, ...params) {
  const headers = { Authorization: `Session ${sessionStorage.getItem('s')}` };
  const answer = await fetch('/rpc', { method: 'POST', headers, body: JSON.stringify({ id: 1, method, params }) });
  const { result, error } = await answer.json();
  if (answer.status === 401) showLogin();
  if (error) throw new Error(error.message);
  return result;
}

function showLogin() {
  const [name, secret] = [el('input', { placeholder: 'User name' }), el('input', { type: 'password', placeholder: 'Password' })];
  const go = async () => {
    sessionStorage.setItem('s', await rpc('common.login', name.value, secret.value));
    start();
  };
  root.replaceChildren(el('div', {}, name, secret, el('button', { onclick: go }, 'OK')));
}

async function branch(parent) {
  const items = (await rpc('menu.read', parent)).map(({ label, hash }) => {
    const item = el('li', {}, el('span', { className: 'node' }, label));
    item.firstChild.addEventListener('click', async () => {
      if (hash) location.hash = hash;
      else if (item.children[1]) item.children[1].remove();
      else item.append(await branch(label));
    });
    return item;
  });
  return el('ul', {}, ...items);
}

const desk = el('div', { id: 'desk' });

async function draw() {
  const [, model, id] = location.hash.match(/^#(?:\/|!\/|model=)(\w+)(?:(?:\/|&id=)(\d+))?/) ?? [];
  if (!model) return desk.replaceChildren('Welcome');
  desk.replaceChildren('Loading…');
  const records = await rpc('record.read', model).catch(() => null);
  if (!records) return desk.replaceChildren(el('p', { className: 'denied' }, 'No access'));
  if (model === 'broken') setTimeout(() => records.total.toFixed(), 200);
  if (id) return desk.replaceChildren(el('label', {}, 'Name', el('input', { value: records[0] })));
  const open = () => (location.hash += location.hash.includes('=') ? '&id=3' : '/3');
  const rows = records.map((name) => el('tr', { [model === 'stock' ? 'ondblclick' : 'onclick']: open }, el('td', {}, name)));
  return desk.replaceChildren(el('table', {}, el('tbody', {}, ...rows)));
}

async function start() {
  const tools = [
    el('a', { href: '#top' }, 'Top'),
    el('button', { onclick: () => rpc('cache.rebuild') }, 'Rebuild'),
    el('button', { onclick: () => desk.replaceChildren(el('h1', {}, 'About'), 'Version 7') }, 'About'),
    el('button', { onclick: () => (sessionStorage.clear(), showLogin()) }, 'Start afresh'),
    el('button', { onclick: () => rpc('common.logout').then(showLogin) }, 'Log out'),
  ];
  root.replaceChildren(el('nav', {}, await branch(''), ...tools), desk);
  window.onhashchange = draw;
  draw();
}

if (sessionStorage.getItem('s')) start();
else showLogin();
