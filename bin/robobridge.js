#!/usr/bin/env node
// Kept apart from the program, whose syntax an old Node could not even parse.
const [major, minor] = process.versions.node.split('.').map(Number);

if ((major === 20 && minor >= 19) || (major === 22 && minor >= 12) || major > 22) {
  import('../dist/cli/bundle.js');
} else {
  console.error(
    `robobridge needs Node 20.19+ or 22.12+, and this is ${process.versions.node}: install a newer one from nodejs.org.`,
  );
  process.exitCode = 1;
}
