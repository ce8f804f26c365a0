// logpoints: the values of expressions each time that a line runs, and the locals of errors, with no edit.

import { TabwireError } from '../../../../protocol/errors.ts';
import { MAX_LOGPOINTS } from '../../../../protocol/limits.ts';
import type { Phrase } from '../../../shared/phrase.ts';
import { count, joined, quoted, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { Tabs } from '../../cdp/tabs.ts';
import type { Tool } from '../../tools/tool.ts';
import { refuseMasks } from '../../tools/tool.ts';
import { placesOn, siteOn } from './breakpoint-site.ts';
import { CarefulInput } from './careful-input.ts';
import { Logpoint } from './logpoint.ts';
import { Logpoints, labelOf } from './logpoints.ts';
import type { SourceFile } from './source-files.ts';
import { allFiles, linesOf, pathOf, versionsOf } from './source-files.ts';
import type { LogpointSpec } from './syntax.ts';
import { parseLogpoint } from './syntax.ts';
import { Throws } from './throws.ts';

const SEARCHED_LINES = 12;
const SETTING_MS = 30_000;

async function noCode(view: TabView, file: SourceFile, line: number): Promise<Refusal> {
  const path = quoted(pathOf(view, file));
  const { length } = await linesOf(view, file);
  if (length > 0 && line >= length)
    return new Refusal(say`${path} has no line ${line + 1} as the page runs it: its code ends by line ${length}.`);
  const around = Array.from({ length: SEARCHED_LINES }, (_, index) => [line + index + 1, line - index - 1]).flat();
  const found = await Promise.all(
    around.map(async (each) => (each >= 0 && (await placesOn(file, each)).length > 0 ? each + 1 : [])),
  );
  const nearest = joined(
    ' or ',
    ...found
      .flat()
      .slice(0, 2)
      .sort((a, b) => a - b),
  );
  return new Refusal(
    say`Line ${line + 1} of ${path} has no code that runs. Give the line of a statement${nearest && say`, such as ${nearest}`}.`,
  );
}

async function make(
  view: TabView,
  spec: LogpointSpec,
  files: SourceFile[],
): Promise<{ point: Logpoint; told: Phrase }> {
  const { expressions } = spec;
  const line = spec.line - 1;
  const versions = versionsOf(view, spec.file, files);
  const [newest] = versions as [SourceFile];
  // Each inline script has only some of the lines of its HTML file.
  const isPart = ({ script: { start } }: SourceFile) => start.line + start.column > 0;
  for (const file of isPart(newest) ? versions : [newest]) {
    const site = await siteOn(view, file, line, expressions);
    if (!site) continue;
    const lines = await linesOf(view, file);
    const point = new Logpoint(view, ++view.use(Logpoints).lastKey, pathOf(view, file), expressions, { lines, line });
    point.add(file, site);
    // After a hot update, the page may still run parts of older versions.
    for (const other of versions) if (other !== file && !isPart(other)) await point.follow(other);
    const code = lines[line]?.trim();
    const early = expressions.filter((_, index) => !site.reads[index]).map(({ text }) => quoted(text, { max: 60 }));
    const told = joined(
      '; ',
      say`set at ${quoted(labelOf(point))}${code && say`, before ${quoted(code, { max: 100 })}`}`,
      early.length > 0 && say`${joined(', ', ...early)} will have no value yet, so use a later line for that`,
    );
    return { point, told };
  }
  throw await noCode(view, newest, line);
}

/** `noteAdvised` is called once the agent needs no more advice to ask for locals in that tab. */
export const logpointsTool = (tabs: Tabs, noteAdvised: (view: TabView) => void): Tool<'logpoints'> => ({
  doing: 'setting logpoints',
  needs: 'page',
  async run({ view, call }, { set = [], errors, clear }) {
    for (const spec of set) refuseMasks(spec, 'logpoint');
    const specs = set.map(parseLogpoint);
    const [feature, throws] = [view.use(Logpoints), view.use(Throws)];
    view.use(CarefulInput);
    const cleared = feature.all.filter((point) => clear && point.view.agent.id === call.agent.id);
    const endsErrors = throws.owners.has(call.agent.id) && (errors === false || (clear && !errors));
    if (specs.length === 0 && cleared.length === 0 && !errors && !endsErrors)
      return {
        sections: [feature.all.length + throws.owners.size > 0 ? say`nothing was changed` : say`no logpoints are set`],
      };
    const sections = [
      cleared.length > 0 && say`cleared ${count(cleared.length, 'logpoint')}`,
      endsErrors && say`errors no longer come with their locals`,
      errors && say`errors now come with their locals, for which the page pauses at each throw`,
    ];
    const choose = async () => {
      const byLabel = new Map(
        feature.all.filter((point) => !cleared.includes(point)).map((point) => [labelOf(point), point]),
      );
      const files = specs.length > 0 ? await allFiles(view) : [];
      for (const spec of specs) {
        const { point, told } = await make(view, spec, files);
        for (const [label, other] of byLabel) if (other.isUnbound && other.path === point.path) byLabel.delete(label);
        byLabel.set(labelOf(point), point);
        sections.push(told);
      }
      if (byLabel.size > MAX_LOGPOINTS)
        throw new TabwireError(`A tab can have ${MAX_LOGPOINTS} logpoints. Give clear: true with those that you need.`);
      view.signal.throwIfAborted();
      return [...byLabel.values()];
    };
    await view.ask(feature.change(choose), SETTING_MS);
    if (endsErrors) throws.end(call.agent.id);
    if (errors) {
      noteAdvised(view);
      await view.ask(throws.start(view, tabs), SETTING_MS);
    }
    return { sections };
  },
});
