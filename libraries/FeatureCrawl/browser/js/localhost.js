// Chromium takes every name under .localhost for this machine, and asks no resolver. So must the requests that leave
// from here, outside the browser.
const dns = require('node:dns');

for (const resolver of [dns, dns.promises]) {
  const { lookup } = resolver;
  const loopback = (host, ...more) => lookup(/\.localhost\.?$/i.test(host) ? 'localhost' : host, ...more);
  resolver.lookup = Object.defineProperties(loopback, Object.getOwnPropertyDescriptors(lookup));
}
