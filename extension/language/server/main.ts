import { setTimeout as sleep } from 'node:timers/promises';
import {
  createConnection,
  TextDocumentSyncKind,
  type ServerCapabilities,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
} from 'vscode-languageserver/node';
import { completion } from './completion';
import { diagnose } from './diagnostics';
import { PtxDocument } from './document';
import { hover } from './hover';
import { definition, outline, references } from './navigation';
import { links } from './sources';

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: TextDocumentSyncKind.Incremental,
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  documentHighlightProvider: true,
  documentSymbolProvider: true,
  documentLinkProvider: {},
  completionProvider: { triggerCharacters: ['.', '%', '$'] },
};

/** A parse holds up requests, so a larger text waits for a longer pause in the typing: 0.8 s at 6 MB. */
const pauseMs = ({ text }: PtxDocument): number => 200 + text.length / 10_000;

const connection = createConnection();
const documents = new Map<string, PtxDocument>();
/** For each document that has changed since it was parsed. */
const timers = new Map<PtxDocument, NodeJS.Timeout>();

function cancelCheck(document: PtxDocument): void {
  clearTimeout(timers.get(document));
  timers.delete(document);
}

function check(document: PtxDocument): void {
  const { uri, version } = document.lines;
  cancelCheck(document);
  diagnose(document, document.parse())
    .then(async (diagnostics) => {
      if (diagnostics && documents.get(uri) === document)
        await connection.sendDiagnostics({ uri, version, diagnostics });
    })
    .catch((error: Error) => connection.console.error(`Cannot check ${uri}: ${error.message}`));
}

/** An editor keeps these answers until the next change, so they must not come from an older text. */
function ofWhole<Result>(
  answer: (document: PtxDocument) => Result,
): (parameters: { textDocument: TextDocumentIdentifier }) => Promise<Result | undefined> {
  return async ({ textDocument }) => {
    const document = documents.get(textDocument.uri);
    while (document && timers.has(document)) await sleep(50);
    return document && answer(document);
  };
}

function atPosition<Parameters extends TextDocumentPositionParams, Result>(
  answer: (document: PtxDocument, offset: number, parameters: Parameters) => Result,
): (parameters: Parameters) => Result | undefined {
  return (parameters) => {
    const document = documents.get(parameters.textDocument.uri);
    return document && answer(document, document.lines.offsetAt(parameters.position), parameters);
  };
}

connection.onInitialize(() => ({ capabilities: CAPABILITIES, serverInfo: { name: 'warpstep' } }));

connection.onDidOpenTextDocument(({ textDocument: { uri, version, text } }) => {
  const document = new PtxDocument(uri, version, text);
  documents.set(uri, document);
  check(document);
});

connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) => {
  const document = documents.get(uri);
  if (!document) return;
  document.change(contentChanges, version);
  cancelCheck(document);
  timers.set(document, setTimeout(check, pauseMs(document), document));
});

connection.onDidCloseTextDocument(({ textDocument: { uri } }) => {
  const document = documents.get(uri);
  if (document) cancelCheck(document);
  documents.delete(uri);
  void connection.sendDiagnostics({ uri, diagnostics: [] });
});

connection.onHover(atPosition(hover));
connection.onDefinition(atPosition(definition));
connection.onCompletion(atPosition(completion));
connection.onReferences(
  atPosition((document, offset, { context }) =>
    references(document, offset, context.includeDeclaration).map((range) => ({ uri: document.uri, range })),
  ),
);
connection.onDocumentHighlight(
  atPosition((document, offset) => references(document, offset, true).map((range) => ({ range }))),
);
connection.onDocumentSymbol(ofWhole(outline));
connection.onDocumentLinks(ofWhole(links));
connection.listen();
