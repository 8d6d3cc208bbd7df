import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Location, Log, Result } from 'sarif';
import { version } from '../../package.json';
import { type Finding, FINDING_KINDS, type Report, REPORTED_KINDS } from '../engine/index';

const ROOT = 'SRCROOT';

function locationOf({ file, line }: Finding['related'][number]): Location {
  if (!file) return {};
  const artifactLocation = isAbsolute(file)
    ? { uri: pathToFileURL(file).href }
    : { uri: file.split(sep).map(encodeURIComponent).join('/'), uriBaseId: ROOT };
  return { physicalLocation: { artifactLocation, region: line ? { startLine: line } : undefined } };
}

function resultOf(finding: Finding): Result {
  const { kind, severity, message, count, kernel, block, thread, process, related } = finding;
  return {
    ruleId: kind,
    level: severity,
    message: { text: message },
    occurrenceCount: count,
    locations: finding.file ? [locationOf(finding)] : [],
    relatedLocations: related.map((site, id) => ({ id, ...locationOf(site), message: { text: site.message } })),
    properties: { kernel, block, thread, process },
  };
}

/** The top of the Git checkout that holds the current folder, or else that folder. */
export function repositoryRoot(folder = process.cwd()): string {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? process.cwd() : repositoryRoot(dirname(folder));
}

/** Relative paths start from `root`. */
export function sarifOf({ findings, notes }: Report, root: string): Log {
  const rules = REPORTED_KINDS.map((id) => ({
    id,
    shortDescription: { text: FINDING_KINDS[id].title },
    fullDescription: { text: FINDING_KINDS[id].description },
  }));
  const originalUriBaseIds = { [ROOT]: { uri: pathToFileURL(join(root, sep)).href } };
  const toolExecutionNotifications = notes.map((text) => ({ level: 'warning' as const, message: { text } }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'warpstep', version, rules } },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
        originalUriBaseIds,
        results: findings.map(resultOf),
      },
    ],
  };
}
