// A handle that its request describes in full, so that it can be freed and opened again.
"use strict";

const { addon, call, newHandle } = require("./addon.js");

// Each has tables of up to 80 kB. The collector does not see them, and frees none until the event
// loop turns, so a program that made one for each row would fill the memory.
const MOST_OPEN = 512;
const open = new Set();

class Reopenable {
  #operation;
  #given;
  #handle;

  constructor(operation, given) {
    this.#operation = operation;
    this.#given = given;
    this.reply = this.#open();
  }

  get handle() {
    if (!this.#handle) this.#open();
    return this.#handle;
  }

  // For one that has come to hold more than its request says.
  keepOpen() {
    open.delete(this);
  }

  #open() {
    const handle = newHandle();
    const reply = call(this.#operation, this.#given, handle);
    this.#handle = handle;
    if (open.add(this).size > MOST_OPEN) {
      const [oldest] = open;
      open.delete(oldest);
      addon.release(oldest.#handle);
      oldest.#handle = undefined;
    }
    return reply;
  }
}

module.exports = { Reopenable };
