import { formatAddress } from '../../engine/index';
import type { Topic } from '../command';
import type { Context } from '../context';
import type { Arguments } from '../input/arguments';
import { takeQuoted } from '../input/quoting';
import { columns, printable } from '../output/layout';

const LISTED_CALLS = 40;

function lineOf(site: { file: string; line: number } | undefined, context: Context): string {
  return site ? `${context.path(site.file)}:${site.line}` : '';
}

export const HOST: Topic = {
  title: 'The host program',
  commands: [
    {
      name: 'info calls',
      usage: '[count]',
      help: `List the latest ${LISTED_CALLS} CUDA calls, or as many as you say, with the number of each launch.`,
      run(args: Arguments, context: Context): void {
        const count = args.lastNumber('a count of calls') ?? LISTED_CALLS;
        const all = context.engine.calls();
        const rows = all.slice(Math.max(0, all.length - count)).map((call) => {
          const { number, launch = '', result = 'under way' } = call;
          return [number, launch, lineOf(call.site(), context), result, printable(call.text)];
        });
        context.printAll(
          rows.length > 0 ? columns([['Num', 'Launch', 'Line', 'Result', 'Call'], ...rows]) : ['No calls.'],
        );
      },
    },
    {
      name: 'info allocations',
      help: 'List the memory that is allocated, with its size, its kind and the line that made it.',
      run(args: Arguments, context: Context): void {
        args.end();
        const rows = context.engine
          .allocations()
          .map(({ address, size, kind, call = '', site, name = '' }) => [
            formatAddress(address),
            size,
            kind,
            call,
            lineOf(site(), context),
            name,
          ]);
        const heading = ['Address', 'Bytes', 'Kind', 'Call', 'Line', 'Name'];
        context.printAll(rows.length > 0 ? columns([heading, ...rows]) : ['No allocations.']);
      },
    },
    {
      name: 'input',
      usage: '"line" or end',
      help: "In the Debug Console: add a line to the program's standard input, or end it.",
      run(args: Arguments, { engine }: Context): void {
        const text = args.keyword('end') ? undefined : `${takeQuoted(args, 'a line in double quotes, or "end"')}\n`;
        args.end();
        engine.type(text);
      },
    },
  ],
};
