#!/usr/bin/env bash
# Runs tests on pure cgroup v2, in a QEMU guest that has Debian's kernel and sees this machine's files read-only.
# It needs no rights. Build first. The arguments, if any, are the test files to run instead of the usual ones.
set -euo pipefail
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || set -- test/agent/{limits,containment,devices,perf,own-cgroup,run-as,recovery}.test.js
# A kernel may have some of them built in. They are loaded twice, which settles their order.
modules="virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci netfs fscache 9pnet 9pnet_virtio 9p"
kernel=.cache/guest-kernel

fail() {
  echo "$0: $1" >&2
  exit 1
}

[ "$(uname -sm)" = "Linux x86_64" ] || fail "the guest runs this machine's programs, so it needs Linux on x86-64"
for program in qemu-system-x86_64 busybox cpio perf xz; do
  command -v $program >/dev/null ||
    fail "$program is missing; apt-get install qemu-system-x86 busybox-static cpio linux-perf xz-utils"
done
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fetch_kernel() {
  local package
  package=$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2 }')
  [ -n "$package" ] || fail "apt knows no linux-image-amd64; this needs Debian, after apt-get update"
  (cd "$work" && apt-get -qq download "$package" && dpkg -x ./*.deb package)
  mkdir -p $kernel
  for module in $modules; do find "$work/package" -name "$module.ko*" -exec cp {} $kernel \;; done
  find $kernel -name '*.xz' -exec xz --decompress --force {} +
  # Last, since it stands for the whole.
  mv "$work"/package/boot/vmlinuz-* $kernel/vmlinuz
}
[ -f $kernel/vmlinuz ] || fetch_kernel

mkdir -p "$work"/initrd/{bin,host}
cp "$(command -v busybox)" "$work/initrd/bin"
cp $kernel/*.ko "$work/initrd"
# One process for all the files, since loading code is what takes longest under emulation.
cat >"$work/initrd/tests" <<TESTS
cd ${PWD@Q}
export PATH=${PATH@Q} TMPDIR=/dev/shm NO_COLOR=1 CI=1 FAIRLOT_TEST_CGROUPS=required FAIRLOT_TEST_KILLS=2
exec node node_modules/vitest/vitest.mjs run --configLoader=native --no-cache --no-isolate --maxWorkers=1 \
  --reporter=verbose ${*@Q}
TESTS
cat >"$work/initrd/init" <<INIT
#!/bin/busybox sh
/bin/busybox --install -s /bin
for module in $modules $modules; do insmod /\$module.ko 2>/dev/null; done
mount -t 9p -o trans=virtio,ro,cache=loose,msize=512000 host /host
mount -t proc proc /host/proc
mount -t sysfs sys /host/sys
mount -t cgroup2 cgroup /host/sys/fs/cgroup
mount -t devtmpfs dev /host/dev
ln -s /proc/self/fd /host/dev/fd
ln -s fd/2 /host/dev/stderr
mkdir /host/dev/shm
mount -t tmpfs shm /host/dev/shm
ip link set lo up
chroot /host /bin/bash -s </tests
printf '\nEXIT=%s\n' \$?
poweroff -f
INIT
chmod +x "$work/initrd/init"
(cd "$work/initrd" && find . | cpio --quiet -o -H newc) >"$work/initrd.cpio"

timeout --foreground 1200 qemu-system-x86_64 -accel tcg -smp 2 -m 2048 -nic none -no-reboot \
  -display none -monitor none -serial stdio \
  -kernel $kernel/vmlinuz -initrd "$work/initrd.cpio" -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off' \
  -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap </dev/null | tee "$work/log"
grep -q '^EXIT=0' "$work/log" || fail "the tests on cgroup v2 failed"
