import * as z from 'zod/mini';
import { launchAttributes } from '../adapter/engine/attributes';

type Schema = z.core.JSONSchema.JSONSchema;

interface Snippet {
  readonly label: string;
  readonly description: string;
  readonly attributes: z.input<typeof launchAttributes>;
}

/** Typed by the attributes, so one that is renamed or removed cannot linger here. */
export const SNIPPETS: readonly Snippet[] = [
  {
    label: 'Current file',
    description: 'Build and debug the .cu file in the editor.',
    attributes: { program: '${file}' },
  },
  {
    label: 'Program',
    description: 'Build and debug one program, whichever file is in the editor.',
    attributes: { program: '${workspaceFolder}/main.cu', compilerArgs: ['-Iinclude'], args: [] },
  },
  {
    label: 'One kernel',
    description: 'Launch one kernel of a .ptx or .cu file, with no host program.',
    attributes: {
      program: '${workspaceFolder}/scale.ptx',
      kernel: 'scale',
      grid: 4,
      block: 256,
      params: ['f32[1024]=iota', 1024],
      stopOnEntry: true,
    },
  },
];

function configuration({ label, attributes }: Snippet): object {
  return { type: 'warpstep', request: 'launch', name: `warpstep: ${label}`, ...attributes };
}

/** In a snippet, `${file}` would be a placeholder. VS Code inserts a string that starts with `^` as raw text. */
function keepVariables(_key: string, value: unknown): unknown {
  return typeof value === 'string' && value.includes('$') ? `^"${value.replaceAll('$', '\\$')}"` : value;
}

function inputSchema(): { required: string[]; properties: Record<string, Schema> } {
  const { required = [], properties } = z.toJSONSchema(launchAttributes, { io: 'input', target: 'draft-7' });
  return { required, properties: properties as Record<string, Schema> };
}

/** The parts of the manifest's debugger entry that come from the attributes. */
export function debuggerContribution(): object {
  const { required, properties } = inputSchema();
  const withMarkdown = Object.entries(properties).map(([name, { description, ...rest }]) => [
    name,
    { ...rest, markdownDescription: description },
  ]);
  return {
    configurationAttributes: { launch: { required, properties: Object.fromEntries(withMarkdown) } },
    initialConfigurations: [configuration(SNIPPETS[0])],
    configurationSnippets: SNIPPETS.map((snippet) => ({
      label: `warpstep: ${snippet.label}`,
      description: snippet.description,
      body: JSON.parse(JSON.stringify(configuration(snippet), keepVariables)),
    })),
  };
}

function typeName(schema: Schema): string {
  if (schema.anyOf) return schema.anyOf.map(typeName).join(' or ');
  if (schema.type === 'array') return `list of ${typeName(schema.items as Schema)}`;
  return [schema.type].flat().join(' or ');
}

export function referencePage(): string {
  const { required, properties } = inputSchema();
  const rows = Object.entries(properties).map(([name, schema]) => {
    const initial = schema.default === undefined ? '' : ` Default: \`${JSON.stringify(schema.default)}\`.`;
    const meaning = `${required.includes(name) ? 'Required. ' : ''}${schema.description}${initial}`;
    return `| \`${name}\` | ${typeName(schema)} | ${meaning.replaceAll('|', '\\|')} |`;
  });
  const examples = SNIPPETS.map(
    (snippet) => `${snippet.description}\n\n\`\`\`json\n${JSON.stringify(configuration(snippet))}\n\`\`\``,
  );
  return [
    '# Launch attributes',
    'These go in a configuration with `"type": "warpstep"` and `"request": "launch"`, in `.vscode/launch.json` or in ' +
      'any other client of the Debug Adapter Protocol. A single file needs [no configuration](editor.md).',
    ['| Attribute | Type | Meaning |', '| - | - | - |', ...rows].join('\n'),
    '## Examples',
    'In VS Code, **Add Configuration…** in `launch.json` inserts each of these.',
    ...examples,
  ].join('\n\n');
}
