// Faults in answers. `{name, url, find, replace}` is a literal replacement at matching addresses.
// `{name, status, type, body}` is the whole answer to a request that a planted fault made.
const fs = require('node:fs');
const { unescape: decoded } = require('node:querystring');

// Tells the campaign how far a fault got.
function note({ journal }, state, name) {
  fs.appendFileSync(journal, `${JSON.stringify([state, name])}\n`);
}

// Gives the changed body, or null.
function mutate(mutant, answer, body) {
  for (const fault of mutant.faults) {
    const changed = fault.url ? replaced(mutant, fault, answer, body) : planted(fault, answer);
    if (changed) {
      note(mutant, 'injected', fault.name);
      return changed;
    }
  }
  return null;
}

function replaced(mutant, { name, url, find, replace }, answer, body) {
  const glob = new RegExp(`^${url.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replaceAll('*', '.*')}$`);
  const { pathname, search } = new URL(answer.request.url);
  if (![pathname, pathname + search].some((address) => glob.test(address) || glob.test(decoded(address)))) return null;
  note(mutant, 'reached', name);
  // One character for each byte, so that the rest of the answer stays as it is in any encoding.
  const text = body.toString('latin1');
  for (const newline of ['\n', '\r\n']) {
    const [from, to] = [find, replace].map((part) => Buffer.from(part.replaceAll('\n', newline)).toString('latin1'));
    if (text.includes(from)) return Buffer.from(text.split(from).join(to), 'latin1');
  }
  return null;
}

function planted({ name, status, type, body }, answer) {
  if (answer.request.headers['x-featurecrawl-planted'] !== name) return null;
  Object.assign(answer, { status, headers: { 'content-type': type } });
  return Buffer.from(body);
}

module.exports = { mutate, note };
