import { resolve } from 'node:path';
import { type LaunchAttributes, type Profile, Session } from '../engine/index';
import { UserError } from '../errors';
import { checkOutput, type ProgramRequest, writeOutput } from '../host/index';
import { formatOf, render, type ReportOptions, type RunReport } from './report';
import { Interruption } from './signals';
import { hasColour, print, showStatus } from './terminal';

export const FINDINGS_STATUS = 66;

export interface RunOptions extends ReportOptions {
  /** In seconds, from the end of the build. */
  readonly timeout?: number;
}

function report(findings: RunReport, options: ReportOptions): void {
  const format = formatOf(options);
  print('stderr', render(findings, options.report ? 'text' : format, hasColour('stderr')));
  if (options.report) writeOutput(options.report, render(findings, format));
}

/** Gives the status to exit with. */
export async function run(attributes: LaunchAttributes & ProgramRequest, options: RunOptions): Promise<number> {
  if (options.report) checkOutput(resolve(options.report));
  if (attributes.profile && options.format === 'sarif' && !options.report)
    throw new UserError('SARIF cannot hold a profile. Add --report to put the findings in a file.');
  let profile: Profile | undefined;
  const interruption = new Interruption(() => session.terminate());
  const session: Session = new Session(attributes, {
    stdio: 'inherit',
    output: (stream, bytes): void => {
      if (!print(stream, bytes)) interruption.raise('SIGPIPE');
    },
    diagnostics: (text): void => void print('stderr', text),
    progress: showStatus,
    profile: (counted): void => void (profile = counted),
  });
  const { timeout } = options;
  let timer: NodeJS.Timeout | undefined;
  try {
    await session.build();
    if (timeout) timer = setTimeout(() => session.timeOut(timeout), 1000 * timeout);
    const { status, crash, findings, notes } = await session.run();
    report({ findings, notes, profile }, options);
    if (crash && !interruption.status) print('stderr', `warpstep: ${crash}\n`);
    return interruption.status ?? (findings.some(({ severity }) => severity === 'error') ? FINDINGS_STATUS : status);
  } catch (error) {
    // What was found before the run broke off still holds. An empty report would claim a clean run.
    const findings = session.findingsSoFar();
    if (findings.length > 0) report({ findings, notes: [] }, options);
    if (interruption.status) return interruption.status;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
