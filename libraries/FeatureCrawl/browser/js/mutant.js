// A response mutant: a literal replacement in the answers at matching addresses.

// Gives the changed body, or null. It tells Python how far the mutant got.
function mutate({ url, find, replace }, answer, body, link) {
  const { pathname, search } = new URL(answer.request.url);
  if (![pathname, pathname + search].some((address) => new RegExp(url).test(address))) return null;
  link.ask('mutant', { state: 'reached' });
  const text = body.toString();
  if (!text.includes(find)) return null;
  link.ask('mutant', { state: 'injected' });
  return Buffer.from(text.split(find).join(replace));
}

module.exports = { mutate };
