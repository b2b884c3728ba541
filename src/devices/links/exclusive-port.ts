import { spawn } from 'node:child_process';
import { fstatSync } from 'node:fs';

/** The numbers of TIOCEXCL and TIOCNXCL. */
const REQUESTS = process.platform === 'linux' ? [0x540c, 0x540d] : [0x2000740d, 0x2000740e];
/**
 * Node cannot call ioctl, and Perl is part of every Debian system. It waits for the end of its input, which also
 * comes when we are killed, since a pseudo-terminal would otherwise stay barred after it has been closed.
 */
const SCRIPT = `
  $SIG{PIPE} = 'IGNORE';
  open(my $port, '+<&=3') or exit 1;
  ioctl($port, $ARGV[0], 0) or exit 1;
  syswrite(STDOUT, 'taken');
  <STDIN>;
  ioctl($port, $ARGV[1], 0);
`;

const PSEUDO_TERMINAL_MAJOR = 136;

export interface Exclusion {
  /** False if the port could not be barred. */
  readonly taken: Promise<boolean>;
  release(): Promise<void>;
}

/** systemd kills Perl along with us. A pseudo-terminal would then stay barred, also to whoever stops its robot. */
export function couldStayBarred(fd: number): boolean {
  const major = (fstatSync(fd).rdev >> 8) & 0xfff;
  return process.env.NOTIFY_SOCKET !== undefined && major === PSEUDO_TERMINAL_MAJOR;
}

/** Bars other programs, but for root's, from opening this port. serialport's flock keeps out only those that ask. */
export function excludeOthers(fd: number): Exclusion {
  const helper = spawn('perl', ['-e', SCRIPT, ...REQUESTS.map(String)], {
    // As one of the first three descriptors, the port would be switched to blocking mode.
    stdio: ['pipe', 'pipe', 'ignore', fd],
    env: { PATH: process.env.PATH },
    // Ctrl-C goes to our whole process group.
    detached: true,
  });
  const ended = new Promise<void>((resolve) =>
    helper.on('error', () => resolve()).on('exit', () => resolve()),
  );
  const taken = new Promise<boolean>((resolve) => {
    helper.stdout?.once('data', () => resolve(true));
    void ended.then(() => resolve(false));
  });
  return { taken, release: () => (helper.stdin?.destroy(), ended) };
}
