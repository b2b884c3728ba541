import { C_STACK_TOP, currentLine, FRAME_WORDS, FRAMES_END, FRAMES_START } from './layout.js';

// Node's types lack WebAssembly, and the DOM's would offer the whole daemon a `window`.
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>;
  Module: { imports(module: object): { module: string; name: string }[] };
  Instance: new (module: object, imports: object) => { exports: Exports };
};

type WasmFunction = (...args: number[]) => number;

interface Exports {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number };
  readonly fuel: { value: number };
  readonly stackPointer: { value: number };
  readonly __indirect_function_table: { get(index: number): WasmFunction };
  emscripten_stack_init(): void;
  __wasm_call_ctors(): void;
  mp_js_init(frameWords: number, heapBytes: number): void;
  proxy_c_init(): void;
  mp_js_do_exec(source: number, length: number, result: number): void;
  malloc(bytes: number): number;
  setThrew(threw: number, value: number): void;
  startCollection(): void;
  endCollection(): void;
  asyncify_start_unwind(buffer: number): void;
  asyncify_stop_unwind(): void;
  asyncify_start_rewind(buffer: number): void;
  asyncify_stop_rewind(): void;
}

/** All that code in the sandbox can reach. Whatever it passes here is untrusted. */
export interface Host {
  /** Python has called `js.call(text)`. */
  call(name: string, sandbox: Sandbox): number;
  /** To standard output or standard error. */
  write(text: string): void;
  milliseconds(): number;
}

export const NO_HOST: Host = { call: () => 0, write: () => undefined, milliseconds: () => 0 };

const PAGE_BYTES = 65536;
/** A collection cannot be suspended, and in this much it takes up to some 25 ms, which the program pays off. */
const MOST_MEMORY = 48 * PAGE_BYTES;
const FIRST_HEAP_BYTES = 192 * 1024;
/** Holds the unwound calls, and in a collection both stacks too. */
const SUSPENSION_BYTES = 128 * 1024;
const LONGEST_WRITE = 4096;
const LONGEST_NAME = 32;

/** What work in the host costs, in turns of the interpreter's loops. */
const FUEL = { exception: 300, call: 30, write: 60 };
/** The collector's loops are tighter than the others. */
const COLLECTOR_TURNS_PER_FUEL = 3;
/** For what cannot be suspended, such as a collection. */
const MOST_FUEL_AT_ONCE = 8_000_000;

/** How MicroPython tags a value that crosses to or from its host. */
const KIND = { exception: -1, integer: 3, string: 5, object: 7 };
const ERRNO = { noSuchFile: 44, badDescriptor: 8 };
/** Thrown through the interpreter's frames for each `longjmp`. It is made once, since a stack trace is slow. */
const LONG_JUMP = new Error('longjmp');

export function compileInterpreter(base64: string): Promise<object> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return WebAssembly.compile(bytes);
}

/**
 * One MicroPython in a memory of its own. It burns fuel as it works, and is suspended when that runs out. If a
 * method throws, the interpreter has crashed, and must not be run again.
 */
export class Sandbox {
  host = NO_HOST;
  /** Collections burn this first, so that they seldom hold a program up. */
  collectionFuel = 0;
  /** False for a brief run whose debt nobody would pay. Its heap may grow further instead. */
  collects = true;
  readonly #wasm: Exports;
  readonly #functions: WasmFunction[] = [];
  readonly #decoder = new TextDecoder();
  #view: DataView;
  #suspension = 0;
  /** The fuel that it took. */
  #lastCollection = 0;
  #state: 'idle' | 'running' | 'atomic' | 'suspended' | 'resuming' = 'idle';
  #suspendedFor: 'host' | 'fuel' | 'collection' = 'fuel';
  #execution = { source: 0, length: 0, result: 0 };

