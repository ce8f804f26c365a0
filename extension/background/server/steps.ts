// Several steps in one call, as a list or as a script, for `batch`, `script` and the tools that build on them.
// They have a current tab of their own, and keep each tab's turn until the call ends.

import { TabwireError } from '../../../protocol/errors.ts';
import { SCRIPT_MESSAGE_CHARS, SCRIPT_MS } from '../../../protocol/limits.ts';
import { parseToolArgs } from '../../../protocol/tool-input.ts';
import {
  isToolName,
  type StepName,
  type StepsToolName,
  type ToolArgs,
  takesSteps,
  tools,
} from '../../../protocol/tools.ts';
import { own, quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { NoTab, pausedError } from '../model/errors.ts';
import { type Answer, type BatchResult, isFailure, type Result, type ScriptOutcome } from '../model/result.ts';
import type { Report } from '../model/step.ts';
import { loadEngine } from '../page/selectors.ts';
import { errorPhrase, failureOf, resultSections } from '../render/reply.ts';
import { reportSections } from '../render/report.ts';
import { scriptSections, VALUE_CHARS } from '../render/script.ts';
import { openBlankTab } from '../tools/navigate.ts';
import { type OutputFile, outputFile } from '../tools/output-file.ts';
import type { StepHooks, Steps, StepsTool, StepsToolHandlers } from '../tools/tool.ts';
import type { CallInTab } from './call-in-tab.ts';
import { chooseTab, TabSelection, type WantedTab } from './choose-tab.ts';
import { runTool, wantedTab } from './run-tool.ts';
import type { RunningCall } from './running-call.ts';
import { RunningScript } from './script/running-script.ts';

interface PlannedStep {
  name: StepName;
  args: ToolArgs<StepName>;
}

/** All are checked before any runs, so that a slip in a late step does not leave the work half done. */
function plan(tool: StepsToolName, steps: ToolArgs<'batch'>['steps']): PlannedStep[] {
  return steps.map(({ tool: name, args }, index) => {
    try {
      if (!isToolName(name) || takesSteps(name))
        throw new Refusal(say`${quoted(name, { max: 60 })} is not a tool that a ${own(tool)} can run.`);
      return { name, args: parseToolArgs(name, args) };
    } catch (error) {
      if (!(error instanceof TabwireError)) throw error;
      throw new Refusal(say`No step was run, because step ${index + 1} is wrong. ${errorPhrase(error)}`);
    }
  });
}

/** Of the open work, the requests that the reply lists as pending. */
const listedRequestsIn = ({ open, requests }: Report): Report['open'] =>
  open.filter((work) => work.kind === 'request' && requests.listed.some(({ id }) => id === work.id));

abstract class RunningSteps implements Steps {
  readonly call: RunningCall;

  constructor(call: RunningCall) {
    this.call = call;
  }

  abstract firstTab(): Promise<CallInTab>;
  abstract run(hooks?: StepHooks): Promise<Result>;

  /** Chooses a tab and takes its turn. Undefined if the agent has none and the steps begin by loading a page. */
  protected async takeTab(wanted: WantedTab): Promise<CallInTab | undefined> {
    const { call } = this;
    if (call.services.settings.paused) throw pausedError();
    const chosen = await chooseTab(call.finder, call.selection, wanted).catch((error: unknown) => {
      if (!(error instanceof NoTab) || wanted.use !== 'replaces') throw error;
    });
    const tab = chosen ? call.visit(chosen.info) : undefined;
    await tab?.takeTurn();
    return tab;
  }

  /** The tab is opened empty, since `profile` and `record` must start before its page loads. */
  protected async openEmptyTab(args: ToolArgs<'open_tab'>): Promise<CallInTab> {
    const { call } = this;
    if (call.services.settings.paused) throw pausedError();
    await openBlankTab(call, args);
    if (!call.about) throw new TabwireError('No tab could be opened for the steps. Use open_tab first.');
    return call.about;
  }

  /**
   * Runs the tool's `after` hook, then gathers each tab's report, also if that hook fails. The tab that the reply is
   * about comes first.
   */
  protected async conclude(results: Result[], hooks: StepHooks): Promise<Pick<BatchResult, 'reports' | 'closing'>> {
    const { call } = this;
    const closing = await hooks.after?.(results).catch((error: unknown) => {
      call.logIfFault(error);
      return failureOf(error);
    });
    if (closing) call.spend(closing.sections);
    const reports: BatchResult['reports'] = [];
    for (const tab of call.tabs.sort((a, b) => Number(b === call.about) - Number(a === call.about))) {
      const info = tab.view.signal.aborted ? undefined : await call.browser.tab(tab.view.id);
      const report = info && (await tab.report(hooks.show));
      if (!report) continue;
      if (hooks.hidesLongTasks) report.longTaskMs = undefined;
      if (hooks.hidesOpenWork && !report.isUnfinished) report.open = listedRequestsIn(report);
      if (tab !== call.about && !reportSections(report).some(Boolean)) continue;
      reports.push({ tab: tab === call.about ? undefined : call.browser.summary(info), report });
      call.spend(reportSections(report));
    }
    return { reports, closing };
  }
}

class ListedSteps extends RunningSteps {
  readonly #planned: PlannedStep[];
  /** The names as the agent gave them. */
  readonly #tools: StepName[];

  constructor(call: RunningCall, planned: PlannedStep[]) {
    super(call);
    this.#planned = planned;
    this.#tools = planned.map(({ name }) => name);
  }

  async firstTab(): Promise<CallInTab> {
    const [{ name, args }] = this.#planned as [PlannedStep];
    const tab = name === 'open_tab' ? undefined : await this.takeTab(wantedTab(this.call, name, args));
    await tab?.preparePage();
    if (tab) return tab;
    const opening = args as ToolArgs<'open_tab'>;
    this.#planned[0] = { name: 'navigate', args: { url: opening.url } };
    return this.openEmptyTab(opening);
  }

  async run(hooks: StepHooks = {}): Promise<BatchResult> {
    const { call } = this;
    const results: BatchResult['results'] = [];
    for (const [index, step] of this.#planned.entries()) {
      const previous = this.#planned[index - 1];
      const attempt = async () => {
        await hooks.before?.(previous && tools[previous.name].kind);
        return runTool(call, step.name, step.args);
      };
      const result = await attempt().catch((error: unknown) => {
        call.logIfFault(error);
        return failureOf(error);
      });
      results.push(result);
      call.spend(resultSections(result));
      if (isFailure(result)) break;
    }
    return { results, tools: this.#tools, ...(await this.conclude(results, hooks)) };
  }
}

class ScriptedSteps extends RunningSteps {
  readonly #args: ToolArgs<'script'>;
  #first: Promise<CallInTab> | undefined;

  constructor(call: RunningCall, args: ToolArgs<'script'>) {
    super(call);
    this.#args = args;
    call.inScript = true;
  }

  firstTab(): Promise<CallInTab> {
    this.#first ??= this.#takeFirstTab();
    return this.#first;
  }

  async run(hooks: StepHooks = {}): Promise<Answer> {
    const { call } = this;
    const { code, path, overwrite, timeoutMs = SCRIPT_MS.default } = this.#args;
    const file = path ? await outputFile(call, { path, overwrite }, ['.json']) : undefined;
    // More is read than is shown, so that a secret at the cut is still recognised and masked.
    const maxValueChars = file ? SCRIPT_MESSAGE_CHARS : 2 * VALUE_CHARS;
    const script = new RunningScript(call, { code, timeoutMs, maxValueChars, overwrite }, hooks.before);
    const outcome = await script.run(await this.firstTab());
    const saving = file && !outcome.failure && (await this.#save(outcome, file));
    const sections = scriptSections({ ...outcome, ...saving });
    const isError = !!outcome.failure || (!!saving && !!saving.failure);
    const answer = { sections, isError, images: script.images, steps: outcome.steps.map(({ step }) => step) };
    call.spend(sections);
    const rest = { results: [], tools: [], ...(await this.conclude([answer], { ...hooks, show: 'nothing' })) };
    return { ...answer, sections: [...sections, ...resultSections(rest)], isError: isError || isFailure(rest) };
  }

  /**
   * A script that loads a page is treated like `navigate`: it is not given the user's active tab, and may start on a
   * broken page.
   */
  async #takeFirstTab(): Promise<CallInTab> {
    const loads = /\.goto\(|tabwire\.(?:navigate|open_tab)\(/.test(this.#args.code);
    const tab = await this.takeTab({ use: loads ? 'replaces' : 'changes' });
    if (!tab) return this.openEmptyTab({ url: 'about:blank' });
    const mayRecover = loads || /\.reload\(|tabwire\.handle_dialog\(/.test(this.#args.code);
    const canAnswer = await tab.preparePage().then(
      () => true,
      (error: unknown) => (mayRecover ? tab.pages.logAndIgnore(error) : Promise.reject(error)),
    );
    // The first locator would wait for the engine, which can instead come while the host starts the script.
    if (canAnswer && !loads) tab.pages.of().then(loadEngine).catch(tab.pages.logAndIgnore);
    if (tab.view.isOpen) await tab.gatherNews({ features: canAnswer });
    return tab;
  }

  async #save({ json = 'null', cutChars, site }: ScriptOutcome, file: OutputFile): Promise<Partial<ScriptOutcome>> {
    try {
      if (cutChars) throw new TabwireError(`It has over ${SCRIPT_MESSAGE_CHARS} characters. Return less.`);
      const [masked] = this.call.mask([{ text: json, form: 'data', site }]);
      return { saved: await file.write(new TextEncoder().encode(masked)) };
    } catch (error) {
      return { failure: { cause: say`it ran to its end, but its value was not saved. ${errorPhrase(error)}` } };
    }
  }
}

function stepsFor(call: RunningCall, name: StepsToolName, args: ToolArgs<StepsToolName>): Steps {
  if (name === 'script') {
    const { timeoutMs = SCRIPT_MS.default, ...rest } = args as ToolArgs<'script'>;
    return new ScriptedSteps(call, { ...rest, timeoutMs: Math.min(timeoutMs, SCRIPT_MS.max) });
  }
  const { steps, code, overwrite } = args as Partial<ToolArgs<'batch'> & ToolArgs<'script'>>;
  if (steps && !code) return new ListedSteps(call, plan(name, steps));
  if (code && !steps) return new ScriptedSteps(call, { code, overwrite, timeoutMs: SCRIPT_MS.recorded });
  throw new TabwireError('Give either steps or code.');
}

export async function runStepsTool<Name extends StepsToolName>(
  call: RunningCall,
  name: Name,
  args: ToolArgs<Name>,
): Promise<Result> {
  const { tabId }: ToolArgs<StepsToolName> = args;
  const steps = stepsFor(call, name, args);
  const agents = call.selection;
  if (tabId !== undefined) await chooseTab(call.finder, agents, { tabId, use: 'changes' });
  const first = tabId === undefined ? agents.choice : { current: tabId };
  call.selection = new TabSelection(first);
  call.inBatch = true;
  const handlers: StepsToolHandlers = call.services.tools;
  const tool: StepsTool<Name> = handlers[name];
  return tool.run(steps, args).finally(() => {
    if (call.selection.choice !== first) agents.set(call.selection.choice);
  });
}
