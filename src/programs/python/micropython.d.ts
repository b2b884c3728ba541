// scripts/build-python.js writes this module.

/** The metered interpreter, as WebAssembly. */
export const BASE64: string;
/** The Python files that it starts with, by path. */
export const SOURCES: Readonly<Record<string, string>>;
