/** The server's own messages, and those between the extension and its panel. */
import type { ExecuteCommandParams, InlineCompletionParams, Range, TextEdit } from "vscode-languageclient";
import type { Control } from "./settings";
import type { Program } from "./viewer";

export interface LanguageStatus {
  language: string;
  title: string;
  /** With the dialect, as in `Python 3.11`. */
  fullTitle: string;
  files: number;
  nodes: number;
  covered: number;
  percent: number;
  /** Why it is not counted as the settings ask. */
  notice?: string | null;
}

export interface Status {
  indexing: boolean;
  unfold: number;
  depth: number;
  /** What `branchline.toml` and the defaults give, before any setting of the editor. */
  fromFile: { unfold: number; depth: number };
  /** The code or profile to compare with, and why it cannot be used, if so. */
  against?: string | null;
  againstError?: string | null;
  languages: LanguageStatus[];
}

/** What the panel is looking at. */
export interface Subject {
  language: string;
  /** The URI of the one document to count, in place of the workspace. */
  only?: string;
  rule?: string;
  context?: string[];
  node?: number;
  path?: number[];
}

export interface View {
  rule?: string;
  context: string[];
  html: string;
}

export interface Location {
  uri: string;
  range: Range;
  text: string;
}

export interface Locations {
  title: string;
  total: number;
  excluded?: string;
  locations: Location[];
}

export interface Example {
  title: string;
  path: number[];
  preview: string;
  focus?: number | null;
  keywords: string[];
  program: string;
  edit?: TextEdit | null;
}

export interface Augmented {
  outcome: "done" | "cancelled" | "occupied";
  out: string;
  /** How many the folder holds now, and how many of those this run wrote. */
  programs: number;
  added: number;
  /** The report's HTML. */
  report?: string | null;
  stopped?: string | null;
}

export interface Requests {
  "branchline/status": (params: object) => Status;
  "branchline/view": (params: Subject & { width: number }) => View;
  "branchline/locations": (params: Subject & { limit: number; first: boolean }) => Locations;
  "branchline/errors": (params: Subject) => Locations;
  "branchline/example": (params: Subject & { seed: number; uri?: string; line?: number }) => Example;
  "branchline/language": (params: { uri: string; text?: string }) => string | null;
  "branchline/report": (params: { only?: string }) => string;
  "branchline/rareLines": (params: { uri: string }) => { line: number; message: string }[];
  "branchline/toggleComment": (params: { uri: string; ranges: Range[] }) => TextEdit[];
  "branchline/extras": (params: object) => string[];
  "branchline/augment": (params: { out: string; language: string; count?: number; until?: number }) => Augmented;
  "textDocument/inlineCompletion": (params: InlineCompletionParams) => unknown[];
  "workspace/executeCommand": (params: ExecuteCommandParams) => unknown;
}

export interface Notifications {
  "branchline/coverageChanged": Status;
  "branchline/missingExtra": { extra: string; message: string };
  "branchline/synthesisStatus": {
    uri: string;
    state: "running" | "found" | "guess" | "none" | "cancelled";
    name: string;
    message: string;
  };
}

/** A `Subject` as the panel knows it: the extension says which document is the current one. */
export type Choice = Partial<Omit<Subject, "only">> & { currentFile: boolean };

export interface Page {
  status: Status;
  /** The settings that the panel's controls override in this workspace. */
  overridden: Control[];
  language?: string;
  /** The current document's name. */
  file?: string;
  view?: View;
}

/** Where an example would go. */
export interface Cursor {
  uri: string;
  name: string;
  version: number;
  line: number;
}

/** What the panel can ask of the extension. */
export interface Host {
  page(params: Choice & { width: number }): Promise<Page>;
  locations(params: Choice & { limit: number; first: boolean }): Promise<Locations & { files: string[] }>;
  errors(params: Choice): Promise<Locations & { files: string[] }>;
  cursor(params: Choice): Promise<Cursor | undefined>;
  example(params: Choice & { seed: number; cursor?: Cursor }): Promise<Example>;
  insert(params: { cursor: Cursor; edit: TextEdit }): Promise<void>;
  open(params: Program): Promise<void>;
  jump(params: Location): Promise<void>;
  control(params: { name: "unfold" | "depth"; value: number }): Promise<void>;
  compare(params: object): Promise<void>;
  reset(params: { names: Control[] }): Promise<void>;
  save(params: Choice): Promise<void>;
  restart(params: object): Promise<void>;
  showLogs(params: object): Promise<void>;
}

export interface Question {
  id: number;
  method: keyof Host;
  params: never;
}

/** What the extension tells the page unasked: the counts have changed, the cursor has moved, or show this language. */
export type News = { news: "changed" | "moved" } | { news: "language"; language: string };

export type ToPanel = News | { id: number; result?: unknown; error?: string };
