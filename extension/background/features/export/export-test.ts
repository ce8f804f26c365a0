// export_test: what this agent has done in a tab, as a spec for @playwright/test.

import { parseUrl, urlHost } from '../../../../protocol/address.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import { KEPT_STEPS } from '../../../../protocol/limits.ts';
import type { Phrase } from '../../../shared/phrase.ts';
import { block, count, joined, own, say } from '../../../shared/phrase.ts';
import { actPhrase } from '../../render/step.ts';
import { outputFile } from '../../tools/output-file.ts';
import type { Call, TabCall, Tool } from '../../tools/tool.ts';
import type { Spec } from './spec/spec.ts';
import { grouped, isCounted, writeSpec } from './spec/spec.ts';
import type { Entry } from './step-log.ts';
import type { StepRecorder } from './step-recorder.ts';

const ENDINGS = ['.spec.ts', '.spec.js', '.spec.mjs', '.test.ts', '.test.js', '.test.mjs'];
const LISTED = 20;
const CAVEATS: Record<Spec['caveats'][number], string> = {
  'starts midway':
    'The test begins at the address where its first step did, in a new profile: no sign-in, storage or earlier input is there.',
  throttling: 'A slow network or CPU is not exported, since Playwright has no call for it.',
  'fixed conditions': 'Playwright sets mobile, locale and time zone for a whole test, so they hold for all its steps.',
};

/** A test runs beside the agent, in a profile of its own, so it needs neither an identity nor a forward. */
function reachable({ browser, services }: Call, address: string): string {
  const url = parseUrl(address);
  if (!url) return address;
  const [identity, forward] = [browser.identityAt(url), services.remotes.forwardAt(url)];
  if (forward) url.host = `${urlHost(forward.targetHost)}:${forward.targetPort}`;
  else if (identity)
    url.hostname =
      url.hostname === identity.hostname ? identity.usualName : url.hostname.replace(identity.hostname, 'localhost');
  return forward || identity ? url.href : address;
}

function leftOutLines(leftOut: Spec['leftOut']): Phrase[] {
  const whatOf = ({ step, other }: Entry) =>
    step?.act
      ? actPhrase(step.act)
      : own(
          other?.kind === 'code'
            ? other.method
            : other?.kind === 'value expect'
              ? "a script's expect of a value"
              : other?.kind,
        );
  const alike = [
    ...Map.groupBy(leftOut, (each) =>
      each.entry.other?.kind === 'code' ? each.entry.other.method : each.entry.other?.kind === 'value expect' || each,
    ).values(),
  ];
  const lines = alike.slice(0, LISTED).map((group) => {
    const [{ entry, why }] = group as [Spec['leftOut'][number]];
    const positions = joined(', ', ...group.map(({ position }) => position));
    return say`${group.length > 1 ? 'steps' : 'step'} ${positions}, ${whatOf(entry)}: ${own(why)}`;
  });
  return [...lines, alike.length > LISTED && say`… ${alike.length - LISTED} more, each marked TODO in the file`];
}

export const exportTest = (recorderOf: (tab: TabCall) => StepRecorder): Tool<'export_test'> => ({
  doing: 'exporting a test',
  needs: 'tab',
  async run(tab, args) {
    const { call, view } = tab;
    const recorder = recorderOf(tab);
    const file = await outputFile(call, args, ENDINGS);
    const { log } = recorder;
    if (!log.around(view.id).some(isCounted))
      throw new TabwireError(
        'You have done nothing in this tab that a test could repeat. Go through the flow first, or give the tabId where you did.',
      );
    await tab.takeTurn();
    await recorder.finish();
    const all = grouped(log.around(view.id));
    const actions = all.filter(([entry]) => isCounted(entry));
    const from = args.last === undefined ? actions[0] : (actions.at(-args.last) ?? actions[0]);
    if (!from) throw new TabwireError('You have only opened an empty tab. Go through the flow first.');
    const name = args.path.slice(0, -file.ending.length).split(/[\\/]/).at(-1);
    const spec = writeSpec(all.slice(all.indexOf(from)), {
      title: name?.replace(/[-_.]+/g, ' ').trim() || 'the flow',
      isTyped: file.ending.endsWith('.ts'),
      // The file will be committed, so its secrets are left out even where replies show them.
      mask: (pieces) => call.agent.masks.maskAll(pieces),
      language: navigator.language,
      reachable: (address) => reachable(call, address),
    });
    const saved = await file.write(new TextEncoder().encode(spec.source));
    const { steps, assertions, leftOut, caveats, variables } = spec;
    return {
      sections: [
        say`${saved}: ${count(steps, 'step')} and ${count(assertions, 'assertion')}; it has not been run`,
        variables.length > 0 && say`it reads ${own(variables.join(', '))} from the environment`,
        block(say`not exported:`, leftOutLines(leftOut)),
        assertions === 0 && say`No step showed anything that can be asserted, so the test only repeats the input.`,
        from === actions[0] && log.cutShort.has(from[0].tabId) && say`Only your last ${KEPT_STEPS} steps are kept.`,
        ...caveats.map((caveat) => own(CAVEATS[caveat])),
      ],
    };
  },
});
