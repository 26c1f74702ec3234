package dev.edgewise.node.drivers;

import static dev.edgewise.node.drivers.DriverRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.client.LocalToken;
import dev.edgewise.node.core.port.Driver.Exited;
import dev.edgewise.node.drivers.DriverRig.Started;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.support.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Timeout(180)
class RunAsTest {
  private static final Handlers NO_HANDLERS = new Handlers(List.of());

  @TempDir Path directory;

  @BeforeEach
  void needsRoot() {
    assumeTrue(System.getProperty("user.name").equals("root"), "runAs needs root");
  }

  @Test
  void jobIsTheOtherUserAndCannotReadTheNodesSecrets() throws IOException {
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
    Map<String, String> environment = Map.of("EDGEWISE_HOME", directory.toString());
    LocalToken.findOrCreate(environment);
    Path open = Files.writeString(directory.resolve("open"), "for anyone");
    try (TestNode node = TestNode.start(directory, "solo", "runAs: nobody")) {
      node.finished(node.submit(JobSpec.command("echo", "private output")).id());
      Path data = directory.resolve("nodes/solo");
      List<Path> files =
          List.of(
              open,
              data.resolve("journal.db"),
              data.resolve("logs").toFile().listFiles()[0].toPath(),
              Files.writeString(
                  Files.createDirectories(data.resolve("fleet")).resolve("a.key"), "key"),
              LocalToken.file(environment),
              Path.of("/proc/" + ProcessHandle.current().pid() + "/environ"));
      assertThat(files).allMatch(Files::isReadable);
      List<String> command =
          new ArrayList<>(
              List.of(
                  "sh",
                  "-c",
                  "id -un; for f; do cat \"$f\" >/dev/null 2>&1 && echo \"$f\"; done",
                  "sh"));
      files.forEach(file -> command.add(file.toString()));

      node.finished(node.submit(JobSpec.command(command).id("reader")).id());

      assertThat(node.get("/v1/jobs/reader/logs").text().lines())
          .containsExactly("nobody", open.toString());
    }
  }

  @Test
  void workingDirectoryAndOutputAreUsableAndTheDirectoryIsRemoved() {
    try (DriverRig rig = rig("nobody")) {
      Started job =
          rig.shell("mkdir \"$PWD/sub\" && echo x >sub/file && chmod 500 sub && pwd >/dev/stderr");

      assertThat(job.ending()).as(job.log()).isEqualTo(new Exited(0));
      assertThat(Path.of(job.log().strip())).isAbsolute().doesNotExist();
    }
  }

  @Test
  void variablesArriveAsTextAndOnlyAfterThePrivilegesAreGone() {
    try (DriverRig rig = rig("nobody")) {
      Started job =
          rig.start(
              JobSpec.command("env")
                  .env("-odd.name", "${PATH} 'a' \\n #")
                  .env("LD_PRELOAD", "/absent.so"));

      assertThat(job.ending()).isEqualTo(new Exited(0));
      assertThat(job.log().lines())
          .contains("-odd.name=${PATH} 'a' \\n #", "USER=nobody", "EDGEWISE_ATTEMPT=2")
          .noneMatch(line -> line.startsWith("EDGEWISE_0"))
          .filteredOn(line -> line.contains("cannot be preloaded"))
          .as("the one complaint, from the command")
          .hasSize(1);
    }
  }

  @Test
  void pauseAndStopReachItsChildren() throws InterruptedException {
    try (DriverRig rig = rig("nobody")) {
      Started job = rig.shell("sh -c 'trap \"\" TERM; echo $$; exec sleep 600' & wait");
      long child = job.printedPid();

      job.pauseAndWait();
      eventually()
          .until(() -> Files.readString(Path.of("/proc/" + child + "/stat")).contains(") T "));
      job.task.stop();
      job.ending();

      assertThat(ProcessTable.living()).noneMatch(process -> process.pid() == child);
    }
  }

  @Test
  void successorEndsOrphansAndRemovesTheirDirectories() throws IOException {
    try (DriverRig rig = rig("nobody")) {
      long orphan = rig.shell("touch file; echo $$; exec sleep 600").printedPid();
      Path workingDirectory = Files.readSymbolicLink(Path.of("/proc/" + orphan + "/cwd"));

      try (LocalDriver successor = rig.successor()) {
        successor.recover(Map.of());
      }

      assertThat(ProcessTable.living()).noneMatch(process -> process.pid() == orphan);
      assertThat(workingDirectory).doesNotExist();
    }
  }

  @Test
  void startUpSaysWhatStandsInTheWay() throws IOException {
    assertThatThrownBy(() -> rig("no-such-user"))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("runAs", "there is no such user");
    assertThatThrownBy(() -> rig("root")).hasMessageContaining("name an unprivileged user");

    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
    assertThatThrownBy(() -> rig("nobody"))
        .hasMessageContaining("can enter " + directory + "; run chmod 700");
  }

  private DriverRig rig(String user) {
    return new DriverRig(directory, NO_HANDLERS, Duration.ofMillis(300), user);
  }

  @Test
  void inputsAreTheUsersAndItsOwnOutputsAreKeptWhateverTheirMode() throws IOException {
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
    try (DriverRig rig = new DriverRig(directory, NO_HANDLERS, Duration.ofSeconds(5), "nobody")) {
      rig.start(
              JobSpec.command(
                      "sh",
                      "-c",
                      "echo more >> d/in; cp d/in d/out; echo hidden > locked; chmod 0 locked")
                  .output("d/out")
                  .output("locked"),
              inputs ->
                  Files.writeString(
                      Files.createDirectory(inputs.resolve("d")).resolve("in"), "given\n"))
          .ending();

      assertThat(rig.outputs)
          .containsEntry("d/out", "given\nmore\n")
          .containsEntry("locked", "hidden\n");
    }
  }
}
