import type { Agent } from './agent.ts';
import { type Env, freshUser, type Started, startCli } from './processes.ts';
import { freePort } from './site.ts';

export async function createForward(agent: Agent, targetPort: number, extra?: object) {
  const browserPort = await freePort();
  const reply = await agent.call('create_forward', { browserPort, targetPort, ...extra });
  const [line = ''] = /^\{.*\}$/m.exec(reply) ?? [];
  const capability: { id: string; browserPort: number } = JSON.parse(line);
  return { ...capability, line, address: /open (http\S+)/.exec(reply)?.[1] };
}

export function startHelper(line: string, env: Env = freshUser()): Started {
  return startCli(['forward', '--stdin'], { input: line, env });
}

export async function runningForward(agent: Agent, targetPort: number, extra?: object) {
  const forward = await createForward(agent, targetPort, extra);
  const helper = startHelper(forward.line);
  await helper.printed(/now reaches it/);
  const status = async () =>
    (await agent.call('list_forwards')).split('\n').find((each) => each.startsWith(forward.id));
  return { ...forward, helper, status };
}
