import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Location, Log, Result } from 'sarif';
import { version } from '../../package.json';
import { type Finding, FINDING_KINDS } from '../engine/index';

const ROOT = 'SRCROOT';

function locationOf({ file, line }: Finding['related'][number]): Location {
  if (!file) return {};
  const artifactLocation = isAbsolute(file)
    ? { uri: pathToFileURL(file).href }
    : { uri: file.split(sep).map(encodeURIComponent).join('/'), uriBaseId: ROOT };
  return { physicalLocation: { artifactLocation, region: line ? { startLine: line } : undefined } };
}

function resultOf(finding: Finding): Result {
  const { kind, severity, message, count, kernel, block, thread, related } = finding;
  return {
    ruleId: kind,
    level: severity,
    message: { text: message },
    occurrenceCount: count,
    locations: finding.file ? [locationOf(finding)] : [],
    relatedLocations: related.map((site, id) => ({ id, ...locationOf(site), message: { text: site.message } })),
    properties: { kernel, block, thread },
  };
}

/** Relative paths start from the current folder. */
export function sarifOf(findings: readonly Finding[]): Log {
  const rules = Object.entries(FINDING_KINDS).map(([id, [title, description]]) => ({
    id,
    shortDescription: { text: title },
    fullDescription: { text: description },
  }));
  const originalUriBaseIds = { [ROOT]: { uri: pathToFileURL(`${process.cwd()}${sep}`).href } };
  return {
    version: '2.1.0',
    runs: [
      { tool: { driver: { name: 'warpstep', version, rules } }, originalUriBaseIds, results: findings.map(resultOf) },
    ],
  };
}
