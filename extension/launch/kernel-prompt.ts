import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { demangle } from '../../adapter/host/demangle';
import { parsePtx, type PtxFunction } from '../../emulator/index';
import { launchFrom, questionsFor, type KernelLaunch } from './kernel-questions';

async function kernelsIn(path: string): Promise<PtxFunction[]> {
  try {
    const { functions } = parsePtx(await readFile(path, 'utf8'), path);
    return [...functions.values()].filter(({ isKernel, body }) => isKernel && body);
  } catch {
    // The adapter is about to read the same file, and says what is wrong with it.
    return [];
  }
}

async function pickKernel(kernels: PtxFunction[]): Promise<PtxFunction | undefined> {
  if (kernels.length === 1) return kernels[0];
  const items = kernels.map((kernel) => ({ label: demangle(kernel.name), description: `line ${kernel.line}`, kernel }));
  return (await vscode.window.showQuickPick(items, { title: 'Kernel to launch' }))?.kernel;
}

/**
 * A .ptx file has no main() to launch its kernels, so this asks how, offering the last answers again.
 * Resolves to `undefined` if the user backs out.
 */
export async function askForLaunch(path: string, memory: vscode.Memento): Promise<Partial<KernelLaunch> | undefined> {
  const kernels = await kernelsIn(path);
  if (kernels.length === 0) return {};
  const kernel = await pickKernel(kernels);
  if (!kernel) return undefined;

  const questions = questionsFor(kernel);
  const key = JSON.stringify([path, kernel.name, questions.length]);
  const earlier = memory.get<string[]>(key, []);
  const answers: string[] = [];
  for (const [index, { prompt, example, check }] of questions.entries()) {
    const answer = await vscode.window.showInputBox({
      title: `Launch ${demangle(kernel.name)} (${index + 1}/${questions.length})`,
      prompt,
      value: earlier[index] ?? example,
      validateInput: check,
      ignoreFocusOut: true,
    });
    if (answer === undefined) return undefined;
    answers.push(answer.trim());
  }
  await memory.update(key, answers);
  return launchFrom(kernel, answers);
}
