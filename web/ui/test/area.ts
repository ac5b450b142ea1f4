// A browser's storage, and the fixtures that fill it.
import { readFileSync } from "node:fs";

export const fixture = (name: string): object =>
  JSON.parse(readFileSync(`test/fixtures/${name}.json`, "utf8"));

export class Area implements Storage {
  readonly items: Map<string, string>;
  full = false;

  constructor(records: object = {}) {
    this.items = new Map(Object.entries(records).map(([key, record]) => [key, JSON.stringify(record)]));
  }

  get length() {
    return this.items.size;
  }
  clear = () => this.items.clear();
  getItem = (key: string) => this.items.get(key) ?? null;
  key = (index: number) => [...this.items.keys()][index] ?? null;
  removeItem = (key: string) => void this.items.delete(key);
  setItem(key: string, text: string) {
    if (this.full) throw new DOMException("", "QuotaExceededError");
    this.items.set(key, text);
  }
}
