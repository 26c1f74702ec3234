package dev.edgewise.node.drivers;

import static dev.edgewise.node.drivers.DriverRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Driver.Exited;
import dev.edgewise.node.core.port.Driver.Reported;
import dev.edgewise.node.drivers.DriverRig.Started;
import dev.edgewise.node.drivers.cgroup.Cgroup;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.support.StartupException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes in real cgroups. The rig allows 32 processes and a directory of 8 MiB. */
@EnabledOnOs(OS.LINUX)
@Timeout(300)
class IsolationTest {
  /** Leaves its session, its parent, its output and its variables behind. */
  private static final String RUNAWAY =
      "(env -i setsid sh -c 'ulimit -t 60; echo $$ >pid; while :; do :; done' >/dev/null 2>&1 &);"
          + " until [ -s pid ]; do :; done; cat pid;";

  /** Holds as many MiB as its argument says. */
  private static final String HOG = "dd if=/dev/zero of=/dev/null count=1 bs=%dM";

  @TempDir Path directory;

  @BeforeEach
  void needsCgroupsAndBubblewrap() {
    if (System.getenv("CI") == null) {
      assumeTrue(System.getProperty("user.name").equals("root"), "making cgroups needs root");
      assumeTrue(Programs.ofNode("bwrap").isPresent(), "the sandbox needs bubblewrap");
    }
  }

  private DriverRig rig(Isolation level) {
    return new DriverRig(directory, DriverRig.isolation(level));
  }

  @Test
  void processThatLeavesItsGroupIsPausedAndStaysSo() throws InterruptedException {
    try (DriverRig rig = rig(Isolation.BASIC)) {
      Started job = rig.shell(RUNAWAY + " exec sleep 600");
      long runaway = job.printedPid();
      Cgroup cgroup = Cgroup.holding(runaway, "run-home-1-1").orElseThrow();

      job.pauseAndWait();
      eventually().until(() -> ProcessTable.isStopped(runaway) && cgroup.isFrozen());
      Signals.toProcess(runaway, Signals.CONT);
      Duration whenPaused = timeOf(runaway);
      // A second spinner is the clock: it shows that there was processor time to be had.
      long witness = rig.shell("echo $$; while :; do :; done").printedPid();
      eventually().until(() -> timeOf(witness).toMillis() >= 100);

      assertThat(timeOf(runaway)).isEqualTo(whenPaused);
      job.task.resume();
      eventually().until(() -> timeOf(runaway).compareTo(whenPaused) > 0);
    }
  }

  private static Duration timeOf(long pid) {
    return ProcessTable.usageOf(List.of(pid)).processorTime();
  }

  @Test
  void processThatLeavesItsGroupEndsWithItsJobAndItsCgroupGoes() throws IOException {
    try (DriverRig rig = rig(Isolation.BASIC)) {
      Started job = rig.shell(RUNAWAY + " until [ -e stop ]; do :; done");
      long runaway = job.printedPid();
      Cgroup cgroup = Cgroup.holding(runaway, "run-home-1-1").orElseThrow();

      Files.createFile(directory.resolve("work/home-1-1/stop"));

      assertThat(job.ending()).isEqualTo(new Exited(0));
      assertThat(ProcessTable.row(runaway)).isEmpty();
      assertThat(cgroup.usage()).isEqualTo(ResourceUsage.UNKNOWN);
    }
  }

