import { extname, isAbsolute, relative, sep } from 'node:path';
import { createColors } from 'picocolors';
import { profileTable, type Finding, type Profile, type Report } from '../engine/index';
import { sourceLines } from '../host/index';
import { repositoryRoot, sarifOf } from './sarif';

export const REPORT_FORMATS = ['text', 'json', 'sarif'] as const;
type Format = (typeof REPORT_FORMATS)[number];
type Site = Finding['related'][number];

export interface RunReport extends Report {
  readonly profile?: Profile;
}

export interface ReportOptions {
  readonly format?: Format;
  /** The path of the file to write. */
  readonly report?: string;
}

/** A file inside the folder is named from there, so that reports from two checkouts compare equal. */
function shortened<Place extends { readonly file?: string }>(site: Place, folder: string): Place {
  const path = site.file && relative(folder, site.file);
  return path && !isAbsolute(path) && path.split(sep)[0] !== '..' ? { ...site, file: path } : site;
}

function quote({ file, line }: Site): string[] {
  const text = file && line ? sourceLines(file)[line - 1] : undefined;
  // A control character in a source must not act on the terminal.
  return text ? [`${String(line).padStart(5)} | ${text.replace(/(?!\t)[\p{Cc}\uFEFF]/gu, '')}`] : [];
}

function whereOf({ process, kernel, block, thread, count }: Finding): string[] {
  const parts = [
    process && `process "${process}"`,
    kernel && `kernel ${kernel}`,
    block && `block (${block})`,
    thread && `thread (${thread})`,
  ].filter(Boolean);
  const sentence = [parts.length > 0 && `in ${parts.join(', ')}`, count > 1 && `${count} times in all`].filter(Boolean);
  return sentence.length > 0 ? [`  ${sentence.join('; ')}`] : [];
}

function textOf({ findings, notes }: Report, colour: boolean): string {
  const { bold, red, yellow, cyan } = createColors(colour);
  const heading = ({ file, line, message }: Site, label: string): string =>
    `${bold(`${file ? `${file}:${line}` : 'warpstep'}:`)} ${label} ${message}`;
  const lines = findings.flatMap((finding) => [
    `${heading(finding, (finding.severity === 'error' ? red : yellow)(`${finding.severity}:`))} [${finding.kind}]`,
    ...quote(finding),
    ...whereOf(finding),
    ...finding.related.flatMap((site) => [heading(site, cyan('note:')), ...quote(site)]),
  ]);
  return [...lines, ...notes.map((message) => heading({ message }, cyan('note:')))].map((line) => `${line}\n`).join('');
}

export function formatOf({ format, report = '' }: ReportOptions): Format {
  return format ?? REPORT_FORMATS.find((name) => extname(report) === `.${name}`) ?? 'text';
}

export function render({ findings: found, notes, profile }: RunReport, format: Format, colour = false): string {
  const folder = format === 'sarif' ? repositoryRoot() : process.cwd();
  const findings = found.map((finding) => ({
    ...shortened(finding, folder),
    related: finding.related.map((site) => shortened(site, folder)),
  }));
  if (format === 'text') {
    const table = profile ? profileTable(profile, (file) => shortened({ file }, folder).file) : [];
    return table.map((line) => `${line}\n`).join('') + textOf({ findings, notes }, colour);
  }
  const kernels = profile?.kernels.map((kernel) => ({
    ...kernel,
    lines: kernel.lines.map((line) => shortened(line, folder)),
  }));
  const data =
    format === 'sarif'
      ? sarifOf({ findings, notes }, folder)
      : { findings, ...(notes.length > 0 && { notes }), profile: kernels && { kernels } };
  return `${JSON.stringify(data, undefined, 2)}\n`;
}
