// What the engine takes and gives. `src/api/workbench` and `src/api/editor` define it.

/** In bytes of UTF-8. */
export interface Span {
  start: number;
  end: number;
}

export interface Edit {
  span: Span;
  text: string;
}

/** Only `evidence` and `notes` are markup, which the engine has escaped. */
export interface Card {
  key: string;
  kind: string;
  kinds: string;
  title: string;
  story: string;
  evidence: string;
  notes: string;
  marks: Span[];
  places: Span[];
}

export type Value = boolean | number | string;

export interface Step {
  time: number;
  events?: string[];
  measures?: Record<string, Value>;
}

export interface Finding {
  card: Card;
  steps: Step[] | null;
  cures?: { title: string; edits: Edit[]; is_preferred: boolean }[];
  can_be_mended?: boolean;
  can_be_accepted?: boolean;
}

export interface Review {
  verdict: string;
  is_clean: boolean;
  has_errors: boolean;
  obeys: "yes" | "no" | "unknown" | null;
  obeying: string;
  left_out: number;
  findings: Finding[];
  accepted: { span: Span; item: string; kind: string; reason: string }[];
}

export interface Which {
  place: number;
  title: string;
}

export interface Patch {
  /** For a choice between two rules: the name of the one that wins, and what it says. */
  winner: string | null;
  meaning: string | null;
  summary: string;
  /** Markup. */
  changes: string;
  text: string;
}

export interface Measure {
  name: string;
  kind: "boolean" | "numeric" | "decimal" | "scale";
  levels: string[];
}

export interface Vocabulary {
  free_name: string;
  events: string[];
  measures: Measure[];
}

export interface Test {
  measure: string;
  comparison: string;
  value: string;
}

export interface Parts {
  name: string;
  why: string;
  is_guard: boolean;
  trigger: string;
  conditions: Test[];
  is_forbidden: boolean;
  event: string;
  unit: string;
  amount: string;
  until: string;
  exceptions: Test[];
}

export interface Entry {
  text: string;
  why: string;
  span: Span;
}

export interface Trial {
  now: number;
  clock: string;
  events: { name: string; is_system: boolean; refusal: string | null }[];
  measures: (Measure & { value: Value })[];
  due: Entry[];
  forbidden: Entry[];
  broken: Entry[];
  is_safe: boolean;
  standing: string;
  next: { time: number; clock: string } | null;
  notes: string[];
  /** Markup. */
  story: string;
}

export interface Tested {
  errors: Card[];
  scenarios: { name: string; span: Span; outcome: "passes" | "fails" | "undecided"; cards: Card[] }[];
}

export interface Options {
  per?: string;
  time_unit?: string;
  ignore?: string[];
  complete?: boolean;
  renamed?: string[][];
}

type None = Record<string, never>;

/** For each feature of the job `workbench`, its fields and its result. */
export interface WorkbenchFeatures {
  decode: [{ base64: string }, string];
  looks: [Span, { colours: { span: Span; kind: string }[]; folds: { span: Span }[] }];
  meaning: [{ offset: number }, { span: Span; text: string } | null];
  review: [None, Review];
  game: [None, { obeying: string; findings: Finding[] }];
  repairs: [{ finding: Which; scenarios: string }, { patches: Patch[]; notes: string[] }];
  accept: [{ finding: Which; reason: string }, string];
  vocabulary: [None, Vocabulary];
  compose: [
    { parts: Parts },
    { text: string; rule: string; span: Span; english: string; definitions: string[] },
  ];
  trial: [{ steps: Step[] }, Trial];
  keep: [
    { steps: Step[]; name: string; left_out: string[] },
    { expectations: string[]; text: string | null; note: string | null },
  ];
  scenarios: [{ scenarios: string }, Tested];
  log: [
    { name: string; base64: string },
    { outcome: string; extent: string; counts: string; cards: Card[]; remarks: string[] },
  ];
  export: [{ name: string; scenarios: string; format: "html" | "json" }, string];
  compare: [{ old_name: string; old: string; name: string }, string];
}

/** The same for the job `editor`. */
export interface EditorFeatures {
  completion: [
    { offset: number },
    { label: string; kind: string; detail: string | null; snippet: string | null }[],
  ];
  hover: [{ offset: number }, { span: Span; text: string } | null];
  name: [{ offset: number }, Span | null];
  definition: [{ offset: number }, Span | null];
  references: [{ offset: number }, Span[]];
  rename: [{ offset: number; name: string }, Edit[]];
  formatting: [None, Edit[] | null];
}
