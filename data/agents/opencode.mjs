// @ts-check
import { appendFileSync } from 'node:fs';
import { report } from './report.mjs';

/**
 * @typedef {object} Properties
 * @property {string} [sessionID]
 * @property {{ id: string, parentID?: string, role?: string, time?: { completed?: number } }} [info]
 * @property {{ type: string }} [status]
 * @property {{ name: string, data?: { message?: string } }} [error]
 * @property {{ type: string, messageID: string, text?: string, time?: { end?: number }, state?: { status: string } }} [part]
 */

/** @type {Set<string | undefined>} Subagents' sessions, which do not speak for the agent. */
const children = new Set();

/** @type {{ message?: string, answer?: string, error?: Properties['error'] } | undefined} */
let turn;

/**
 * opencode keeps its history in a database, so each finished part is copied to a file that roost can follow.
 * @param {string} file
 * @param {Properties} properties
 */
function keep(file, { info, part }) {
  const finished = part?.type === 'text' ? !part.time || part.time.end
    : part ? /completed|error/.test(part.state?.status ?? '') : info?.role === 'assistant' && info.time?.completed;
  try {
    if (finished) appendFileSync(file, JSON.stringify({ timestamp: new Date().toISOString(), info, part }) + '\n', { mode: 0o600 });
  } catch {
    // The record may be gone; the agent goes on.
  }
}

/** @param {{ event: { type: string, properties: Properties } }} input */
async function event({ event: { type, properties } }) {
  const { sessionID: session_id, info, status, error, part } = properties;
  if (type.startsWith('session.') && info?.parentID) children.add(info.id);
  if (!session_id || children.has(session_id)) return;
  const transcript_path = `${process.env.ROOST_AGENT_DIR}/opencode-${session_id}.jsonl`;
  keep(transcript_path, properties);
  if (status?.type === 'busy' && !turn) {
    turn = {};
    report('UserPromptSubmit', { session_id, transcript_path });
  }
  if (!turn) return;
  if (info?.role === 'assistant') turn.message = info.id;
  if (part?.type === 'text' && part.messageID === turn.message) turn.answer = part.text;
  if (type === 'session.error') turn.error = error;
  if (type === 'session.idle') {
    const name = !turn.error ? 'Stop' : turn.error.name === 'MessageAbortedError' ? 'Interrupt' : 'StopFailure';
    report(name, { session_id, last_assistant_message: turn.error?.data?.message ?? turn.answer, error: turn.error?.name });
    turn = undefined;
  }
}

export const Roost = async () => ({
  event,
  /** @type {(call: { tool: string }, input: { args: unknown }) => Promise<void>} */
  'tool.execute.before': async ({ tool }, { args }) => report('PreToolUse', { tool_name: tool, tool_input: args }),
});
