package dev.edgewise.node.drivers;

import static dev.edgewise.node.drivers.DriverRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.Driver.Exited;
import dev.edgewise.node.core.port.Driver.Failed;
import dev.edgewise.node.drivers.DriverRig.Started;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.model.run.RunId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class CommandTaskTest {
  private static final String STUBBORN_CHILD =
      "sh -c 'trap \"\" TERM; echo $$; exec sleep 600' & wait";

  @TempDir Path directory;
  private DriverRig rig;

  @BeforeEach
  void open() {
    rig = new DriverRig(directory, new Handlers(List.of()), Duration.ofMillis(300));
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void mergesOutputReadsNoInputAndReportsTheExitCode() {
    Started job = rig.shell("echo out; echo err >&2; cat; exit 3");

    assertThat(job.ending()).isEqualTo(new Exited(3));
    assertThat(job.log()).isEqualTo("out\nerr\n");
  }

  @Test
  void outputThatFindsNoRoomSaysSoAndGivesUpItsSlot() {
    rig.full = true;

    Started job = rig.start(JobSpec.command("touch", "out").output("out"));

    assertThat(job.ending()).isInstanceOf(Failed.class);
    assertThat(job.log()).contains("'out' waits: no room", "'out' cannot be kept: no room");
  }

  @Test
  void passesArgumentsWithoutAShell() {
    Started job = rig.start(JobSpec.command("printf", "[%s]", "a b", "$HOME", "*", "", "--help"));

    assertThat(job.ending()).isEqualTo(new Exited(0));
    assertThat(job.log()).isEqualTo("[a b][$HOME][*][][--help]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"no-such-program", "--version", "./absent"})
  void aMissingProgramIsNamedInTheLog(String program) {
    Started job = rig.start(JobSpec.command(program));

    assertThat(job.ending()).isEqualTo(new Exited(127));
    assertThat(job.log()).isEqualTo("[edgewise: there is no program '%s' on north]\n", program);
  }

  @Test
  void aCommandThatCannotBeSpawnedBreaks() {
    Started job = rig.start(JobSpec.command("echo", "x".repeat(900_000)));

    assertThat(job.ending())
        .isInstanceOfSatisfying(
            Failed.class, failed -> assertThat(failed.reason()).startsWith("could not start"));
  }

  @Test
  void aCommandSeesItsJobButNotTheNodesOtherVariables() {
    Started job =
        rig.start(JobSpec.command("env").env("COLOUR", "red").env("EDGEWISE_NODE", "forged"));
    job.ending();

    assertThat(job.log().lines())
        .contains(
            "COLOUR=red", "EDGEWISE_JOB_ID=job-1", "EDGEWISE_ATTEMPT=2", "EDGEWISE_NODE=north")
        .contains("PATH=" + System.getenv("PATH"))
        .noneMatch(line -> line.startsWith("PWD=") || line.startsWith("MAVEN_"));
  }

  @Test
  void secretsAreNotInherited() {
    TaskContext assignment =
        new TaskContext(
            new Assignment(
                new RunId("home", 1, 1), "default", JobSpec.command("env").id("a").build(), 1),
            rig.settings,
            rig.workspaces,
            rig.confinement);

    assertThat(
            CommandEnvironment.of(
                assignment, Map.of("TZ", "UTC", "EDGEWISE_TOKEN", "secret", "DB_KEY", "secret")))
        .containsEntry("TZ", "UTC")
        .doesNotContainValue("secret");
  }

  @Test
  void theWorkingDirectoryStartsEmptyAndGoesWithoutFollowingLinks() throws IOException {
    Path precious = Files.createFile(Files.createDirectory(directory.resolve("keep")).resolve("f"));
    Started job =
        rig.start(
            JobSpec.command(
                "sh",
                "-c",
                "ls -A; mkdir -p a/b; touch a/b/c; ln -s \"$0\" a/link; chmod 0 a/b a; pwd -P",
                precious.getParent().toString()));

    assertThat(job.ending()).isEqualTo(new Exited(0));
    assertThat(Path.of(job.log().strip()))
        .hasParentRaw(rig.settings.workDir().toRealPath())
        .doesNotExist();
    assertThat(precious).exists();
  }

  @Test
  void aPauseStopsAGrandchildsUseOfTheProcessor() throws InterruptedException {
    Started job = rig.shell("sh -c 'echo $$; while :; do :; done' & wait");
    long grandchild = job.printedPid();

    job.pauseAndWait();
    eventually().until(() -> state(grandchild).equals("T"));
    long ticksWhenPaused = cpuTicks(grandchild);
    // A second spinner is the clock: it shows that there was processor time to be had.
    long witness = rig.shell("echo $$; while :; do :; done").printedPid();
    eventually().until(() -> cpuTicks(witness) >= 10);
    assertThat(cpuTicks(grandchild)).isEqualTo(ticksWhenPaused);

    job.task.resume();
    eventually().until(() -> cpuTicks(grandchild) > ticksWhenPaused);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stopEndsAGrandchildThatIgnoresSigterm(boolean paused) throws InterruptedException {
    Started job = rig.shell(STUBBORN_CHILD);
    long grandchild = job.printedPid();
    if (paused) {
      job.pauseAndWait();
    }

    job.task.stop();

    assertThat(job.ending()).isInstanceOf(Exited.class);
    assertThat(isAlive(grandchild)).isFalse();
  }

  @Test
  void aPausedCommandGetsItsChanceToCleanUp() throws InterruptedException {
    try (DriverRig lenient =
        new DriverRig(directory.resolve("other"), new Handlers(List.of()), Duration.ofHours(1))) {
      Started job = lenient.shell("trap 'echo tidy; exit 7' TERM; echo $$; while :; do :; done");
      job.printedPid();
      job.pauseAndWait();

      job.task.stop();

      assertThat(job.ending()).isEqualTo(new Exited(7));
      assertThat(job.log()).endsWith("tidy\n");
    }
  }

  @Test
  void wishesThatComeDuringTheSpawnAreObeyed() throws InterruptedException {
    for (int round = 0; round < 40; round++) {
      Started stopped = rig.start(JobSpec.command("sleep", "600"));
      Started paused = rig.start(JobSpec.command("sleep", "600"));
      if (round % 2 == 0) {
        // Its directory appears just before the spawn.
        Path spawning = rig.settings.workDir().resolve("home-" + (2 * round + 2) + "-1");
        while (!Files.exists(spawning) && !paused.hasEnded()) {
          Thread.onSpinWait();
        }
      }
      stopped.task.stop();
      paused.pauseAndWait();
      paused.task.resume();
      paused.pauseAndWait();
      paused.task.stop();

      assertThat(List.of(stopped.ending(), paused.ending()))
          .isSubsetOf(new Exited(143), new Exited(137), new Failed("stopped"));
    }
    assertThat(rig.settings.workDir()).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "setsid"})
  void aBackgroundChildThatHoldsTheOutputEndsWithTheCommand(String wrapper) {
    Started job =
        rig.shell(
            "mkfifo up; "
                + wrapper
                + " sh -c 'trap \"\" TERM; echo $$; echo >up; exec sleep 600' & read _ <up");

    assertThat(job.ending()).isEqualTo(new Exited(0));
    assertThat(isAlive(job.printedPid())).isFalse();
  }

  @Test
  void stopAlsoEndsWhatLeftTheGroup() {
    Started job = rig.shell("setsid sh -c 'echo $$; exec sleep 600 >&- 2>&-' & wait");
    long escaped = job.printedPid();

    job.task.stop();
    job.ending();

    assertThat(isAlive(escaped)).isFalse();
  }

  @Test
  void aFloodIsDrainedAndTruncated() {
    Started job = rig.shell("head -c 1000000000 /dev/zero");

    assertThat(job.ending()).isEqualTo(new Exited(0));
    assertThat(job.log().substring((int) DriverRig.MAX_LOG_BYTES))
        .isEqualTo("\n[edgewise: output truncated: a log holds at most 256KiB]\n");
  }

  @Test
  void aSuccessorEndsRunningAndPausedOrphansOfItsOwnStoreOnly() throws Exception {
    long running = rig.shell(STUBBORN_CHILD).printedPid();
    Started paused = rig.shell("env -i sleep 600 & echo $!; wait");
    long frozen = paused.printedPid();
    paused.pauseAndWait();
    Files.createDirectories(rig.settings.workDir().resolve("left/behind"));

    try (DriverRig neighbour =
            new DriverRig(directory.resolve("other"), new Handlers(List.of()), Duration.ZERO);
        LocalDriver successor = rig.successor()) {
      long stranger = neighbour.shell(STUBBORN_CHILD).printedPid();

      successor.recover(Map.of());

      assertThat(List.of(running, frozen)).noneMatch(CommandTaskTest::isAlive);
      assertThat(isAlive(stranger)).isTrue();
      assertThat(rig.settings.workDir()).isEmptyDirectory();
    }
  }

  @Test
  void closingEndsEverythingAndStartsNothingMore() {
    long grandchild = rig.shell(STUBBORN_CHILD).printedPid();

    rig.driver.close();

    assertThat(isAlive(grandchild)).isFalse();
    assertThat(rig.shell("true").ending()).isEqualTo(new Failed("stopped"));
  }

  private static boolean isAlive(long pid) {
    return !List.of("Z", "X").contains(state(pid));
  }

  private static String state(long pid) {
    return stat(pid).get(0);
  }

  private static long cpuTicks(long pid) {
    List<String> fields = stat(pid);
    return Long.parseLong(fields.get(11)) + Long.parseLong(fields.get(12));
  }

  private static List<String> stat(long pid) {
    try {
      String line = Files.readString(Path.of("/proc/" + pid + "/stat"));
      return List.of(line.substring(line.lastIndexOf(')') + 2).split(" "));
    } catch (IOException gone) {
      return List.of("X");
    }
  }

  @Test
  void usageCountsTheProcessorTimeAndMemoryOfTheWholeGroup() {
    DriverRig.Started job = rig.shell("(while :; do :; done) & wait");

    DriverRig.eventually()
        .until(
            job::usage,
            used ->
                used.processorTime() != null
                    && used.processorTime().toMillis() > 200
                    && used.memory().bytes() > 100_000);
    job.task.stop();
    job.ending();

    assertThat(job.usage()).isEqualTo(ResourceUsage.UNKNOWN);
  }
}
