import { resolve } from 'node:path';
import { type Finding, type LaunchAttributes, Session } from '../engine/index';
import { checkOutput, type ProgramRequest, writeOutput } from '../host/index';
import { formatOf, render, type ReportOptions } from './report';
import { Interruption } from './signals';
import { hasColour, print, showStatus } from './terminal';

export const FINDINGS_STATUS = 66;

function report(findings: readonly Finding[], options: ReportOptions): void {
  const format = formatOf(options);
  print('stderr', render(findings, options.report ? 'text' : format, hasColour('stderr')));
  if (options.report) writeOutput(options.report, render(findings, format));
}

/** Gives the status to exit with. */
export async function run(attributes: LaunchAttributes & ProgramRequest, options: ReportOptions): Promise<number> {
  if (options.report) checkOutput(resolve(options.report));
  const interruption = new Interruption(() => session.terminate());
  const session: Session = new Session(attributes, {
    stdio: 'inherit',
    output: (stream, bytes): void => {
      if (!print(stream, bytes)) interruption.raise('SIGPIPE');
    },
    diagnostics: (text): void => void print('stderr', text),
    progress: showStatus,
  });
  try {
    const { status, crash, findings } = await session.run();
    report(findings, options);
    if (crash && !interruption.status) print('stderr', `warpstep: ${crash}\n`);
    return interruption.status ?? (findings.some(({ severity }) => severity === 'error') ? FINDINGS_STATUS : status);
  } catch (error) {
    // What was found before the run broke off still holds. An empty report would claim a clean run.
    const findings = session.findingsSoFar();
    if (findings.length > 0) report(findings, options);
    if (interruption.status) return interruption.status;
    throw error;
  }
}
