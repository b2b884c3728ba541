import { findProfile } from './address.js';
import type { Profile } from './profile.js';
import { kindOf } from './registry.js';
import { InputError } from '../support/errors.js';
import { didYouMean, quote } from '../support/text.js';

/** Loads each `ROBOT=PROFILE`, for the arena's `profiles`. Paths are taken from `folder`. */
export function loadModelProfiles(
  entries: readonly string[],
  world: { readonly robots: readonly { name: string; type: string }[] },
  model: string,
  folder = '.',
): Map<string, Profile> {
  const types = new Map(world.robots.map(({ name, type }) => [name, type]));
  const profiles = new Map<string, Profile>();
  for (const entry of entries) {
    const refuse = (reason: string): never => {
      throw new InputError(`The model profile ${quote(entry)} ${reason}`);
    };
    if (model !== 'realistic') refuse('needs the realistic model. Add --model realistic.');
    const [name = '', ...file] = entry.split('=').map((part) => part.trim());
    const profile =
      findProfile(file.join('='), folder) ?? refuse('must be ROBOT=FILE, such as Thymio-01=red.json.');
    const type = types.get(name) ?? refuse(`names no robot of the world.${didYouMean(name, types.keys())}`);
    if (profile.robot !== type)
      refuse(`is for ${kindOf(profile.robot).noun}, but ${quote(name)} is ${kindOf(type).noun}.`);
    if (profiles.has(name)) refuse(`is the second for ${quote(name)}. Remove one.`);
    profiles.set(name, profile);
  }
  return profiles;
}
