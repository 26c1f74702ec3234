package dev.edgewise.node.drivers.cgroup;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class HierarchiesTest {
  private static final String UNIFIED =
      "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate";

  @Test
  void version2HasOneDirectoryForAll() {
    assertThat(
            new Hierarchies(List.of(UNIFIED), List.of("0::/system.slice/a:b.service"))
                .byController())
        .hasSize(Controller.values().length)
        .allSatisfy(
            (controller, directory) ->
                assertThat(directory)
                    .isEqualTo(
                        new CgroupDirectory(
                            Path.of("/sys/fs/cgroup/system.slice/a:b.service"), true)));
  }

  @Test
  void version1HasControllersMountedTogetherAndMountsOfASubtree() {
    Hierarchies hierarchies =
        new Hierarchies(
            List.of(
                "1 0 0:1 / /c/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct",
                "2 0 0:2 /box /c/memory rw - cgroup cgroup rw,memory",
                "3 0 0:3 /elsewhere /c/pids rw - cgroup cgroup rw,pids"),
            List.of("3:pids:/box", "2:memory:/box/in", "1:cpu,cpuacct:/box"));

    assertThat(hierarchies.byController())
        .containsOnly(
            Map.entry(Controller.CPU, new CgroupDirectory(Path.of("/c/cpu,cpuacct/box"), false)),
            Map.entry(
                Controller.CPUACCT, new CgroupDirectory(Path.of("/c/cpu,cpuacct/box"), false)),
            Map.entry(Controller.MEMORY, new CgroupDirectory(Path.of("/c/memory/in"), false)));
  }

  @Test
  void cgroupOutsideTheNamespaceIsNotFound() {
    assertThat(new Hierarchies(List.of(UNIFIED), List.of("0::/../other")).byController()).isEmpty();
  }
}
