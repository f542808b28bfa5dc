// The page as it is drawn, as markup: with its shadow roots and frames, what its fields hold, and which links show.
const LEFT_OUT = /^(script|style|noscript|template|head|svg)$/;
const VOID = /^(area|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const escaped = (text) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

// Where most links listen, that is the client's router. Otherwise a link that listens is completed by a script.
const isRouted = () =>
  once('routed', () => {
    const leading = all('a[href]').filter(destination);
    return leading.filter((link) => hears(link, /^click$/)).length * 2 > leading.length;
  });

const isScripted = (link) => link.matches('[onclick], [data-remote]') || (hears(link, /^click$/) && !isRouted());

function attributesOf(element) {
  const written = Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value.slice(0, 2000)]));
  if (element.matches('input')) written.value = element.type === 'password' ? '' : element.value;
  if (element.matches('img, embed') && element.src) written.src = element.src.slice(0, 2000);
  if (element.matches('a[href], area[href]')) {
    written.href = destination(element);
    written[shown(element.matches('area') ? parentOf(element.closest('map')) : element) ? 'data-fc-shown' : 'data-fc-hidden'] = '';
    if (written.href.includes('#')) written['data-fc-route'] = '';
    if (written.href && isScripted(element)) written['data-fc-listens'] = '';
  }
  return Object.entries(written).map(([name, value]) => (/^[\w:.-]+$/.test(name) ? ` ${name}="${escaped(value)}"` : '')).join('');
}

function write(node, parts) {
  if (node.nodeType === Node.TEXT_NODE) return void parts.push(escaped(node.data));
  if (node.nodeType !== Node.ELEMENT_NODE || LEFT_OUT.test(node.localName)) return;
  const within = inner(node);
  const tag = /frame/.test(node.localName) ? 'div' : node.localName;
  parts.push(`<${tag}${attributesOf(node)}>`);
  if (node.matches('textarea')) parts.push(escaped(node.value));
  else for (const child of [...((within?.body ?? within)?.childNodes ?? []), ...node.childNodes]) write(child, parts);
  if (!VOID.test(tag)) parts.push(`</${tag}>`);
}

probe.asMarkup = () => {
  const parts = [];
  write(document.documentElement, parts);
  return parts.join('').toWellFormed();
};
