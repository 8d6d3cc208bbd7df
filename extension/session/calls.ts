import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { DEBUG_TYPE } from '../launch/configuration';

interface Placed {
  readonly source?: DebugProtocol.Source;
  readonly line?: number;
}

interface Call extends Placed {
  readonly name: string;
  readonly arguments: readonly { readonly name: string; readonly value: string }[];
  readonly result?: string;
  readonly launch?: number;
}

interface Allocation extends Placed {
  readonly address: string;
  readonly size: number;
  readonly kind: string;
  readonly name?: string;
}

type Row = vscode.TreeItem & { children?: Row[] };

function row(label: string, details: (string | undefined)[], icon?: string, place: Placed = {}): Row {
  const { source, line = 1 } = place;
  const description = [...details, source && `${source.name}:${line}`].filter(Boolean).join(' · ');
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  const command = source?.path
    ? { command: 'vscode.open', title: 'Show the Line', arguments: [vscode.Uri.file(source.path), { selection }] }
    : undefined;
  return {
    label,
    description,
    command,
    tooltip: `${label} ${description}`,
    iconPath: icon && new vscode.ThemeIcon(icon),
  };
}

function callRow(call: Call): Row {
  const { name, result = 'under way', launch } = call;
  const kernel = call.arguments.find((argument) => argument.name === 'kernel')?.value;
  const icon = launch ? 'rocket' : result === 'success' ? 'check' : call.result ? 'error' : 'debug-stackframe';
  const label = launch ? `launch ${launch}: ${kernel ?? name}` : name;
  return {
    ...row(label, [result === 'success' ? undefined : result], icon, call),
    ...(launch && { command: { command: 'warpstep.goToLaunch', title: 'Go to Its Start', arguments: [launch] } }),
    children: call.arguments.map((argument) => row(argument.name, [argument.value])),
    collapsibleState: call.arguments.length > 0 ? vscode.TreeItemCollapsibleState.Collapsed : undefined,
  };
}

function allocationRow(allocation: Allocation): Row {
  const { name, address, size, kind } = allocation;
  const made = row(`${size.toLocaleString('en-US')} bytes`, [kind], 'database', allocation);
  const description = `${made.description} · ${name ?? address}`;
  return { ...made, description, tooltip: `${made.tooltip} · ${address}` };
}

/** The lists of calls and of allocations in the Run and Debug view. The editor asks for rows only while they show. */
export function callViews(): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const list = <Body>(name: string, rowsOf: (body: Body) => Row[]): vscode.Disposable =>
    vscode.window.registerTreeDataProvider<Row>(`warpstep.${name}`, {
      onDidChangeTreeData: changed.event,
      getTreeItem: (item) => item,
      async getChildren(parent): Promise<Row[] | undefined> {
        const session = vscode.debug.activeDebugSession;
        if (parent || session?.type !== DEBUG_TYPE) return parent?.children;
        // The session may end before it answers.
        return session.customRequest(`warpstep/${name}`).then(rowsOf, () => []);
      },
    });
  return vscode.Disposable.from(
    changed,
    list<{ calls: Call[] }>('calls', ({ calls }) => calls.map(callRow).reverse()),
    list<{ allocations: Allocation[]; total: number }>('allocations', ({ allocations, total }) => [
      ...(total > allocations.length
        ? [row(`${total - allocations.length} earlier ones`, ['-exec info allocations'])]
        : []),
      ...allocations.map(allocationRow),
    ]),
    vscode.debug.onDidChangeActiveDebugSession(() => changed.fire()),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: () => ({
        onDidSendMessage: ({ event }: Partial<DebugProtocol.Event>) => event === 'stopped' && changed.fire(),
      }),
    }),
  );
}
