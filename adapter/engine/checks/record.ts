import type { Launch } from '../../../emulator/index';
import { displayName } from '../../symbols/index';
import type { LaunchAttributes } from '../attributes';
import { FindingLog, type Finding, type LogEntry, type Sighting } from '../findings';
import { KernelFilter } from './kernel-filter';
import { Silence } from './silence';

/** What the checks have to say about one run. All its processes share it. */
export class CheckRecord {
  readonly log = new FindingLog();
  readonly filter: KernelFilter;
  private readonly silence: Silence;
  /** The entries to which the incidents of running launches add their counts. */
  private readonly counting = new Map<Launch, [LogEntry, { readonly count: number }][]>();
  private launched = false;
  private forgetful: string | undefined;

  constructor({ kernelFilter, ignore, cwd }: LaunchAttributes) {
    this.filter = new KernelFilter(kernelFilter);
    this.silence = new Silence(ignore, cwd);
  }

  begin(launch: Launch): void {
    this.launched = true;
    this.counting.set(launch, []);
    if (!this.filter.accepts(launch.kernel.name)) launch.skipChecks();
  }

  end(launch: Launch): void {
    for (const [entry, incident] of this.counting.get(launch)!)
      if (stands(launch, incident)) entry.count += incident.count;
    this.counting.delete(launch);
    if (launch.forgotAccesses) this.forgetful ??= displayName(launch.kernel.name);
  }

  /** An incident's count grows until its launch ends. */
  add(sighting: Sighting, source?: { launch: Launch; incident: { readonly count: number } }): Verdict {
    if (this.silence.covers(sighting)) return 'silenced';
    const entry = this.log.entryFor(sighting);
    const earlier = source ? this.counting.get(source.launch)!.filter(([other]) => other === entry) : [];
    const isRedone = entry.count === 0 && earlier.length > 0 && !earlier.some(([, old]) => stands(source!.launch, old));
    if (source) this.counting.get(source.launch)!.push([entry, source.incident]);
    else entry.count += sighting.finding.count;
    return entry.finding === sighting.finding || isRedone ? 'new' : 'repeated';
  }

  /** What a reader should know before taking the lack of a finding as proof. */
  notes(expectsKernels: boolean): string[] {
    const full = `${this.forgetful} touched more memory than the race check can remember, so a race may have been missed.`;
    return [
      expectsKernels && !this.launched ? 'No kernel ran, so no device code was checked.' : undefined,
      this.filter.warning(),
      this.forgetful && `Kernel ${full}`,
    ].filter((note) => note !== undefined);
  }
}

/** A change to the past undoes what had been found after it. */
const stands = ({ violations, failure }: Launch, incident: object): boolean =>
  incident === failure || violations.some((violation) => violation === incident);

type Verdict = 'new' | 'repeated' | 'silenced';

export interface Report {
  readonly findings: readonly Finding[];
  /** Whole sentences about the limits of this run's checks. */
  readonly notes: readonly string[];
}
