// Keeps the work in this browser. `docs/workbench.md` describes the format.

const VERSION = 1;
const PREFIX = "wfcheck.work.";
const CURRENT = "wfcheck.current";

export interface Contents {
  name: string;
  rules: string;
  scenarios: string;
}

export interface Work extends Contents {
  id: string;
  /** The rules as they were opened. */
  opened: string;
  /** What the file's lines ended in. The texts here have only line feeds. */
  lineEnd: string;
  /** Milliseconds since 1970. */
  changed: number;
  /** New with each change, so that a tab can tell whether another has written since. */
  revision: string;
}

/** `copied` means that another tab has changed it meanwhile, and that both versions are kept. */
export type Saved = "saved" | "copied" | "full" | "off";

/** What could not be written stays here for as long as the page is open. */
const unsaved = new Map<string, Work>();

function token(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** Even to read from storage fails where that is turned off. */
function attempt<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

function parse(id: string, text: string | null | undefined): Work | undefined {
  const record = attempt(() => JSON.parse(text ?? "") as Record<string, unknown>);
  const texts = ["name", "rules", "scenarios", "opened", "lineEnd", "revision"];
  const isSound = record?.version === VERSION && typeof record.changed === "number";
  return isSound && texts.every((it) => typeof record[it] === "string") ? ({ ...record, id } as Work) : undefined;
}

function entries(): [string, string][] {
  const all = attempt(() => Object.entries<string>({ ...localStorage })) ?? [];
  return all.filter(([key]) => key.startsWith(PREFIX)).map(([key, text]) => [key.slice(PREFIX.length), text]);
}

export function create(contents: Contents, lineEnd: string): Work {
  return { ...contents, id: token(), opened: contents.rules, lineEnd, changed: Date.now(), revision: "" };
}

/** The latest first. */
export function list(): Work[] {
  const stored = entries().flatMap(([id, text]) => (unsaved.has(id) ? [] : (parse(id, text) ?? [])));
  return [...unsaved.values(), ...stored].sort((one, other) => other.changed - one.changed);
}

/** The texts of the entries that are damaged or of a later version. They are never written over. */
export function unreadable(): string[] {
  return entries().flatMap(([id, text]) => (parse(id, text) ? [] : [text]));
}

export function save(work: Work): Saved {
  const text = attempt(() => localStorage.getItem(PREFIX + work.id));
  const stored = parse(work.id, text);
  const isTaken = typeof text === "string" && stored?.revision !== work.revision;
  const isUnchanged = !isTaken && (["name", "rules", "scenarios"] as const).every((it) => stored?.[it] === work[it]);
  unsaved.delete(work.id);
  if (isTaken) Object.assign(work, { id: token(), name: `Copy of ${work.name}` });
  work.changed = Date.now();
  const { id, ...record } = { ...work, revision: isUnchanged ? work.revision : token() };
  try {
    localStorage.setItem(PREFIX + id, JSON.stringify({ ...record, version: VERSION }));
  } catch (error) {
    unsaved.set(id, work);
    return error instanceof DOMException && error.name === "QuotaExceededError" ? "full" : "off";
  }
  work.revision = record.revision;
  attempt(() => sessionStorage.setItem(CURRENT, id));
  return isTaken ? "copied" : "saved";
}

export function remove(work: Work): void {
  unsaved.delete(work.id);
  attempt(() => localStorage.removeItem(PREFIX + work.id));
}

export function hasUnsaved(): boolean {
  return unsaved.size > 0;
}

/** What this tab had open before a reload, or else the latest. */
export function current(): Work | undefined {
  const [all, id] = [list(), attempt(() => sessionStorage.getItem(CURRENT))];
  return all.find((it) => it.id === id) ?? all[0];
}

/** Tells of each write by another tab, unless this one has its own changes to that work. */
export function watch(tell: (work: Work) => void): void {
  addEventListener("storage", ({ key, newValue }) => {
    const work = key?.startsWith(PREFIX) && parse(key.slice(PREFIX.length), newValue);
    if (work && !unsaved.has(work.id)) tell(work);
  });
}
