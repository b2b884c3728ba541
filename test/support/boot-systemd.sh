#!/bin/sh
# usage: boot-systemd.sh ROOT CGROUP CHECKOUT
# Boots systemd as the first process of namespaces of its own, with ROOT as /, this machine's /usr read-only,
# and the checkout in "/opt/robo bridge". Of the machine's units it sees only the journal's.
set -eu
root=$1 cgroup=$2 checkout=$3

if [ $$ != 1 ]; then
  echo $$ >"$cgroup/cgroup.procs"
  exec unshare --mount --pid --net --ipc --uts --cgroup --fork --kill-child sh "$0" "$@"
fi

mount --bind "$root" "$root"
cd "$root"
chmod 755 .
mkdir -p usr etc dev proc sys run tmp var/tmp var/lib home root old 'opt/robo bridge'
ln -s usr/bin usr/sbin usr/lib usr/lib64 .
mount --bind -o ro /usr usr
mount --bind -o ro "$checkout" 'opt/robo bridge'
mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs run
mount -t tmpfs -o mode=755 tmpfs dev
for node in null zero random urandom; do cp -a /dev/$node dev/; done
mkdir dev/pts
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx

echo 'root:x:0:0::/root:/bin/sh' >etc/passwd
printf 'root:x:0:\ndialout:x:20:\n' >etc/group
cp -L /etc/os-release /etc/ld.so.cache etc/
cp -a /etc/alternatives etc/

units=usr/lib/systemd/system
mount -t tmpfs -o mode=755 tmpfs $units
mount -t tmpfs -o mode=755 tmpfs $units-generators
cp /$units/systemd-journald.service /$units/systemd-journald.socket $units/
for target in sysinit basic shutdown; do printf '[Unit]\nDefaultDependencies=no\n' >$units/$target.target; done
printf '[Unit]\nWants=systemd-journald.service\nAfter=systemd-journald.service\n' >$units/multi-user.target

pivot_root . old
umount -l old
exec env -i container=test /usr/bin/setpriv --bounding-set=-sys_time,-sys_module,-sys_boot,-sys_rawio \
  /usr/lib/systemd/systemd --unit=multi-user.target
