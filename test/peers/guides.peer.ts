import { follow, GUIDES, needsSystemPackages } from '../docs/follow.js';

describe('the guides that need Python or GNU parallel', () => {
  for (const { path, blocks } of GUIDES.filter(({ text }) => needsSystemPackages(text))) {
    it(`print what ${path} shows`, () => follow(blocks));
  }
});
