// Draws the page from one API answer.
const element = (name, properties, ...children) => {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
};

async function draw() {
  const { title, menu, rows } = await (await fetch(`/api${location.pathname}`)).json();
  const row = ({ href, name, place, count }) =>
    element('tr', {}, ...[href ? element('a', { href }, name) : name, place, count].map((cell) => element('td', {}, cell)));
  const head = element('tr', {}, ...['Name', 'Place', 'Count'].map((name) => element('th', {}, name)));
  document.querySelector('nav').append(...menu.map((href) => element('a', { href }, href.slice(1).replace('/', ' '))));
  document.querySelector('main').append(
    element('h1', {}, title),
    element('label', {}, 'Search ', element('input', { type: 'search' })),
    element('table', {}, element('thead', {}, head), element('tbody', {}, ...rows.map(row))),
  );
}

draw();