  @Test
  void successorEndsAPausedProcessThatLeftItsGroup() throws InterruptedException {
    try (DriverRig rig = rig(Isolation.BASIC);
        LocalDriver successor = rig.successor()) {
      Started job = rig.shell(RUNAWAY + " exec sleep 600");
      long runaway = job.printedPid();
      job.pauseAndWait();

      successor.recover(Map.of());

      assertThat(ProcessTable.row(runaway)).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BASIC", "LIMITS"})
  void onlyBasicGoesOnWhenItsCgroupsAreTakenAway(Isolation level) {
    try (DriverRig rig = rig(level)) {
      Started first = rig.shell("echo $$; exec sleep 600");
      Cgroup attempt = Cgroup.holding(first.printedPid(), rig.settings.storeId()).orElseThrow();
      first.task.stop();
      first.ending();
      for (Path entrance : attempt.joinFiles()) {
        Path above = entrance.getParent();
        (above.endsWith(rig.settings.storeId()) ? above : above.getParent()).toFile().delete();
      }

      assertThat(rig.shell("true").ending())
          .isEqualTo(
              level == Isolation.BASIC
                  ? new Exited(0)
                  : new Driver.Failed("could not start: cannot make the cgroup run-home-2-1"));
    }
  }

  @Test
  void basicCountsWhatAJobUsedAndLimitsNothing() {
    try (DriverRig rig = rig(Isolation.BASIC)) {
      Started job =
          rig.start(
              JobSpec.command(
                      "sh", "-c", HOG.formatted(64) + " 2>/dev/null; cat /proc/self/oom_score_adj")
                  .memory(ByteSize.parse("16MiB")));

      job.ending();

      assertThat(job.log()).isEqualTo("1000\n");
      assertThat(job.used.memory().bytes()).isBetween(64L << 20, 100L << 20);
      assertThat(job.used.processorTime()).isPositive();
    }
  }

  @ParameterizedTest
  @EnumSource(Isolation.class)
  void commandGetsItsArgumentsVariablesFilesAndExitCode(Isolation level) throws IOException {
    try (DriverRig rig = rig(level)) {
      Started variables =
          rig.start(JobSpec.command("env").env("odd.name", "a\n'$b' é").env("IFS", "x"));
      Started files =
          rig.start(
              JobSpec.command("./a=b", "$HOME").output("out"),
              inputs -> {
                Files.writeString(
                    inputs.resolve("a=b"),
                    "#!/bin/sh\ncat; ls /proc/$$/fd/3; echo \"$1\" >made; ln -s \"$PWD/made\" out; echo said >/dev/stderr; exit 3");
                inputs.resolve("a=b").toFile().setExecutable(true);
              });

      assertThat(variables.ending()).as(variables.log()).isEqualTo(new Exited(0));
      assertThat(variables.log()).contains("odd.name=a\n'$b' é\n", "IFS=x\n");
      assertThat(((Driver.Produced) files.ending()).ending()).isEqualTo(new Exited(3));
      assertThat(files.log()).contains("fd/3': No such file").endsWith("said\n");
      assertThat(rig.outputs).containsEntry("out", "$HOME\n");
      assertThat(rig.start(JobSpec.command("absent")).ending()).isEqualTo(new Exited(127));
      assertThat(rig.shell("kill -XFSZ $$").ending()).isEqualTo(new Exited(153));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LIMITS", "SANDBOX"})
  void eachHogFailsAloneWithItsLimitAndItsPeak(Isolation level) {
    try (DriverRig rig = rig(level)) {
      Started neighbour = rig.shell("trap 'exit 0' TERM; echo 1; sleep 600 & wait");
      neighbour.printedPid();

      // Each would go on after its failure, so the node must end it.
      Started memory =
          rig.start(
              JobSpec.command("sh", "-c", HOG.formatted(800) + "; sleep 600")
                  .memory(ByteSize.parse("16MiB")));
      Started forks = rig.shell("(for i in $(seq 200); do sleep 600 & done); exec sleep 600");
      Started oneFile = rig.shell("dd if=/dev/zero of=big bs=1M count=500");
      Started manyFiles =
          rig.shell("for i in $(seq 5); do head -c 4000000 /dev/zero >$i; done; sleep 600");
      Started deleted =
          rig.shell(
              "exec 3>a 4>b; rm a b; head -c 6000000 /dev/zero >&3; head -c 6000000 /dev/zero >&4; sleep 600");
      Started inodes = rig.shell("seq 3000 | xargs touch");

      assertThat(reasonOf(memory))
          .matches("it went past its memory limit of 16MiB; its peak was 1[67]MiB");
      assertThat(reasonOf(forks)).contains("32 processes", "limits.processes", "peak was 32");
      assertThat(List.of(oneFile, manyFiles, deleted, inodes))
          .allSatisfy(
              job ->
                  assertThat(reasonOf(job))
                      .containsPattern("8MiB .*limits.workDir.*peak was \\d+[KM]iB"));
      Started undeclared = rig.shell(HOG.formatted(800));
      assertThat(reasonOf(undeclared)).contains("256MiB of memory that its jobs share", "peak was");
      assertThat(neighbour.hasEnded()).isFalse();
      neighbour.task.stop();
      assertThat(neighbour.ending()).isEqualTo(new Exited(0));
    }
  }

  private static String reasonOf(Started job) {
    assertThat(job.ending()).as(job.log()).isInstanceOf(Reported.class);
    return ((Reported) job.ending()).reason();
  }

  @Test
  void jobGetsNoMoreProcessorTimeThanItsCpus() {
    try (DriverRig rig = rig(Isolation.LIMITS)) {
      long began = System.nanoTime();
      Started job = rig.shell("for i in 1 2 3 4; do while :; do :; done & done; wait");

      Duration used =
          eventually()
              .until(
                  () -> job.usage().processorTime(), time -> time != null && time.toMillis() > 800);

      // The quota comes in periods of 100 ms, and the first may be half over.
      assertThat(used).isLessThan(Duration.ofNanos(System.nanoTime() - began).plusMillis(220));
    }
  }

  @Test
  void sandboxShowsTheSystemAndNothingOfTheNodeOrOtherJobs(@TempDir Path shared)
      throws IOException {
    Files.setPosixFilePermissions(shared, PosixFilePermissions.fromString("rwxrwxrwx"));
    Files.writeString(shared.resolve("model"), "weights\n");
    Path token = Files.writeString(shared.resolve("token"), "admin\n");
    try (DriverRig rig =
        new DriverRig(
            directory,
            DriverRig.isolation(Isolation.SANDBOX, true, List.of(shared), List.of(token)))) {
      rig.start(
              JobSpec.command(
                      "sh", "-c", "echo theirs >theirs >/tmp/theirs; echo 1; exec sleep 600")
                  .env("PASSWORD", "theirs"))
          .printedPid();

      Started job =
          rig.shell(
              """
              exec 2>/dev/null
              cat $S/model $S/token
              ls -d %s /run /home /root /sys/fs/cgroup
              find /tmp /work /var -name theirs
              grep -l PASSWORD=theirs /proc/*/environ
              cat /proc/[0-9]*/comm | grep -e sleep -e java
              head -c 70000000 /dev/zero >/tmp/large || echo full
              for place in /dev/x /x /usr/x /etc/x $S/x /tmp/x /work/x; do touch $place && echo $place; done
              unshare --user true && echo nested
              grep CapEff /proc/self/status
              """
                  .formatted(directory)
                  .replace("$S", shared.toString()));

      job.ending();
      assertThat(job.log().lines())
          .containsExactly("weights", "full", "/tmp/x", "/work/x", "CapEff:\t0000000000000000");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void sandboxHasTheNetworkUnlessItIsTurnedOff(boolean network) throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        DriverRig rig =
            new DriverRig(
                directory, DriverRig.isolation(Isolation.SANDBOX, network, List.of(), List.of()))) {
      Started job =
          rig.start(
              JobSpec.command("bash", "-c", ": >/dev/tcp/127.0.0.1/" + server.getLocalPort()));

      assertThat(job.ending()).isEqualTo(new Exited(network ? 0 : 1));
    }
  }

  @Test
  void jobsVariablesNeitherActOnTheSandboxNorShowInTheProcessList() {
    try (DriverRig rig = rig(Isolation.SANDBOX)) {
      String value = UUID.randomUUID().toString();
      Started job =
          rig.start(
              JobSpec.command("sh", "-c", "echo up; exec tail -f /dev/null")
                  .env("KEY", value)
                  .env("LD_PRELOAD", "/absent.so"));
      eventually().until(() -> job.log().contains("up\n"));

      assertThat(job.log().lines().takeWhile(line -> !line.equals("up")))
          .singleElement()
          .asString()
          .contains("cannot be preloaded");
      assertThat(
              ProcessHandle.allProcesses()
                  .flatMap(process -> process.info().commandLine().stream()))
          .anyMatch(line -> line.contains("bwrap"))
          .noneMatch(line -> line.contains(value));
    }
  }

  @Test
  void pausedSandboxGetsItsChanceToCleanUp() throws InterruptedException {
    try (DriverRig rig =
        new DriverRig(
            directory,
            new Handlers(List.of()),
            Duration.ofHours(1),
            null,
            DriverRig.isolation(Isolation.SANDBOX),
            Optional.empty())) {
      Started job = rig.shell("trap 'echo tidy; exit 7' TERM; echo 1; while :; do :; done");
      job.printedPid();
      job.pauseAndWait();

      job.task.stop();

      assertThat(job.ending()).isEqualTo(new Exited(7));
      assertThat(job.log()).endsWith("tidy\n");
    }
  }

  @Test
  void sandboxThatCannotBeGivenSaysWhatIsMissing() {
    IsolationSettings settings =
        DriverRig.isolation(Isolation.SANDBOX, true, List.of(Path.of("/absent")), List.of());

    assertThatThrownBy(() -> new DriverRig(directory, settings))
        .isInstanceOf(StartupException.class)
        .hasMessage(
            "cannot give the isolation 'sandbox': sandbox.paths names /absent, which does not exist");
  }

  @Test
  void directoryDeeperThanTheLongestPathIsRemoved() {
    try (DriverRig rig = rig(Isolation.BASIC)) {
      Started job = rig.shell("mkdir -p $(seq -s / -f %0100g 60)");

      assertThat(job.ending()).as(job.log()).isEqualTo(new Exited(0));
      assertThat(rig.settings.workDir()).isEmptyDirectory();
    }
  }
}
