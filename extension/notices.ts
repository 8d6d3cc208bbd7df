import * as vscode from 'vscode';

/** In a notification or a list, `[a](b)` would be a link and `$(a)` an icon. Messages quote the user's code and paths. */
export const plain = (text: string): string => text.replace(/([\]$])\(/g, '$1\u200b(');

export function inform(message: string): void {
  void vscode.window.showInformationMessage(plain(message));
}

export function complain(message: string): void {
  void vscode.window.showErrorMessage(plain(message));
}
