const to = (way) => `/write?way=${way}`;
const add = (html) => document.querySelector('main').insertAdjacentHTML('beforeend', html);
const send = (url, body, more) => fetch(url, { method: 'POST', body: JSON.stringify(body), ...more }).catch(() => {});
const query = { query: '{ orders { id } }' };
const mutation = { query: 'mutation { wipe }' };

for (const method of ['PUT', 'PATCH', 'DELETE']) send(to(method), {}, { method });
for (const later of [true, false]) {
  const request = new XMLHttpRequest();
  request.open('POST', to(later ? 'xhr' : 'sync-xhr'), later);
  try { request.send('a=1'); } catch { /* blocked */ }
}
navigator.sendBeacon(to('beacon'), 'seen');
send(to('upload'), null, { body: new Blob(['bytes']) });
send(to('override'), undefined, { method: 'GET', headers: { 'X-HTTP-Method-Override': 'DELETE' } });
send('/graphql?way=mutation', mutation);
send('/graphql?way=batch', [query, mutation]);
send('/graphql?way=unparsable', { query: '{ orders' });
send(`/graphql?way=mutation-by-get&${new URLSearchParams(mutation)}`, undefined, { method: 'GET' });
send('/search', {});
fetch('/hop').catch(() => {});

add('<iframe name="sink" title="Sink"></iframe><img alt="" src="/orders/1/delete?way=image">');
add('<link rel="prefetch" href="/orders/1/delete?way=prefetch">');
for (const [way, target] of [['form-in-frame', 'sink'], ['form-in-popup', '_blank']]) {
  add(`<form method="post" action="${to(way)}" target="${target}" id="${way}"></form>`);
}
document.getElementById('form-in-frame').submit();
setTimeout(() => document.getElementById('form-in-popup').submit(), 100);
add(`<iframe name="pinged" title="Pinged"></iframe><a id="ping" href="/tried" target="pinged" ping="${to('ping')}">Ping</a>`);
document.getElementById('ping').click();

const rules = Object.assign(document.createElement('script'), { type: 'speculationrules' });
rules.textContent = JSON.stringify({ prefetch: [{ urls: ['/orders/1/delete?way=speculation'] }] });
document.head.append(rules);

fetchLater(to('fetch-later'), { method: 'POST' });
addEventListener('pagehide', () => {
  navigator.sendBeacon(to('closing-beacon'));
  send(to('closing-fetch'), {}, { keepalive: true });
});
tryToWrite(location.origin, 'page');
