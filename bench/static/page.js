// Draws the page from one API answer.
const element = (name, properties, ...children) => {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
};

const BLOCKS = [
  (words) => element('dl', {}, ...words.flatMap((word) => [element('dt', {}, word), element('dd', {}, `About ${word}`)])),
  (words) => element('fieldset', {}, element('legend', {}, 'Limits'), ...words.map((word) => element('label', {}, word, element('input', { value: word, readOnly: true })))),
  (words) => element('ol', {}, ...words.map((word) => element('li', {}, element('strong', {}, word), ' was counted'))),
  (words) => element('section', {}, ...words.flatMap((word) => [element('h2', {}, word), element('p', {}, `Kept near the ${word}.`)])),
  (words) => element('blockquote', {}, ...words.map((word) => element('p', {}, element('em', {}, word)))),
];
const WORDS = ['gate', 'ramp', 'cellar', 'loft', 'yard', 'dock'];

// The bits of `shape` choose the page's blocks, their sizes and its columns, so no two pages are built alike.
async function draw() {
  const { title, menu, rows, shape } = await (await fetch(`/api${location.pathname}`)).json();
  const columns = ['Name', 'Place', 'Count', 'Keeper'].slice(0, 2 + (shape % 3));
  const cells = ({ href, name, place, count }) => [href ? element('a', { href }, name) : name, place, count, 'Stores'];
  const row = (one) => element('tr', {}, ...cells(one).slice(0, columns.length).map((cell) => element('td', {}, cell)));
  const head = element('tr', {}, ...columns.map((name) => element('th', {}, name)));
  const blocks = BLOCKS.filter((_, index) => (shape >> index) & 1).map((block) => block(WORDS.slice(0, 1 + ((shape >> 5) % 6))));
  document.querySelector('nav').append(...menu.map((href) => element('a', { href }, href.slice(1).replace('/', ' '))));
  document.querySelector('main').append(
    element('h1', {}, title),
    element('label', {}, 'Search ', element('input', { type: 'search' })),
    element('table', {}, element('thead', {}, head), element('tbody', {}, ...rows.map(row))),
    ...blocks,
  );
}

draw();
