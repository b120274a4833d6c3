// @ts-check
import { writeFile } from 'node:fs';
import { report } from './report.mjs';

/**
 * @typedef {{ role: string, stopReason?: string, content: { type: string, text?: string }[] }} Message
 * @typedef {{ type: string, toolName?: string, args?: unknown, messages?: Message[] }} PiEvent
 * @typedef {{ sessionManager: { getSessionId(): string, getSessionFile(): string | undefined } }} Context
 * @param {{ on(name: string, handler: (event: PiEvent, context: Context) => void): void }} pi
 */
export default function (pi) {
  /** @type {(name: string, { sessionManager }: Context, fields?: Record<string, unknown>) => void} */
  const tell = (name, { sessionManager }, fields) =>
    report(name, { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile(), ...fields });

  pi.on('session_start', (_, context) => tell('SessionStart', context));
  pi.on('agent_start', (_, context) => tell('UserPromptSubmit', context));
  pi.on('tool_execution_start', (event, context) =>
    tell('PreToolUse', context, { tool_name: event.toolName, tool_input: event.args }));
  pi.on('agent_end', (event, context) => {
    const last = event.messages?.findLast(message => message.role === 'assistant');
    // pi may retry after an error; only its screen shows when it has given up.
    if (last?.stopReason === 'error') return;
    const answer = last?.content.map(part => (part.type === 'text' ? part.text : '')).join('');
    tell(last?.stopReason === 'aborted' ? 'Interrupt' : 'Stop', context, { last_assistant_message: answer });
  });

  const traffic = process.env.ROOST_TRAFFIC;
  for (const name of traffic ? ['before_provider_request', 'after_provider_response', 'turn_end'] : []) {
    pi.on(name, event => writeFile(`${traffic}/${Date.now()}.${name}.json`, JSON.stringify(event), () => {}));
  }
}
