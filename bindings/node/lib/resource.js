// The native handle of a store or a pool, the order of its calls, and its end.
"use strict";

const { addon, call, callOnThread, IdmintError, newHandle } = require("./addon.js");

// Releasing a handle that is open waits for the store, so this keeps it until a job has closed it.
// A resource never refers to its Store or Pool, which can so be collected.
const abandoned = new FinalizationRegistry((resource) => resource.close().catch(() => {}));

let givesBackAtExit = false;

function giveBackAtExit() {
  if (!givesBackAtExit) process.on("exit", () => addon.prepareExit());
  givesBackAtExit = true;
}

class Resource {
  #owner;
  #closing;
  #last = Promise.resolve();
  #closed = false;

  // `name` is for messages. A pool has a store, whose turns it shares.
  /** @param {Resource} [store] */
  constructor(name, store) {
    this.name = name;
    this.#owner = store ?? this;
    this.handle = newHandle(store?.handle);
    if (store) giveBackAtExit();
  }

  closeWhenCollected(holder) {
    abandoned.register(holder, this);
  }

  checkOpen() {
    if (this.#owner.#closed || this.#closed) {
      throw new IdmintError("IDMINT_INVALID", `${this.name} is closed`);
    }
  }

  // A store's calls wait for each other here, where that needs no thread.
  /** @returns {Promise<any>} */
  #queue(task) {
    const ticket = addon.ticket();
    const result = this.#owner.#last.then(() => task(ticket));
    const forget = () => {};
    this.#owner.#last = result.then(forget, forget);
    return result;
  }

  // `task` gets the ticket by which its calls share an outage that comes while it waits.
  inTurn(task) {
    this.checkOpen();
    return this.#queue(task);
  }

  call(operation, given, input) {
    return this.inTurn((ticket) => callOnThread(operation, given, this.handle, ticket, input));
  }

  // It waits for the call that is running, and overtakes those that have not begun.
  callSync(operation, given) {
    this.checkOpen();
    return call(operation, given, this.handle);
  }

  // Calls that were made before it still have their turn.
  close() {
    this.#closed = true;
    return (this.#closing ??= this.#queue(async (ticket) => {
      await callOnThread("close", {}, this.handle, ticket);
    }));
  }
}

module.exports = { Resource };
