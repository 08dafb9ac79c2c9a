import { expect, test } from "vitest";
import { parseHierarchies } from "../../dist/runtime/agent/cgroups/hierarchies.js";

const mount = (root, point, type, options = "rw") =>
  `30 23 0:26 ${root} ${point} rw shared:4 - ${type} none ${options}`;
const owns = (mounts, memberships) => parseHierarchies(mounts.join("\n"), memberships).map(({ own }) => own);

test("a hybrid host has a hierarchy for each mount, joined ones too, each with its own path", () => {
  const mounts = [
    mount("/", "/sys/fs/cgroup", "tmpfs"),
    mount("/", "/sys/fs/cgroup/cpuset", "cgroup", "rw,cpuset"),
    mount("/", "/sys/fs/cgroup/cpu,cpuacct", "cgroup", "rw,cpu,cpuacct"),
    mount("/", "/sys/fs/cgroup/unified", "cgroup2"),
  ];
  expect(parseHierarchies(mounts.join("\n"), "3:cpu,cpuacct:/a\n2:memory:/unmounted\n0::/b:c/d\n")).toEqual([
    {
      version: 1,
      mount: "/sys/fs/cgroup/cpu,cpuacct",
      own: "/sys/fs/cgroup/cpu,cpuacct/a",
      controllers: ["cpu", "cpuacct"],
    },
    { version: 2, mount: "/sys/fs/cgroup/unified", own: "/sys/fs/cgroup/unified/b:c/d", controllers: [] },
  ]);
});

test("a container may see only a part of a hierarchy", () => {
  const mounts = [mount("/docker/ab", "/cg", "cgroup2")];
  expect(owns(mounts, "0::/docker/ab\n")).toEqual(["/cg"]);
  expect(owns(mounts, "0::/docker/ab/c\n")).toEqual(["/cg/c"]);
  expect(owns(mounts, "0::/docker/abc\n")).toEqual([]);
});

test("escapes in a mount point are read", () => {
  expect(owns([mount("/", "/my\\040cgroups", "cgroup2")], "0::/a\n")).toEqual(["/my cgroups/a"]);
});

test("there is none where a cgroup namespace hides the way to this process's cgroup", () => {
  expect(owns([mount("/", "/cg", "cgroup2")], "0::/../other\n")).toEqual([]);
  expect(owns([mount("/../..", "/cg", "cgroup2")], "0::/\n")).toEqual([]);
});

test("a system without cgroups has none", () => {
  expect(parseHierarchies("", "")).toEqual([]);
});
