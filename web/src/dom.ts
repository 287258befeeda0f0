// Builds elements. A string is always text here, and only `markup` takes anything else.

export type Child = Node | string | false | null | undefined | Child[];

type Attributes = Record<string, string | number | boolean | undefined | (() => void)>;

function nodes(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => (Array.isArray(child) ? nodes(child) : child ? [child] : []));
}

/** An attribute such as `onclick` takes a function. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  element.append(...nodes(children));
  return element;
}

/** The engine puts backticks round what it quotes from the rules. */
export function quoted(text: string): Child {
  return text.split(/`([^`]+)`/).map((part, place) => (place % 2 === 1 ? h("code", {}, part) : part));
}

export function button(label: Child, onclick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

export function select(options: [string, string][], attributes: Attributes = {}): HTMLSelectElement {
  return h("select", attributes, options.map(([value, label]) => h("option", { value }, label)));
}

export function labelled(label: string, control: HTMLElement): HTMLLabelElement {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/** Replaces the children. If the focus was on one with a `data-key`, it stays on that key. */
export function fill(parent: HTMLElement, ...children: Child[]): void {
  const focused = document.activeElement;
  const key = focused instanceof HTMLElement && parent.contains(focused) && focused.dataset.key;
  parent.replaceChildren(...nodes(children));
  if (key) parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** For the pieces of the report, which the engine has escaped. */
export function markup(html: string): HTMLDivElement {
  const element = h("div");
  element.innerHTML = html;
  // A wide chart scrolls, and that takes the keyboard too.
  for (const chart of element.querySelectorAll<HTMLElement>(".chart")) chart.tabIndex = 0;
  return element;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Shows that what an element holds is of an earlier text, and keeps it from being acted on. */
export function markStale(element: HTMLElement, isStale: boolean): void {
  element.classList.toggle("stale", isStale);
  element.inert = isStale;
}

export function problem(message: string): HTMLElement {
  return h("p", { class: "problem", role: "alert" }, quoted(message));
}

export function waiting(message: string): HTMLElement {
  return h("p", { class: "waiting", role: "status" }, message);
}

/** Opens a dialog. Enter, or a button that submits, calls `submit`. It is removed once it closes. */
export function dialog(title: string, body: Child, actions: Child, submit?: () => void): HTMLDialogElement {
  const close = button(submit ? "Cancel" : "Close", () => element.close());
  const form = h("form", {}, h("h2", {}, title), body, h("div", { class: "actions" }, actions, close));
  const element: HTMLDialogElement = h("dialog", { "aria-label": title, onclose: () => element.remove() }, form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit?.();
  });
  document.body.append(element);
  element.showModal();
  return element;
}

export function submitButton(label: string): HTMLButtonElement {
  return h("button", { type: "submit", class: "primary" }, label);
}
