import type { Identity } from '../../servers/web/protocol.js';
import { request } from '../api/requests.js';
import { pupilToken, token as teacherToken, tokenPrompt } from '../api/token.js';
import { group, isOurGroup } from '../preferences.js';
import { type Piece, RobotPiece } from '../scene/pieces.js';
import { t } from '../texts/viewer.js';

/** Who the daemon takes this page for. It decides what is shown; what is allowed, the daemon decides. */
export const me = { role: 'guest', name: null, hasClass: false } as {
  -readonly [Key in keyof Identity]: Identity[Key];
};

export const joining = { isOpen: false, code: '', news: '' };

/** Without a class, the page shows everything, and asks for the token when that is needed. */
export const mayManage = (): boolean => !me.hasClass || me.role === 'teacher';

export async function learnIdentity(): Promise<void> {
  const [before, token] = [me.role, pupilToken.value];
  const identity = await request<Identity>('GET', 'me');
  // She has joined or left while this was on its way.
  if (token !== pupilToken.value) return;
  const isNews = identity.hasClass !== me.hasClass || identity.role !== before;
  Object.assign(me, identity);
  if (me.name !== null) group.value = me.name;
  // This machine may be the teacher without a token, and can still follow the link.
  if (isNews) joining.isOpen = me.role === 'guest' || (joining.code !== '' && !teacherToken.value);
  tokenPrompt.isForPupil = me.role === 'pupil';
  if (me.hasClass && me.role === 'guest' && token !== undefined) {
    pupilToken.value = group.value = undefined;
    Object.assign(joining, { isOpen: true, news: t('removed') });
  }
}

/** Takes the class code from "#code=…". */
export function takeCodeFromAddress(): void {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  if (code === null) return;
  history.replaceState(null, '', location.pathname + location.search);
  Object.assign(joining, { isOpen: true, code });
}

/** Whether this page may drive, program and stop it. A pupil may with her own robot, and with a free one. */
export function mayUse({ state }: RobotPiece): boolean {
  if (mayManage()) return true;
  return me.role === 'pupil' && (state.group === undefined || isOurGroup(state.group));
}

export const isMine = (piece: Piece): boolean =>
  piece instanceof RobotPiece && me.role === 'pupil' && isOurGroup(piece.state.group);

export const mayPlace = (piece: Piece): boolean =>
  mayManage() || (piece instanceof RobotPiece && isMine(piece) && !piece.state.device);
