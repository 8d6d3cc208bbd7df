import * as vscode from 'vscode';

type Item<Value> = vscode.QuickPickItem & { readonly value: Value };

interface Picker<Value> {
  readonly title: string;
  readonly placeholder: string;
  readonly items: readonly Item<Value>[];
  /** The entry for what the user has typed, if that means anything. */
  typed(text: string): Item<Value> | undefined;
}

/** A list that also takes an answer of the user's own. Resolves to `undefined` if they back out. */
export function pickOrType<Value>({ title, placeholder, items, typed }: Picker<Value>): Promise<Value | undefined> {
  const picker = Object.assign(vscode.window.createQuickPick<Item<Value>>(), { title, placeholder, items });
  picker.onDidChangeValue((value) => {
    const text = value.trim();
    const own = text && !items.some(({ label }) => label === text) ? typed(text) : undefined;
    picker.items = own ? [{ ...own, alwaysShow: true }, ...items] : items;
  });
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      if (picker.selectedItems.length === 0) return;
      resolve(picker.selectedItems[0].value);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}
