// @ts-check
import { spawn } from 'node:child_process';

let queue = Promise.resolve();

/**
 * Hands an event to `roost hook`, in the form of Claude Code's hooks. Events keep their order, and nothing waits.
 * @param {string} name
 * @param {Record<string, unknown>} fields
 */
export function report(name, fields) {
  const deliver = (/** @type {() => void} */ done) => {
    const hook = spawn(process.env.ROOST_BIN ?? 'roost', ['hook'], { stdio: ['pipe', 'ignore', 'ignore'] });
    hook.on('error', done).on('close', done);
    hook.stdin.on('error', done).end(JSON.stringify({ hook_event_name: name, ...fields }));
  };
  queue = queue.then(() => /** @type {Promise<void>} */ (new Promise(deliver))).catch(() => {});
}
