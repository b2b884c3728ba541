// npm runs this after "npm install" in a checkout, before packing, and when it installs from a git URL.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// For a global install from git, npm leaves the clone without a compiler: it hands its --global on.
if (!existsSync('node_modules/typescript')) {
  execSync(
    'npm ci --include=dev --global=false --location=project --dry-run=false --ignore-scripts --no-audit',
    {
      stdio: ['ignore', 2, 2],
    },
  );
}
// Standard output stays free for what "npm pack" prints.
execSync('npm run build', { stdio: ['ignore', 2, 2] });
