// What the buttons above the rules do, and their keys.

import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";

import type { Desk } from "../desk";
import { byId, dialog, fill, h, labelled, problem, submitButton } from "../dom";
import { askEditor, messageOf } from "../engine";

async function format({ rules, say }: Desk): Promise<void> {
  const { snapshot } = rules;
  const edits = await askEditor("formatting", snapshot.text, {});
  if (snapshot !== rules.snapshot) return;
  if (!edits) return say("The rules can be tidied once their errors are mended.");
  if (edits.length === 0) return say("The rules are tidy already.");
  rules.rewrite(edits[0].text);
  say("Tidied the layout. The meaning is the same.", rules);
}

async function rename({ rules, say }: Desk): Promise<void> {
  const { snapshot, cursor: offset } = rules;
  const span = await askEditor("name", snapshot.text, { offset });
  if (!span) return say("Put the cursor on the name that you want to change.");
  const { from, to } = snapshot.range(span);
  const old = snapshot.text.slice(from, to);
  const [input, outcome] = [h("input", { value: old, spellcheck: "false" }), h("div")];
  const submit = async (): Promise<void> => {
    const edits = await askEditor("rename", snapshot.text, { offset, name: input.value.trim() });
    if (snapshot !== rules.snapshot) throw new Error("The rules have changed meanwhile.");
    rules.change(snapshot.changes(edits));
    box.close();
    rules.view.focus();
  };
  const box = dialog(`Rename ${old} everywhere`, [labelled("New name", input), outcome], submitButton("Rename"), () => {
    submit().catch((error: unknown) => fill(outcome, problem(messageOf(error))));
  });
  input.select();
}

async function goToDefinition({ rules }: Desk): Promise<void> {
  const { snapshot, cursor: offset } = rules;
  const span = await askEditor("definition", snapshot.text, { offset });
  if (span && snapshot === rules.snapshot) rules.goTo(snapshot.range(span).from);
}

async function markMentions({ rules }: Desk): Promise<void> {
  const { snapshot, cursor: offset } = rules;
  const spans = await askEditor("references", snapshot.text, { offset });
  if (snapshot === rules.snapshot) rules.mark(spans);
}

export function addCommands(desk: Desk): void {
  const { view } = desk.rules;
  const run = (command: (desk: Desk) => Promise<void>): void => {
    command(desk).catch((error: unknown) => desk.say(messageOf(error)));
  };
  byId("format").onclick = (): void => run(format);
  byId("rename").onclick = (): void => run(rename);
  byId("undo").onclick = (): boolean => undo(view);
  byId("redo").onclick = (): boolean => redo(view);
  view.dom.addEventListener("keydown", (event) => {
    const isFormat = event.shiftKey && event.altKey && event.code === "KeyF";
    const onKey = { F2: rename, F12: event.shiftKey ? markMentions : goToDefinition }[event.key];
    const command = isFormat ? format : onKey;
    if (!command) return;
    event.preventDefault();
    run(command);
  });
  desk.onRules(() => {
    byId("undo").ariaDisabled = `${undoDepth(view.state) === 0}`;
    byId("redo").ariaDisabled = `${redoDepth(view.state) === 0}`;
  });
}
