/** The server's own messages, and those between the extension and its panel. */
import type { Range, TextEdit } from "vscode-languageclient";
import type { Control } from "./settings";

export interface Status {
  indexing: boolean;
  unfold: number;
  depth: number;
  languages: { language: string; title: string; files: number; nodes: number; covered: number; percent: number }[];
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

export interface Place {
  uri: string;
  range: Range;
  text: string;
}

export interface Places {
  title: string;
  visits: number;
  excluded?: string;
  places: Place[];
}

export interface Example {
  path: number[];
  preview: string;
  focus?: number | null;
  keywords: string[];
  program: string;
  edit?: TextEdit;
}

export interface Augmented {
  out: string;
  programs: number;
  report: string;
  stopped?: string;
  languages: { language: string; before: number; after: number }[];
}

export interface Requests {
  "branchline/status": (params: object) => Status;
  "branchline/view": (params: Subject & { width: number }) => View;
  "branchline/locations": (params: Subject & { limit: number }) => Places;
  "branchline/example": (params: Subject & { seed: number; uri?: string; line?: number }) => Example;
  "branchline/language": (params: { uri: string }) => string | null;
  "branchline/report": (params: object) => string;
  "branchline/rareLines": (params: { uri: string }) => { line: number; message: string }[];
  "branchline/augment": (params: { out: string; language: string; count?: number; until?: number }) => Augmented;
}

export interface Notifications {
  "branchline/coverageChanged": Status;
  "branchline/missingExtra": { extra: string; message: string };
  "branchline/synthesisStatus": { uri: string; state: "running" | "found" | "none" | "cancelled"; message: string };
}

/** A `Subject` as the panel knows it: the extension says which document is the current one. */
export type Choice = Partial<Omit<Subject, "only">> & { currentFile: boolean };

export interface Page {
  status: Status;
  language?: string;
  /** The current document's name, if it is in `language`. */
  file?: string;
  view?: View;
}

/** What the panel can ask of the extension. */
export interface Host {
  page(params: Choice & { width: number }): Promise<Page>;
  places(params: Choice & { limit: number }): Promise<Places & { files: string[] }>;
  example(params: Choice & { seed: number }): Promise<Example & { into?: string }>;
  insert(params: Choice & { seed: number }): Promise<void>;
  open(params: { language: string; text: string }): Promise<void>;
  jump(params: Place): Promise<void>;
  control(params: { name: Control; value: number }): Promise<void>;
  save(params: object): Promise<void>;
}

export interface Question {
  id: number;
  method: keyof Host;
  params: never;
}

export type ToPanel = { changed: true } | { id: number; result?: unknown; error?: string };
