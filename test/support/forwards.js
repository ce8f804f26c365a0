import { freshUser, startCli } from './processes.js';
import { freePort } from './site.js';

export async function createForward(agent, targetPort, extra) {
  const browserPort = await freePort();
  const reply = await agent.call('create_forward', { browserPort, targetPort, ...extra });
  const [line] = /^\{.*\}$/m.exec(reply);
  return { ...JSON.parse(line), line, address: /open (http\S+)/.exec(reply)[1] };
}

export function startHelper(line, env = freshUser()) {
  return startCli(['forward', '--stdin'], { input: line, env });
}

export async function runningForward(agent, targetPort, extra) {
  const forward = await createForward(agent, targetPort, extra);
  const helper = startHelper(forward.line);
  await helper.printed(/now reaches it/);
  const status = async () =>
    (await agent.call('list_forwards')).split('\n').find((each) => each.startsWith(forward.id));
  return { ...forward, helper, status };
}
