import { start } from './processes.js';

/** A network namespace that ends with the test, for programs that listen or send beyond loopback. */
export async function startNamespace() {
  // Multicast needs an interface and a route, and here both lead nowhere.
  const setUp = 'ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo && echo ready && exec cat';
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  const holder = start('unshare', ['--net', '--map-root-user', 'sh', '-c', setUp], { env });
  await holder.printed(/^ready$/m);
  const enter = ['--target', String(holder.child.pid), '--net', '--user', '--preserve-credentials'];
  return (command, args, options) => start('nsenter', [...enter, command, ...args], options);
}