  /** It starts as a copy of `original`, or else with nothing imported. */
  constructor(
    readonly module: object,
    original?: Sandbox,
  ) {
    const wasm = (this.#wasm = new WebAssembly.Instance(module, this.#imports()).exports);
    this.#view = new DataView(wasm.memory.buffer);
    this.#atomically(() => {
      wasm.emscripten_stack_init();
      if (original) return this.become(original);
      wasm.__wasm_call_ctors();
      wasm.mp_js_init(FRAME_WORDS, FIRST_HEAP_BYTES);
      wasm.proxy_c_init();
      this.#suspension = wasm.malloc(SUSPENSION_BYTES);
    });
  }

  /** Below 0 it is a debt, which a bulk copy or a collection has left. */
  get fuel(): number {
    return this.#wasm.fuel.value;
  }

  set fuel(fuel: number) {
    this.#wasm.fuel.value = fuel;
  }

  get memory(): DataView {
    return this.#view;
  }

  /** Takes on all objects of another, but not the code that it runs. */
  become(original: Sandbox): void {
    this.#growTo(original.#view.byteLength);
    const bytes = new Uint8Array(this.#view.buffer);
    bytes.set(new Uint8Array(original.#view.buffer));
    // A memory never shrinks, so the rest may hold what another robot's program had there.
    bytes.fill(0, original.#view.byteLength);
    this.#wasm.stackPointer.value = original.#wasm.stackPointer.value;
    this.#suspension = original.#suspension;
    this.#state = 'idle';
  }

  /** Says what `run` is to run. */
  begin(source: string): void {
    const bytes = new TextEncoder().encode(source);
    this.#atomically(() => {
      const result = this.#wasm.malloc(16 + bytes.length);
      if (result === 0) throw new RangeError('There is no memory for the source.');
      this.#execution = { result, source: result + 16, length: bytes.length };
    });
    new Uint8Array(this.#view.buffer).set(bytes, this.#execution.source);
  }

  /** Goes on until the code has ended, the fuel is gone, or the host has called `suspend`. */
  run(): 'ended' | 'fuel' | 'host' {
    const { source, length, result } = this.#execution;
    while (this.fuel > 0) {
      const resumes = this.#state === 'suspended';
      this.#state = resumes ? 'resuming' : 'running';
      if (resumes) this.#wasm.asyncify_start_rewind(this.#suspension);
      this.#wasm.mp_js_do_exec(source, length, result);
      if (!this.#hasUnwound()) {
        if (this.#word(result) === KIND.exception) throw new Error(this.#stringAt(result, LONGEST_WRITE));
        return 'ended';
      }
      if (this.#suspendedFor !== 'collection') return this.#suspendedFor;
      this.#collect();
    }
    return 'fuel';
  }

  /** For the host, in a call. Python gets 0 from that call once it runs again. */
  suspend(): void {
    this.#unwind('host');
  }

  lineOf(globals: number): number | undefined {
    return currentLine(this.#view, globals);
  }

  #unwind(reason: 'host' | 'fuel' | 'collection'): void {
    if (this.#state !== 'running') throw new RangeError('The interpreter is stuck.');
    this.#state = 'suspended';
    this.#suspendedFor = reason;
    this.#setWord(this.#suspension, this.#suspension + 8);
    this.#setWord(this.#suspension + 4, this.#suspension + SUSPENSION_BYTES);
    this.#wasm.asyncify_start_unwind(this.#suspension);
  }

  #hasUnwound(): boolean {
    if (this.#state === 'suspended') this.#wasm.asyncify_stop_unwind();
    else this.#state = 'idle';
    return this.#state === 'suspended';
  }

  /** Resuming makes the call again that suspended. */
  #hasResumed(): boolean {
    if (this.#state !== 'resuming') return false;
    this.#state = 'running';
    this.#wasm.asyncify_stop_rewind();
    return true;
  }

  /** Gives the fuel that it took, which is not deducted. */
  #atomically(work: () => void): number {
    const [state, fuel] = [this.#state, this.fuel];
    [this.#state, this.fuel] = ['atomic', MOST_FUEL_AT_ONCE];
    work();
    const used = MOST_FUEL_AT_ONCE - this.fuel;
    [this.#state, this.fuel] = [state, fuel];
    return used;
  }

  /** The collector scans only Python's frames. So it is shown, as those, a copy of all three stacks. */
  #collect(): void {
    const bytes = new Uint8Array(this.#view.buffer);
    const frames = [this.#word(FRAMES_START), this.#word(FRAMES_END)] as const;
    let end = this.#word(this.#suspension);
    for (const [from, to] of [frames, [this.#wasm.stackPointer.value, C_STACK_TOP]]) {
      const stack = bytes.subarray(from, to);
      bytes.subarray(end, this.#suspension + SUSPENSION_BYTES).set(stack);
      end += stack.length;
    }
    this.#setWord(FRAMES_START, this.#suspension);
    this.#setWord(FRAMES_END, end);
    try {
      const turns = this.#atomically(() => {
        this.#wasm.startCollection();
        this.#wasm.endCollection();
      });
      this.#lastCollection = Math.ceil(turns / COLLECTOR_TURNS_PER_FUEL);
    } finally {
      this.#setWord(FRAMES_START, frames[0]);
      this.#setWord(FRAMES_END, frames[1]);
    }
    const covered = Math.min(this.collectionFuel, this.#lastCollection);
    this.collectionFuel -= covered;
    this.fuel -= this.#lastCollection - covered;
  }

  /** This is the whole boundary. What is not listed here fails, so no object of the host has a way in. */
  #imports(): object {
    const offered: Record<string, (...args: number[]) => unknown> = {
      pause: (isForCollection) => {
        if (this.#hasResumed()) return;
        if (!isForCollection) return this.#unwind('fuel');
        if (!this.collects) return;
        // With no collection the heap grows, which makes the next ones rarer.
        const mayGrow = this.#view.byteLength < MOST_MEMORY / 3;
        if (!mayGrow || this.collectionFuel >= this.#lastCollection) this.#unwind('collection');
      },
      _emscripten_throw_longjmp: () => {
        this.fuel -= FUEL.exception;
        throw LONG_JUMP;
      },
      emscripten_resize_heap: (bytes) =>
        bytes >>> 0 <= (this.collects ? 1 : 2) * MOST_MEMORY && this.#growTo(bytes >>> 0),
      mp_js_ticks_ms: () => this.host.milliseconds(),
      mp_js_time_ms: () => this.host.milliseconds(),
      // Each run seeds `random` itself.
      mp_js_random_u32: () => 0,
      lookup_attr: (object, name, result) => {
        if (object !== 0 || this.#text(name, 5) !== 'call\0') return false;
        this.#setWord(result, KIND.object);
        this.#setWord(result + 4, 2);
        return true;
      },
      call1: (_function, _isMethod, argument, result) => {
        this.fuel -= FUEL.call;
        const isNew = !this.#hasResumed() && this.#word(argument) === KIND.string;
        const answer = isNew ? this.host.call(this.#stringAt(argument, LONGEST_NAME), this) : 0;
        this.#setWord(result, KIND.integer);
        this.#setWord(result + 4, answer);
      },
      has_attr: () => false,
      js_check_existing: () => -1,
      proxy_js_free_obj: () => undefined,
      fd_write: (descriptor, buffers, _count, written) => {
        if (descriptor !== 1 && descriptor !== 2) return ERRNO.badDescriptor;
        const [start, length] = [this.#word(buffers), this.#word(buffers + 4)];
        const bytes = this.#bytes(start, Math.min(length >>> 0, LONGEST_WRITE));
        this.fuel -= FUEL.write + (bytes.length >> 2);
        this.host.write(this.#decoder.decode(bytes, { stream: true }));
        // What is cut off is lost, but a line that was to end still does.
        if (length > bytes.length && this.#view.getUint8(start + length - 1) === 10) this.host.write('\n');
        this.#setWord(written, length);
        return 0;
      },
    };
    const refusal = (name: string) => (): number => {
      if (name.startsWith('__syscall_')) return -ERRNO.noSuchFile;
      if (name.startsWith('fd_')) return ERRNO.badDescriptor;
      throw new Error(`The sandbox does not offer ${name}.`);
    };
    const imports = WebAssembly.Module.imports(this.module).map(
      ({ name }) =>
        [name, name.startsWith('invoke_') ? this.#invoke : (offered[name] ?? refusal(name))] as const,
    );
    return { env: Object.fromEntries(imports), wasi_snapshot_preview1: Object.fromEntries(imports) };
  }

  /** Emscripten's `setjmp`: calls a function of the interpreter, and notes whether it jumped. */
  readonly #invoke = (index: number, a: number, b: number, c: number, d: number, e: number): number => {
    try {
      return (this.#functions[index] ??= this.#wasm.__indirect_function_table.get(index))(a, b, c, d, e);
    } catch (error) {
      if (error !== LONG_JUMP) throw error;
      this.#wasm.setThrew(1, 0);
      return 0;
    }
  };

  #growTo(bytes: number): true {
    const pages = Math.ceil((bytes - this.#view.byteLength) / PAGE_BYTES);
    if (pages > 0) this.#wasm.memory.grow(pages);
    this.#view = new DataView(this.#wasm.memory.buffer);
    return true;
  }

  #word(address: number): number {
    return this.#view.getInt32(address, true);
  }

  #setWord(address: number, value: number): void {
    this.#view.setInt32(address, value, true);
  }

  #bytes(address: number, length: number): Uint8Array {
    return new Uint8Array(this.#view.buffer, address, length);
  }

  #text(address: number, length: number): string {
    let text = '';
    for (let index = 0; index < length; index++)
      text += String.fromCharCode(this.#view.getUint8(address + index));
    return text;
  }

  #stringAt(value: number, longest: number): string {
    return this.#text(this.#word(value + 8), Math.min(this.#word(value + 4) >>> 0, longest));
  }
}
