// Links, and the rows of a list.
const ROWS = 'tr, [role=row], li, [role=listitem], article';
const PAGERS = '[class*=pagina i], [class*=pager i], [aria-label*=pagina i], [rel~=next], [rel~=prev]';
const CARDS = 'li, article, [role=listitem], [onclick], [data-id], [data-href], [class*=row], [class*=card], [class*=item]';
const OPENS_A_ROW = wordsOf('opens_a_row', '^', '$');
const MOST_ROWS = 200;

const namesAnElement = (fragment, root) => Boolean(root.querySelector(`[id="${CSS.escape(fragment)}"], a[name="${CSS.escape(fragment)}"]`));

// A script may write the heading that is in view into the address. That is a place on the page, and no route.
function addressOfThePage() {
  const fragment = location.hash.slice(1);
  return /[/=]/.test(fragment) && namesAnElement(fragment, document) ? location.href.split('#')[0] : location.href;
}

// Where a link leads, or "" if it only moves within the page or runs a script.
function destination(element) {
  const written = element.matches('a, area') ? (element.getAttribute('href') ?? element.getAttribute('xlink:href') ?? '').trim() : '';
  const url = written && URL.parse(written, element.baseURI);
  if (!url || url.protocol === 'javascript:') return '';
  const fragment = url.hash.slice(1);
  const here = url.href.split('#')[0] === element.ownerDocument.URL.split('#')[0];
  // A bare word is a route only in the menu. Elsewhere it is a tab.
  const mayRoute = /^!.|[/=]/.test(fragment) || (here && !['', '!', 'top'].includes(fragment) && inMenu(element));
  const routes = mayRoute && !(here && namesAnElement(fragment, element.getRootNode()));
  if (routes) return url.href;
  return here && written.startsWith('#') ? '' : url.href.split('#')[0];
}

function describeControl(element) {
  const attribute = (...names) => names.map((name) => element.getAttribute(name)).find((value) => value !== null) ?? '';
  const verb = ['post', 'put', 'patch', 'delete'].find((name) => element.hasAttribute(`hx-${name}`));
  const submits = element.form && element.type === 'submit';
  // A form with an address and nothing to fill in is a link that looks like a button.
  const onlyLeads = submits && element.form.matches('[action]:not([method]), [action][method=get i]') && !element.form.querySelector(TYPED);
  const byForm = onlyLeads ? '' : element.form?.getAttribute('method')?.replace(/^get$/i, '') || 'submit';
  const icon = element.querySelector('i, svg, img, span:empty');
  return {
    url: destination(element),
    label: labelOf(element),
    method: (verb ?? (submits ? byForm : attribute('data-method', 'data-turbo-method'))).toUpperCase(),
    target: submits ? (element.form.getAttribute('action') ?? '') : attribute('data-url', 'data-href', 'data-route'),
    confirms: element.matches('[data-confirm], [data-turbo-confirm], [hx-confirm], [onclick*="confirm("]'),
    looks: `${element.id} ${attribute('class')} ${textOf(element) ? '' : (icon?.getAttribute('class') ?? '')}`,
    download: element.hasAttribute('download'),
    nameless: !labelOf(element) && Boolean(icon) && !inMenu(element),
  };
}

// A first row of headings, in a table that has no <thead>.
const isHeading = (row) => row.rowIndex === 0 && !row.querySelector('td');

function links() {
  const rows = new Map();
  const chosen = new Set(all(look.records));
  // Once the menu is known, its links are the same news on every page.
  const known = new Set(look.menuLinks);
  const news = (element) => !(known.has(element.href) && inSurroundings(element)) && destination(element);
  return all('a[href], area[href]').filter(news).map((element) => {
    const row = closest(element, ROWS);
    const heads = closest(element, 'thead, tfoot, [role=columnheader]') || (row?.cells?.length && isHeading(row));
    if (row && !rows.has(row)) rows.set(row, rows.size);
    return {
      ...describeControl(element),
      menu: inMenu(element),
      around: Boolean(heads) || inSurroundings(element),
      shown: shown(element),
      row: rows.get(row) ?? -1,
      table: Boolean(row?.matches('tr, [role=row]')) && !heads,
      pager: Boolean(closest(element, PAGERS)),
      chosen: [...chosen].some((one) => contains(one, element)),
    };
  });
}

// Rows that may open by a click, each with a text in it that is not itself a control.
function rows() {
  const inTables = () => all('tbody > tr, [role=row]').filter((row) => row.querySelector('td, [role=cell], [role=gridcell]'));
  const isTwin = (one) => [one.previousElementSibling, one.nextElementSibling].some((other) => other?.className === one.className);
  const invitesClick = (one) => getComputedStyle(one).cursor === 'pointer' && !closest(one, CLICKABLE.replace('[tabindex], ', ''));
  const cards = () =>
    all(`${CARDS}, div[class]`).filter(
      (one) => one.matches('[onclick], [data-href]') || ((one.matches(CARDS) || isTwin(one)) && invitesClick(one)),
    );
  const usable = (found) => found.filter((row) => !inSurroundings(row) && hasSize(row) && textOf(row));
  let found = usable(look.records ? all(look.records) : inTables());
  if (!found.length && !look.records) found = usable(cards()).filter((one) => !one.matches('a, button'));
  return found.slice(0, MOST_ROWS).map((row) => {
    const plain = [...textNodes(row)].find((node) => {
      const control = closest(node, 'a[href], button, label, select');
      return shown(parentOf(node)) && (!control || control === row || (control.matches('a') && !destination(control)));
    });
    const button = [...row.querySelectorAll('button, [role=button], a')].find((one) => OPENS_A_ROW.test(labelOf(one)) && shown(one));
    if (button && !destination(button)) return { ...describeControl(button), text: textOf(row), handle: handle(button) };
    const opener = plain && (closest(plain, 'a') ?? row);
    const label = plain ? tidy(plain.data) : '';
    return { ...describeControl(opener ?? row), label, text: textOf(row), handle: plain ? handle(plain) : null };
  });
}

function hasPager() {
  const moves = wordsOf('next_page', '^(?:[›»>→]+|', `)${SIGNS}$`);
  return all('a, button, [role=button]').some(
    (one) => !one.matches(':disabled, [aria-disabled=true]') && (closest(one, PAGERS) || moves.test(labelOf(one))) && shown(one),
  );
}

// The control that turns a list to its page `number`, where the page before it shows.
probe.nextPage = (number) => {
  const moves = wordsOf('next_page', '^(?:[›»>→]+|', `)${SIGNS}$`);
  const controls = all('a, button, [role=button]').filter((one) => shown(one) && !inMenu(one));
  const paging = controls.filter((one) => closest(one, PAGERS));
  const next =
    paging.find((one) => labelOf(one) === String(number)) ??
    paging.find((one) => moves.test(labelOf(one)) || /next/i.test(`${one.rel} ${describedAs(one)} ${one.title}`)) ??
    controls.findLast((one) => moves.test(labelOf(one)) && !closest(one, 'tbody')) ??
    paging.slice(-1).find((one) => !labelOf(one));
  return next && !closest(next, ':disabled, .disabled, [aria-disabled=true]') ? [{ ...describeControl(next), handle: handle(next) }] : [];
};
