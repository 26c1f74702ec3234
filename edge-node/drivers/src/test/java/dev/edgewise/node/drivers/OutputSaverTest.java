package dev.edgewise.node.drivers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.Driver.Exited;
import dev.edgewise.node.core.port.Driver.Failed;
import dev.edgewise.node.core.port.Driver.Produced;
import dev.edgewise.node.drivers.DriverRig.Started;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Directories and patterns as the outputs of real commands. */
@EnabledOnOs(OS.LINUX)
@Timeout(120)
class OutputSaverTest {
  @TempDir Path directory;
  @TempDir Path outside;

  private DriverRig rig(String how) {
    if (!how.equals("plain") && System.getenv("CI") == null) {
      assumeTrue(System.getProperty("user.name").equals("root"), "it needs root");
      assumeTrue(Programs.ofNode("bwrap").isPresent(), "it needs bubblewrap");
    }
    return how.equals("sandbox")
        ? new DriverRig(directory, DriverRig.isolation(Isolation.SANDBOX))
        : new DriverRig(
            directory,
            new Handlers(List.of()),
            Duration.ofSeconds(2),
            how.equals("runAs") ? "nobody" : null);
  }

  private static JobSpec.Builder job(String script, String... outputs) {
    return JobSpec.command("sh", "-ec", "umask 022; " + script).outputs(List.of(outputs));
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "runAs", "sandbox"})
  void eachFileIsKeptOnceWithItsMode(String how) {
    try (DriverRig rig = rig(how)) {
      Started job =
          rig.start(
              job(
                  """
                  mkdir -p out/sub none real; echo r >real/r; ln -s "$PWD/real" out/linked
                  touch out/.hidden out/sub/a.csv b.csv .c.csv 'x[1]' x1; chmod 4750 b.csv""",
                  "out/",
                  "**/*.csv",
                  "none",
                  "x[1]"));

      Produced produced = (Produced) job.ending();
      assertThat(produced.ending()).as(job.log()).isEqualTo(new Exited(0));
      assertThat(produced.outputs())
          .extracting(JobOutput::name)
          .containsExactly("out/.hidden", "out/linked/r", "out/sub/a.csv", "b.csv", "x[1]");
      assertThat(produced.outputs().get(3).mode()).isEqualTo("750");
      assertThat(rig.outputs).containsEntry("out/linked/r", "r\n");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "runAs", "sandbox"})
  void whatCannotBeKeptFailsTheJobAndTheRestIsKept(String how) throws IOException {
    Files.writeString(outside.resolve("secret"), "secret");
    try (DriverRig rig = rig(how)) {
      Started job =
          rig.start(
              job(
                  """
                  mkdir out; cd out; touch good 'a\\b'; mkfifo pipe; ln -s . loop; ln -s no dangling
                  ln -s ../.. up; ln -s %1$s far; ln -s %1$s ../via"""
                      .formatted(outside),
                  "out",
                  "via/*",
                  "*/secret"));

      assertThat(((Produced) job.ending()).ending()).isInstanceOf(Failed.class);
      assertThat(rig.outputs).containsOnlyKeys("out/good");
      assertThat(job.log())
          .contains(
              "'out/a\\b' cannot be kept: its name",
              "'out/pipe' cannot be kept: it is not a plain file",
              "'out/loop' cannot be kept: it is a link to a directory that holds it",
              "'out/dangling' cannot be kept: it is a link that leads nowhere",
              "'out/up' cannot be kept: it is a link that leads out",
              "'out/far' cannot be kept: it is a link that leads out",
              "'via/*' cannot be kept: it is a link that leads out",
              "'*/secret' matches no file");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "runAs", "sandbox"})
  void linkThatIsSwappedInAfterTheSearchIsNotFollowed(String how) throws IOException {
    Files.writeString(outside.resolve("f"), "secret");
    AtomicReference<Path> work = new AtomicReference<>();
    try (DriverRig rig = rig(how)) {
      rig.beforeKeeping =
          () -> {
            rig.beforeKeeping = () -> {};
            swap(work.get().resolve("out/b"), outside.resolve("f"));
            swap(work.get().resolve("out/c"), outside);
          };

      Started job = rig.start(job("mkdir -p out/c; touch out/a out/b out/c/f", "out"), work::set);

      assertThat(((Produced) job.ending()).ending()).isInstanceOf(Failed.class);
      assertThat(rig.outputs).isEqualTo(Map.of("out/a", ""));
      assertThat(job.log()).contains("'out/c/f' cannot be kept: it was moved or replaced");
    }
  }

  private static void swap(Path path, Path target) {
    try {
      Files.move(path, path.resolveSibling(path.getFileName() + ".old"));
      Files.createSymbolicLink(path, target);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void outputThatPassesALimitIsRefusedBeforeAnyOfItIsCopied() {
    try (DriverRig rig = rig("plain")) {
      Started job =
          rig.start(
              job(
                  "mkdir large many; truncate -s %d large/a large/b; touch small; cd many; seq 10001 | xargs touch"
                      .formatted(DriverRig.MAX_OUTPUT_BYTES),
                  "large",
                  "many",
                  "small"));

      assertThat(((Produced) job.ending()).ending()).isInstanceOf(Failed.class);
      assertThat(rig.outputs).containsOnlyKeys("small");
      assertThat(job.log()).contains("larger than the 16MiB", "more than 10000 files");
    }
  }
}
