import { StreamLanguage } from '@codemirror/language';
import { KEYWORDS } from '../../aseba/compiler/tokens.js';

const WORD = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.]*/u;
const BEFORE_A_LABEL = new Set(['onevent', 'sub', 'call', 'callsub', 'emit']);

export const ASEBA = StreamLanguage.define({
  startState: () => ({ inComment: false, lastWord: '' }),
  token(stream, state) {
    if (state.inComment || stream.match('#*')) {
      state.inComment = !stream.match(/^.*?\*#/);
      if (state.inComment) stream.skipToEnd();
      return 'comment';
    }
    if (stream.match(/^#.*/)) return 'comment';
    if (!stream.match(WORD)) {
      stream.next();
      return null;
    }
    const isLabel = BEFORE_A_LABEL.has(state.lastWord);
    const word = (state.lastWord = stream.current());
    if (KEYWORDS.has(word)) return 'keyword';
    return /^\d/.test(word) ? 'number' : isLabel ? 'labelName' : null;
  },
  languageData: { commentTokens: { line: '#' } },
});
