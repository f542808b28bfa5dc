// Naming a control without a record's data, and telling which controls are like each other.
const CELLS = 'td, th, [role=cell], [role=gridcell]';

const classesOf = (element) =>
  [...element.classList].filter((name) => !/active|selected|current|open|show|focus|hover|odd|even|\d/i.test(name));
const kindOf = (element) => `${element.localName}.${classesOf(element).slice(0, 1)}`;

function fieldLabel(field) {
  const label = field.labels?.[0] && [...textNodes(field.labels[0])].find((node) => !contains(field, node))?.data;
  return tidy(
    field.getAttribute('aria-label') || label || field.placeholder || field.title || field.name || field.id || field.type,
  ).slice(0, 200);
}

// The row of a table, or the card of a list of cards, that holds an element.
function recordRow(element) {
  const row = closest(element, 'tr, [role=row]');
  if (row) return closest(row, 'thead, tfoot') || isHeading(row) || row.querySelector('[role=columnheader]') ? null : row;
  if (inSurroundings(element)) return null;
  for (let at = element, level = 0; at && level < 7 && !at.matches('main, body'); at = parentOf(at), level += 1) {
    if (isCard(at)) return at;
  }
  return null;
}

// One of several twins that each hold a link or button, and words beside it.
const isCard = oncePerNode((box) => {
  if (
    box.matches(`${PRESSED}, ${DIALOGS}, p, details, form, fieldset, section, [role=tabpanel]`) ||
    box.querySelector(`table, select, ${TYPED}, [role=tab], h1`)
  )
    return false;
  if (box.querySelector('[aria-expanded], summary')?.contains(textNodes(box).next().value)) return false; // an accordion
  const build = (one) => `${kindOf(one)} ${[...one.children].slice(0, 2).map(kindOf)}`;
  const twins = [box.previousElementSibling, box.nextElementSibling].filter((other) => other && build(other) === build(box));
  const plain = box.matches('div:not([class]), span:not([class])');
  return (
    twins.length > 0 &&
    !plain &&
    Boolean(box.querySelector('a[href], button')) &&
    [...textNodes(box)].filter((node) => /\p{L}/u.test(node.data)).length > 1
  );
});

const rowsLike = oncePerNode((row) => [...parentOf(row).children].filter((one) => one.localName === row.localName).slice(0, MOST_ROWS));
const textsIn = oncePerNode((box) => [...textNodes(box)].map((node) => tidy(node.data)));

// How many rows of a list hold each text.
const textCounts = (row) => countsFrom(rowsLike(row)[0]);
const countsFrom = oncePerNode((first) => {
  const counts = new Map();
  for (const one of rowsLike(first)) {
    for (const text of new Set([...textsIn(one), ...[...one.querySelectorAll(PRESSED)].map(labelOf)]))
      counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  return counts;
});

// The values that a page shows in cells and fields, and its main heading where that names a record.
function dataTexts() {
  const shownValues = all('td, dd, [role=cell], [role=gridcell], output').flatMap((cell) =>
    [...textNodes(cell)].filter((node) => !closest(node, 'button, [role=button], summary')).map((node) => tidy(node.data)),
  );
  return [
    ...new Set([
      ...shownValues,
      ...all(TYPED)
        .filter((one) => one.defaultValue)
        .map((one) => tidy(one.defaultValue)),
    ]),
  ]
    .filter((text) => text.length > 2 && text.length < 80)
    .slice(0, 500);
}

function withoutData(label, data) {
  const inside = data.filter((text) => text !== label && label.includes(text)).sort((a, b) => b.length - a.length);
  const words = inside
    .reduce((rest, text) => rest.replaceAll(text, ''), label)
    .replace(/["“«„].+["”»“]/, '')
    .replace(/\(?\d[\d.,/-]*\)?/g, '#');
  return tidy(words.replace(/[▲▼△▽↑↓⇅↕▴▾]/g, '').replace(/(?<=\p{L}) ?#$/u, '')).slice(0, 40);
}

// `name` may stand in a finding's id. `like` is equal for controls in like places, such as one in each row.
function placed(element, label) {
  const row = recordRow(element);
  const cell = row && closest(element, CELLS);
  const path = [];
  for (let at = element; at && at !== row && path.length < 3; at = parentOf(at)) path.push(kindOf(at));
  // A box with much in it is named by its first text.
  const first = textNodes(element).next().value;
  const written = first && !element.matches('select, form') ? textsIn(element) : [];
  // A style sheet may show the words in capitals, and a closed list shows what is chosen in it.
  const asWritten = written.join(' ').toLowerCase() === label.toLowerCase() ? written.join(' ') : label;
  const heading =
    (element.matches('[role=combobox]') && element.ariaLabel) || (written.length > 2 ? tidy(first.data) : asWritten);
  let name = withoutData(heading, row ? textsIn(row) : once('data', dataTexts));
  if (row) {
    const isAction = element.matches('button, [role=button], [type=button], [type=submit], [role^=menuitem], form');
    const repeats = textCounts(row).get(label) === rowsLike(row).length && rowsLike(row).length > 1;
    const namesTheRow = textsIn(row).some((text) => text !== label && text.length > 2 && label.includes(text));
    const isData = isAction ? onlyLabelsRows(element, row) : !namesTheRow;
    if (element === row || (isData && !repeats)) name = 'row';
  } else if (element.matches('[role=option], [role=treeitem]') && !inMenu(element)) name = element.getAttribute('role');
  const main = once('main', () => all('main, [role=main]').find(shown));
  return {
    label,
    name:
      (/\p{L}|^#$|^\P{N}{1,2}$/u.test(name) && name) ||
      (
        element.id.replace(/\d+/g, '#') ||
        classesOf(element.querySelector('i, svg, span') ?? element).at(-1) ||
        element.localName
      ).slice(0, 40),
    like: `${row ? `${kindOf(row)} ${cell ? [...parentOf(cell).children].indexOf(cell) : ''}` : ''} ${path}`,
    row: row ? rowsLike(row).indexOf(row) : -1,
    pager: Boolean(closest(element, PAGERS)),
    around:
      !closest(element, DIALOGS) &&
      (main ? !contains(main, element) : inSurroundings(element) && !closest(element, '[role=menu]')),
  };
}

// A button that is the first text of its row, and another in each, is the record's name.
const onlyLabelsRows = (element, row) =>
  rowsLike(row).length > 1 && textCounts(row).get(labelOf(element)) === 1 && contains(element, textNodes(row).next().value);
