// Reading an answer of unknown length piece by piece, so that one without end is counted, and its start is kept.
const { atMost } = require('./watchdog');

const PIECE_BYTES = 1 << 20;

class Bodies {
  constructor(cdp, mostBytes) {
    Object.assign(this, { cdp, mostBytes });
    this.open = new Map(); // a tab's id of a request → how to end it
  }

  // The page then gets the body only by Fetch.fulfillRequest. `whole`: it ended by itself, within the limit.
  async read({ requestId, networkId }) {
    const { stream: handle } = await this.cdp.send('Fetch.takeResponseBodyAsStream', { requestId });
    const pieces = [];
    let size = 0;
    let cut = false;
    const reading = (async () => {
      while (size <= this.mostBytes) {
        const { data, base64Encoded, eof } = await this.cdp.send('IO.read', { handle, size: PIECE_BYTES });
        pieces.push(Buffer.from(data, base64Encoded ? 'base64' : 'utf8'));
        size += pieces.at(-1).length;
        if (eof) return true;
      }
      return false;
    })().catch(() => false);
    // The browser hands over a part of a piece only when the request ends.
    this.open.set(networkId, async () => {
      cut = true;
      await this.cdp.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
      await reading;
      await new Promise(setImmediate);
    });
    const ended = await reading;
    this.open.delete(networkId);
    this.cdp.send('IO.close', { handle }).catch(() => {});
    const oversize = size > this.mostBytes;
    return { body: oversize ? null : Buffer.concat(pieces), oversize, cut, whole: ended && !cut && !oversize };
  }

  // Ends those of these requests whose answers have begun.
  cut(networkIds) {
    return atMost(2000, Promise.all(networkIds.map((id) => this.open.get(id)?.())));
  }
}

module.exports = { Bodies };
