package dev.edgewise.node.drivers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.edgewise.api.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** With stand-ins for the device files, as the machines that run this have no GPU. */
@EnabledOnOs(OS.LINUX)
class SandboxGpusTest {
  @TempDir Path root;

  private void nvidia(String bus, int minor) throws IOException {
    Path gpu = Files.createDirectories(root.resolve("proc/driver/nvidia/gpus/" + bus));
    Files.writeString(gpu.resolve("information"), "Model: \t A\nDevice Minor: \t " + minor + "\n");
    Files.createFile(Files.createDirectories(root.resolve("dev")).resolve("nvidia" + minor));
  }

  @Test
  void sandboxHasOnlyItsOwnGpusAndCountsThemFromZero() throws IOException {
    assumeTrue(Programs.ofNode("bwrap").isPresent(), "the sandbox needs bubblewrap");
    nvidia("0000:01:00.0", 2);
    nvidia("0000:02:00.0", 0);
    nvidia("0000:03:00.0", 1);
    Files.createFile(root.resolve("dev/nvidiactl"));
    Sandbox sandbox = new Sandbox(DriverRig.isolation(Isolation.SANDBOX), new GpuDevices(root));
    Launch command =
        new Launch(
            List.of("true"),
            Map.of(RunMarker.VARIABLE, "run", "CUDA_VISIBLE_DEVICES", "2,1"),
            root);

    assertThat(
            sandbox
                .around(command, JobSpec.command("true").build(), List.of(2, 1), root)
                .privateInput()
                .replace('\0', ' '))
        .contains("dev/nvidiactl ", "dev/nvidia0 ", "dev/nvidia1 ", "CUDA_VISIBLE_DEVICES 1,0 ")
        .doesNotContain("dev/nvidia2");
    assertThat(
            sandbox
                .around(command, JobSpec.command("true").build(), List.of(), root)
                .privateInput())
        .doesNotContain("dev/nvidia");
  }
}
