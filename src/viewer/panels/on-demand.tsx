import type { FunctionComponent } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { t } from '../texts/viewer.js';
import { loadTexts, locale } from '../texts/texts.js';
import { Callout } from './parts.js';

/** A component whose code is fetched when it is first shown. */
export function onDemand<Props extends object>(
  load: () => Promise<FunctionComponent<Props>>,
): FunctionComponent<Props> {
  let Loaded: FunctionComponent<Props> | undefined;
  return function OnDemand(props) {
    const [outcome, setOutcome] = useState<'loaded' | 'failed'>();
    useEffect(() => {
      const loadWithTexts = async (): Promise<FunctionComponent<Props>> => {
        const component = await load();
        await loadTexts(locale);
        return component;
      };
      loadWithTexts().then(
        (component) => {
          Loaded = component;
          setOutcome('loaded');
        },
        () => setOutcome('failed'),
      );
    }, []);
    if (Loaded) return <Loaded {...props} />;
    return <section>{outcome && <Callout tone="warn">{t('notFetched')}</Callout>}</section>;
  };
}
