// Hash routes over one GraphQL address, with a bearer token in sessionStorage and rows that open by click.
const root = document.querySelector('#app');

async function ask(query, variables) {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${sessionStorage.token}` };
  const answer = await fetch('/graphql', { method: 'POST', headers, body: JSON.stringify({ query, variables }) });
  return answer.status === 401 ? null : answer.json();
}

function showLogin() {
  root.innerHTML = '<form><input aria-label="User" name="u"><input aria-label="Password" type="password" name="p"><button>Sign in</button></form>';
  root.firstChild.onsubmit = async (event) => {
    event.preventDefault();
    const answer = await fetch('/token', { method: 'POST', body: JSON.stringify(Object.fromEntries(new FormData(event.target))) });
    if (answer.ok) sessionStorage.token = (await answer.json()).token;
    draw();
  };
}

async function draw() {
  const me = await ask('{ me { menu } }');
  if (!me) return showLogin();
  const { menu } = me.data.me;
  root.innerHTML = `<nav>${menu.map((name) => `<a href="#/${name}">${name}</a> `).join('')}</nav><main></main>`;
  const main = root.querySelector('main');
  const [name, id] = location.hash.slice(2).split('/');
  if (!name) return main.append('Welcome to the shop');
  if (!menu.includes(name)) return main.append('This is not for you');
  const { data } = await ask('query ($name: String, $id: ID) { rows(name: $name, id: $id) { id title } }', { name, id });
  if (!data) return main.append('Something is amiss');
  if (id) return main.append(Object.assign(document.createElement('input'), { value: data.rows[0].title, title: 'Title' }));
  const { hint } = await (await fetch(`/locales/en/${name}.json`)).json();
  main.append(Object.assign(document.createElement('p'), { textContent: hint }));
  const body = main.appendChild(document.createElement('table')).createTBody();
  for (const row of data.rows) {
    Object.assign(body.insertRow(), { onclick: () => (location.hash = `#/${name}/${row.id}`) }).insertCell().append(row.title);
  }
}

addEventListener('hashchange', draw);
draw();
