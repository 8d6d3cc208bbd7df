import type { Fault, Launch, Violation, Warp } from '../../../emulator/index';
import { displayName, type CodeFrame, type Symbols } from '../../symbols/index';
import {
  counted,
  placeOf,
  userFrames,
  withSourceNames,
  type Finding,
  type FindingKind,
  type Sighting,
  type Site,
} from '../findings';
import { AccessTerms } from './memory-terms';
import { whereabouts } from './whereabouts';

export type Incident = Fault | Violation<Warp>;

const OTHER_NAMES: Partial<Record<Incident['kind'], FindingKind>> = {
  'stack-overflow': 'invalid-access',
  trap: 'assertion',
};

/** Enough to tell who called a helper, without listing a runaway recursion. */
const CALLERS_SHOWN = 8;

function callerNotes(callers: readonly CodeFrame[], { block, thread }: Pick<Site, 'block' | 'thread'>): Site[] {
  return callers
    .slice(0, CALLERS_SHOWN)
    .map((frame) => ({ message: `called from ${frame.name}`, ...placeOf(frame), block, thread }));
}

/** The emulator names the space that was accessed, and the source can name the element. */
function messageOf({ kind, message }: Incident, terms: AccessTerms | undefined): string {
  if (terms && kind === 'data-race') return message.replace(/(?<= of )\w+ memory/, () => terms.name);
  const miss = kind === 'invalid-access' ? terms?.miss : undefined;
  return miss ? `${message.split(': ')[0]}: ${miss}` : withSourceNames(message);
}

/** Call it as soon as the launch reports the incident: a deadlock is told from where the threads are. */
export function describeIncident(incident: Incident, launch: Launch, symbols: Symbols): Sighting {
  const { kind, stack, access, block, thread } = incident;
  const [frame, ...callers] = userFrames(symbols, stack);
  const object = access?.object?.space === 'param' ? undefined : access?.object;
  const isNamed = object && (object.space !== 'local' || object.name);
  const terms = isNamed ? new AccessTerms(symbols, launch, stack, access!, object) : undefined;
  const witnesses = ('related' in incident ? incident.related : []).map((witness) => {
    const [own, ...outer] = userFrames(symbols, witness.stack);
    const message = terms ? witness.message.replace(' by ', () => ` of ${terms.name} by `) : witness.message;
    return { site: { message, ...placeOf(own), block: witness.block, thread: witness.thread }, outer };
  });
  const finding: Finding = {
    kind: OTHER_NAMES[kind] ?? (kind as FindingKind),
    severity: 'severity' in incident ? incident.severity : 'error',
    message: messageOf(incident, terms),
    count: Math.max(incident.count, 1),
    kernel: displayName(launch.kernel.name),
    ...placeOf(frame),
    block,
    thread,
    related: [
      ...witnesses.map(({ site }) => site),
      ...(kind === 'deadlock' ? whereabouts(symbols, [incident.warp.block]) : []),
      ...callerNotes(callers, incident),
      ...(kind === 'data-race' ? [] : (terms?.history ?? [])),
    ],
  };
  const allCallers = [...callers, ...witnesses.flatMap(({ outer }) => outer)];
  return { finding, partner: witnesses[0]?.site, callers: allCallers.map(placeOf) };
}

/** With no launch, the host program had the time. */
export function describeTimeout(seconds: number, launch: Launch | undefined, symbols: Symbols): Finding {
  const common = { kind: 'timeout', severity: 'error', count: 1 } as const;
  const ended = `the run was ended after ${counted(seconds, 'second')}`;
  if (!launch) return { ...common, message: `${ended}, in host code. No kernel was running`, related: [] };
  const [x, y, z] = launch.shape.grid;
  const related = whereabouts(symbols, launch.blocks);
  return {
    ...common,
    ...(related.find(({ message }) => message.endsWith(' here')) ?? related[0]),
    message: `${ended}, with ${launch.finishedBlocks.toLocaleString('en')} of ${counted(x * y * z, 'block')} done`,
    kernel: displayName(launch.kernel.name),
    related,
  };
}
