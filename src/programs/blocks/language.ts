import { CompileError, positionIn } from '../../aseba/compiler/error.js';
import type { Language } from '../language.js';
import { loadPython } from '../python/language.js';
import { parseBlocks } from './file.js';
import { type BlockFault, fitted, toPython, type Translation } from './python.js';

/** Blocks run as the Python that they mean, in its sandbox, and so are trusted no further than any Python. */
export async function loadBlocks(): Promise<Language<Translation>> {
  const python = await loadPython();
  return {
    compile({ text, file }) {
      const refuse = ({ message, block }: BlockFault): CompileError =>
        new CompileError(
          message,
          positionIn(text, block ? Math.max(0, text.indexOf(JSON.stringify(block))) : 0),
          file,
        );
      const translation = toPython(parseBlocks(text, file));
      if (translation.fault) throw refuse(translation.fault);
      try {
        python.compile({ text: translation.text });
        return translation;
      } catch (error) {
        if (!(error instanceof CompileError)) throw error;
        throw refuse({ message: error.reason, block: translation.blocks[error.position.line - 1] });
      }
    },

    start(code, context) {
      const { text, blocks, fault } = fitted(code, context.robot.model);
      if (fault)
        return {
          step: () =>
            context.end({ reason: `it does not suit this robot (${fault.message})`, block: fault.block }),
        };
      const withBlock = <Place extends { line?: number | undefined }>(place: Place): Place => ({
        ...place,
        block: blocks[(place.line ?? 0) - 1],
      });
      const run = python.start(
        { text, isDialect: false },
        { ...context, end: (failure) => context.end(failure && withBlock(failure)) },
      );
      return {
        step: () => run.step(),
        inspect: () => withBlock(run.inspect?.() ?? {}),
        close: () => run.close?.(),
      };
    },
  };
}
