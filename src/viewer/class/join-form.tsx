import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../support/errors.js';
import { command, request } from '../api/requests.js';
import { askForToken, pupilToken, token } from '../api/token.js';
import { Callout, submitting, takeFocus, textOf } from '../panels/parts.js';
import { confirmed } from '../panels/question.js';
import { group } from '../preferences.js';
import { t } from '../texts/viewer.js';
import { joining, learnIdentity, me } from './identity.js';

export function JoinForm(): VNode {
  const [fault, setFault] = useState('');
  const join = async (fields: FormData): Promise<void> => {
    try {
      const body = { name: textOf(fields, 'name'), code: textOf(fields, 'code') };
      pupilToken.value = (await request<{ token: string }>('POST', 'join', body)).token;
      token.value = undefined;
      Object.assign(joining, { isOpen: false, code: '', news: '' });
      await learnIdentity();
    } catch (error) {
      setFault(messageOf(error));
    }
  };
  const beTeacher = (): void => {
    joining.isOpen = false;
    askForToken();
  };
  return (
    <form id="join" onSubmit={submitting(join)}>
      <h2>{t('joinClass')}</h2>
      <div role="alert">
        <Callout tone="warn">{fault || joining.news}</Callout>
      </div>
      <label>
        {t('yourName')}
        <input name="name" type="text" maxLength={40} pattern=".*\S.*" required ref={takeFocus} />
      </label>
      <label>
        {t('classCode')}
        <input
          name="code"
          type="text"
          defaultValue={joining.code}
          autocomplete="off"
          autocapitalize="off"
          required
        />
      </label>
      <button class="primary">{t('join')}</button>
      <div class="buttons">
        <button type="button" onClick={() => (joining.isOpen = false)}>
          {t('onlyWatch')}
        </button>
        <button type="button" onClick={beTeacher}>
          {t('beTeacher')}
        </button>
      </div>
    </form>
  );
}

/** In the header: her name and the way out, or for a guest the way in. */
export function Membership(): VNode | null {
  const leave = async (): Promise<void> => {
    const question = t('leaving');
    if (!(await confirmed(question, t('leave'))) || !(await command('POST', 'leave'))) return;
    pupilToken.value = group.value = undefined;
    await learnIdentity();
  };
  if (!me.hasClass || me.role === 'teacher') return null;
  if (me.name === null)
    return (
      <button id="open-join" onClick={() => (joining.isOpen = true)}>
        {t('join')}
      </button>
    );
  return (
    <button id="me" title={t('leaveClass')} onClick={() => void leave()}>
      {me.name}
    </button>
  );
}
