// The line to Python: one JSON message a line, and either side may ask.
const net = require('node:net');
const readline = require('node:readline');

const wellFormed = (_, value) => (typeof value === 'string' ? value.toWellFormed() : value);

class Link {
  constructor({ port, secret }, commands, onLost) {
    this.waiting = new Map();
    this.count = 0;
    this.lost = false;
    this.socket = net.connect({ host: '127.0.0.1', port, noDelay: true });
    this.socket.write(secret);
    this.socket.on('close', () => {
      this.lost = true;
      for (const resolve of this.waiting.values()) resolve(null);
      onLost(this);
    });
    const lines = readline.createInterface({ input: this.socket });
    lines.on('error', () => {}); // 'close' follows
    lines.on('line', (line) => this.receive(JSON.parse(line), commands));
  }

  async receive({ id, call, args, result }, commands) {
    if (!call) {
      this.waiting.get(id)(result);
      this.waiting.delete(id);
      return;
    }
    // By this Python tells a long command from a process that hangs.
    const pulse = setInterval(() => this.send({ id: 0 }), 5000);
    try {
      this.send({ id, result: await commands[call](args, this) });
    } catch (error) {
      this.send({ id, error: String(error?.message ?? error) });
    } finally {
      clearInterval(pulse);
    }
  }

  send(message) {
    if (!this.lost) this.socket.write(`${JSON.stringify(message, wellFormed)}\n`);
  }

  // Resolves to null once the line is lost, which every caller takes as a refusal.
  ask(call, args) {
    if (this.lost) return Promise.resolve(null);
    return new Promise((resolve) => {
      this.waiting.set(++this.count, resolve);
      this.send({ id: this.count, call, args });
    });
  }
}

module.exports = { Link };
