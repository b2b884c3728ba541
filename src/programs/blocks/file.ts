import * as z from 'zod/mini';
import { CompileError, positionIn } from '../../aseba/compiler/error.js';

// A .blocks file is Blockly's JSON of a workspace, with a version. It holds no Python, which is made afresh from it.

const FORMAT = 'robobridge-blocks';
const VERSION = 1;
const LONGEST_FILE = 1_000_000;
// Names, ids and branches are written out many times over, so the file's length alone bounds no work.
const NAME = z.string().check(z.maxLength(1000));
const ID = z.string().check(z.maxLength(100));
const MOST_BRANCHES_AND_PARAMETERS = 5000;

const HEADER = z.object({ format: z.literal(FORMAT), version: z.int() });
const NAMED = z.object({ id: z.string(), name: NAME });
const WORKSPACE = z.looseObject({
  blocks: z.looseObject({ blocks: z.array(z.unknown()) }),
  variables: z.optional(z.array(z.looseObject(NAMED.shape))),
});
const CONNECTION = z.object({ block: z.optional(z.unknown()), shadow: z.optional(z.unknown()) });
/** Without the blocks that hang on it, since a long stack nests deeper than a parser may recurse. */
const BLOCK = z.object({
  type: z.string(),
  id: ID,
  disabledReasons: z.optional(z.array(z.string())),
  fields: z.optional(z.record(z.string(), z.union([z.string(), z.number(), z.object({ id: z.string() })]))),
  inputs: z.optional(z.record(z.string(), CONNECTION)),
  next: z.optional(CONNECTION),
  extraState: z.optional(
    z.object({
      elseIfCount: z.optional(z.int().check(z.minimum(0), z.maximum(100))),
      name: z.optional(z.string()),
      params: z.optional(z.array(z.union([z.string(), NAMED]))),
    }),
  ),
});

export type Workspace = z.output<typeof WORKSPACE>;

export interface Block {
  readonly type: string;
  readonly id: string;
  readonly isDisabled: boolean;
  /** A variable stands here by its name. */
  readonly fields: Readonly<Record<string, string | number>>;
  readonly inputs: Map<string, Block>;
  next?: Block;
  readonly elseIfCount: number;
  /** Of the function that it defines or calls. */
  readonly name: string;
  readonly parameters: readonly string[];
}

export interface BlocksFile {
  /** As Blockly loads it. */
  readonly workspace: Workspace;
  /** The first block of each stack. */
  readonly stacks: readonly Block[];
  readonly all: readonly Block[];
}

export const blocksText = (workspace: object): string =>
  `${JSON.stringify({ format: FORMAT, version: VERSION, workspace })}\n`;

/** Throws a `CompileError` if it is no such file. */
export function parseBlocks(text: string, fileName?: string): BlocksFile {
  const refuse = (reason: string): never => {
    throw new CompileError(reason, positionIn(text, 0), fileName);
  };
  const damaged = (): never => refuse('This file of blocks is damaged. Download it from the page again.');
  if (text.length > LONGEST_FILE) refuse('The file has over 1 MB, which is more than any program.');
  const json = jsonIn(text);
  const { version } =
    HEADER.safeParse(json).data ??
    refuse('This is no whole file of blocks. Make one in the page’s Program panel, and download it.');
  if (version !== VERSION)
    refuse(`These blocks have version ${version}, and this robobridge knows ${VERSION}. Upgrade it.`);
  const { workspace } = z.object({ workspace: WORKSPACE }).safeParse(json).data ?? damaged();

  const variables = new Map(workspace.variables?.map(({ id, name }) => [id, name]));
  const stacks: Block[] = [];
  const all: Block[] = [];
  let branchesAndParameters = 0;
  const waiting = workspace.blocks.blocks.map((json) => ({
    json,
    attach: (block: Block): unknown => stacks.push(block),
  }));
  for (const { json, attach } of waiting) {
    const { type, id, disabledReasons, inputs, next, ...rest } = BLOCK.safeParse(json).data ?? damaged();
    const fields = Object.fromEntries(
      Object.entries(rest.fields ?? {}).map(([name, value]) => [
        name,
        typeof value === 'object' ? (variables.get(value.id) ?? damaged()) : value,
      ]),
    );
    const { elseIfCount = 0, name = String(fields.NAME), params = [] } = rest.extraState ?? {};
    branchesAndParameters += elseIfCount + params.length;
    if (branchesAndParameters > MOST_BRANCHES_AND_PARAMETERS) damaged();
    const block: Block = {
      type,
      id,
      isDisabled: Boolean(disabledReasons?.length),
      fields,
      inputs: new Map(),
      elseIfCount,
      name,
      parameters: params.map((each) => (typeof each === 'string' ? each : each.name)),
    };
    attach(block);
    all.push(block);
    for (const [name, input] of Object.entries(inputs ?? {}))
      waiting.push({ json: input.block ?? input.shadow, attach: (child) => block.inputs.set(name, child) });
    if (next) waiting.push({ json: next.block ?? next.shadow, attach: (child) => (block.next = child) });
  }
  return { workspace, stacks, all };
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    return undefined;
  }
}
