import type { FunctionComponent } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Callout } from './parts.js';

/** A component whose code is fetched when it is first shown. */
export function onDemand<Props extends object>(
  load: () => Promise<FunctionComponent<Props>>,
): FunctionComponent<Props> {
  let Loaded: FunctionComponent<Props> | undefined;
  return function OnDemand(props) {
    const [outcome, setOutcome] = useState<'loaded' | 'failed'>();
    useEffect(() => {
      load().then(
        (component) => {
          Loaded = component;
          setOutcome('loaded');
        },
        () => setOutcome('failed'),
      );
    }, []);
    if (Loaded) return <Loaded {...props} />;
    return (
      <section>
        {outcome && (
          <Callout tone="warn">
            This panel could not be fetched. Check that robobridge runs, and reload the page.
          </Callout>
        )}
      </section>
    );
  };
}
