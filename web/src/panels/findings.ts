// Checks the rules after each edit, and shows what was found.

import type { Diagnostic } from "@codemirror/lint";

import type { Desk } from "../desk";
import { button, byId, type Child, fill, h, markStale, problem, quoted, waiting } from "../dom";
import { ask, Latest } from "../engine";
import type { Finding, Review, Step } from "../engine/types";
import { foldedCard, linked } from "./card";
import { accept, patches } from "./decide";

const SEVERITIES: Record<string, Diagnostic["severity"]> = { error: "error", warning: "warning", unknown: "info" };

export class Findings {
  /** `undefined` while the rules are being checked. */
  review: Review | undefined;
  onChange: () => void = () => {};
  #latest = new Latest();
  #game = new Latest();
  #cards: HTMLDetailsElement[] = [];
  /** The titles of the cards that have been opened or closed by hand, with how they were left. */
  #left = new Map<string, boolean>();
  #kind: string | undefined;

  constructor(
    private readonly desk: Desk,
    private readonly stepThrough: (title: string, steps: Step[]) => void,
  ) {
    desk.onOpen(() => {
      this.#left.clear();
      this.#kind = undefined;
      fill(byId("found"));
    });
    desk.onRules(() => this.#check());
    // The patches on offer have to keep the scenarios.
    desk.onScenarios(desk.tabs.lazily("findings", () => this.#check()));
    byId("why").onclick = (): void => this.#showGame();
  }

  /** The places in the list of the findings that involve this byte of the rules. */
  at(offset: number): number[] {
    const involves = ({ card }: Finding): boolean => card.places.some((it) => it.start <= offset && offset <= it.end);
    return (this.review?.findings ?? []).flatMap((finding, place) => (involves(finding) ? [place] : []));
  }

  /** Points out these in the list. */
  point(places: number[]): void {
    this.#cards.forEach((card, place) => card.classList.toggle("here", places.includes(place)));
  }

  show(place: number): void {
    const card = this.#cards[place];
    this.desk.tabs.show("findings");
    if (card.hidden) this.#filter(undefined);
    card.open = true;
    card.scrollIntoView({ block: "start" });
    card.querySelector("summary")?.focus({ preventScroll: true });
  }

  #check(): void {
    this.review = undefined;
    this.#game.cancel();
    fill(byId("game"));
    markStale(byId("found"), true);
    this.#headline("checking", "Checking…", "checking", "Checking whether the system can always obey…");
    this.desk.rules.mark([]);
    this.desk.rules.underline([]);
    this.onChange();
    const fail = (message: string): void => {
      this.#headline("unknown", "Not checked", "unknown", "Whether the system can always obey is not known.");
      fill(byId("found"), problem(message), button("Try again", () => this.#check()));
      markStale(byId("found"), false);
    };
    this.#latest.run(async (signal) => this.#draw(await ask("review", this.desk.rules.text, {}, signal), signal), fail);
  }

  #headline(tone: string, verdict: string, obeys: string, obeying: string): void {
    Object.assign(byId("verdict"), { textContent: verdict }).dataset.tone = tone;
    Object.assign(byId("obeying"), { textContent: obeying }).dataset.tone = obeys;
    byId("why").hidden = !this.review?.obeys;
    byId("findings").ariaBusy = `${tone === "checking"}`;
  }

  #draw(review: Review, signal: AbortSignal): void {
    const { findings } = (this.review = review);
    const [isJustOpened, first] = [byId("found").children.length === 0, findings.at(0)?.card.marks.at(0)];
    if (isJustOpened && first && !this.desk.rules.view.hasFocus) this.desk.rules.scrollTo(first);
    this.#headline(review.is_clean ? "yes" : "no", review.verdict, review.obeys ?? "unknown", review.obeying);
    byId("findings-count").textContent = `${findings.length + review.left_out || ""}`;
    this.#cards = findings.map((finding, place) => this.#card(finding, place, signal));
    const kinds = Map.groupBy(findings, (it) => it.card.kind);
    const chips = [...kinds].map(([kind, own]) =>
      button([h("b", {}, `${own.length}`), ` ${kind}`], () => this.#filter(this.#kind === kind ? undefined : kind), {
        class: `chip ${own[0].card.key}`,
        "data-kind": kind,
      }),
    );
    fill(
      byId("found"),
      kinds.size > 1 && h("div", { class: "chips", role: "group", "aria-label": "Show only one kind" }, chips),
      review.has_errors && h("p", { class: "hint" }, "The rules are checked again as soon as these are mended."),
      findings.length === 0 && this.#allClear(review),
      this.#cards,
      review.left_out > 0 && h("p", { class: "hint" }, `${review.left_out} more are not shown. The report has them all.`),
      this.#accepted(review),
    );
    this.#filter(this.#kind && kinds.size > 1 && kinds.has(this.#kind) ? this.#kind : undefined);
    markStale(byId("found"), false);
    this.desk.rules.underline(findings.flatMap((finding, place) => this.#diagnostic(finding, place)));
    this.#markOpen();
    this.onChange();
  }

  #allClear({ obeys }: Review): HTMLElement {
    const [heading, text] = obeys
      ? ["Nothing to review", "No open finding is left. wfcheck checks the rules against one another, and against your concerns and purposes. It does not judge whether they are lawful or right."]
      : ["No rules yet", "Use “Add a rule” to build one from its parts, or type between rule_start and rule_end."];
    return h("div", { class: "empty" }, h("h3", {}, heading), h("p", {}, text));
  }

  #accepted({ accepted }: Review): Child {
    const entry = (it: Review["accepted"][number]): HTMLElement =>
      h("li", {}, button(`${it.item}: ${it.kind}`, () => this.desk.reveal(it.span), { class: "link" }), ` ${it.reason}`);
    return accepted.length > 0 && h("section", { class: "accepted" }, h("h3", {}, "Accepted"), h("ul", {}, accepted.map(entry)));
  }

  #filter(kind: string | undefined): void {
    this.#kind = kind;
    this.review?.findings.forEach(({ card }, place) => (this.#cards[place].hidden = !!kind && card.kind !== kind));
    for (const chip of byId("found").querySelectorAll<HTMLElement>(".chip")) chip.ariaPressed = `${chip.dataset.kind === kind}`;
  }

  #markOpen(): void {
    const open = this.review?.findings.filter((_, place) => this.#cards[place].open) ?? [];
    this.desk.rules.mark(open.flatMap((it) => it.card.marks));
  }

  #cure({ edits }: NonNullable<Finding["cures"]>[number]): void {
    const { rules } = this.desk;
    rules.change(rules.snapshot.changes(edits));
    rules.view.focus();
  }

  #diagnostic({ card, cures = [] }: Finding, place: number): Diagnostic[] {
    const actions = cures.map((cure) => ({ name: cure.title, apply: () => this.#cure(cure) }));
    actions.push({ name: "Show the finding", apply: () => this.show(place) });
    const severity = SEVERITIES[card.key] ?? "error";
    return card.marks.slice(0, 1).map((it) => ({ ...this.desk.rules.snapshot.range(it), severity, message: card.title, actions }));
  }

  #card(finding: Finding, place: number, signal: AbortSignal): HTMLDetailsElement {
    const { card } = finding;
    const which = { place, title: card.title };
    const isOpen = this.#left.get(card.title) ?? (place === 0 && card.key !== "warning");
    const details = foldedCard(card, isOpen, () => {
      const decision = finding.can_be_mended && patches(this.desk, which, signal);
      const goToDecision = (): void => {
        if (!decision) return;
        decision.scrollIntoView({ block: "start" });
        decision.focus({ preventScroll: true });
      };
      return this.#body(finding, decision, [
        finding.cures?.map((cure) => button(quoted(cure.title), () => this.#cure(cure), { class: cure.is_preferred ? "primary" : "" })),
        decision && button("Decide", goToDecision, { class: "primary" }),
        finding.can_be_accepted && button("Accept…", () => accept(this.desk, which, signal)),
      ]);
    });
    details.querySelector("summary")?.addEventListener("click", () => {
      this.#left.set(card.title, !details.open);
      if (!details.open && card.marks.length > 0) this.desk.rules.scrollTo(card.marks[0]);
    });
    details.addEventListener("toggle", () => this.#markOpen());
    return details;
  }

  #body({ card, steps }: Finding, decision: Child, actions: Child): Child {
    const { desk } = this;
    const piece = (html: string): HTMLElement => linked(html, desk.rules, () => desk.tabs.showText());
    return [
      h(
        "div",
        { class: "actions" },
        actions,
        steps && button("Step through it", () => this.stepThrough(card.title, steps)),
        card.marks.length > 0 && button("Show in the text", () => desk.reveal(card.marks[0])),
      ),
      piece(card.evidence),
      decision,
      piece(card.notes),
    ];
  }

  #showGame(): void {
    const game = byId("game");
    const close = (): void => {
      this.#game.cancel();
      fill(game);
      byId("why").focus();
    };
    const draw = (...children: Child[]): void => {
      const heading = h("div", { class: "bar" }, h("h3", {}, "Can the system always obey?"), button("Close", close, { "data-key": "close" }));
      fill(game, heading, children);
    };
    this.desk.tabs.show("findings");
    draw(waiting("Playing the system against people and sensors…"));
    game.scrollIntoView();
    game.querySelector("button")?.focus();
    this.#game.run(
      async (signal) => {
        const { obeying, findings } = await ask("game", this.desk.rules.text, {}, signal);
        const cards = findings.map((it, place) => foldedCard(it.card, place === 0, () => this.#body(it, null, null)));
        draw(h("p", {}, obeying), cards);
      },
      (message) => draw(problem(message)),
    );
  }
}
