import { API, CALL_GROUPS } from '../adapter/host/runtime/api';
import type { Call } from '../adapter/host/runtime/call';
import { CHANNEL_DESC_CALL } from '../adapter/host/shim/channel-desc';
import { supportedInstructions } from '../emulator/index';

const RUNTIME_CALL = /^cuda[A-Z]/;
const DRIVER_CALL = /^cu[A-Z]/;
/** The headers add these, so no program spells them. */
const SUFFIXES = /_v\d|_ptsz$/g;

function section(title: string, groups: Iterable<readonly [string, readonly string[]]>): string {
  const items = [...groups]
    .filter(([, names]) => names.length > 0)
    .map(([group, names]) => `- **${group}:** ${names.map((name) => `\`${name}\``).join(', ')}.\n`);
  return `## ${title}\n\n${items.join('')}`;
}

/** A driver call that shares a runtime call's definition belongs to its group. */
function namesOf(group: Readonly<Record<string, Call>>): string[] {
  const calls = new Set(Object.values(group));
  const names = API.filter(([, call]) => calls.has(call)).map(([name]) => name.replace(SUFFIXES, ''));
  if ('cudaGetChannelDesc' in group) names.push(CHANNEL_DESC_CALL);
  return [...new Set(names)].sort();
}

function callsLike(pattern: RegExp): [string, string[]][] {
  return Object.entries(CALL_GROUPS).map(([title, group]) => [
    title,
    namesOf(group).filter((name) => pattern.test(name)),
  ]);
}

/** The body of docs/supported.md. */
export function supportReference(): string {
  return [
    '# Supported instructions and calls\n',
    'Anything else is refused by name. [Compatibility](compatibility.md) says where these differ from a GPU.\n',
    section('PTX instructions', supportedInstructions()),
    section('Runtime calls', callsLike(RUNTIME_CALL)),
    section('Driver calls', callsLike(DRIVER_CALL)),
  ].join('\n');
}
