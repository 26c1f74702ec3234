package dev.edgewise.node.core.home;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.node.Protocol;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Jobs that read other jobs' directories, in simulated time. */
class DirectoryInputsTest {
  private static final Duration LONG = Duration.ofMinutes(10);

  private final SimFleet fleet = new SimFleet(1);
  private final SimNode a = fleet.start("a");

  @BeforeEach
  void allowCancellations() {
    fleet.checksPromises = false;
  }

  private static JobSpec.Builder job(String id) {
    return SimDriver.job(id, Duration.ofSeconds(1), 0);
  }

  private void submit(JobSpec.Builder job) {
    a.<Accepted>await(reply -> a.core().submit("default", job.build(), reply));
  }

  @Test
  void directoryBecomesOneInputForEachFile() {
    submit(job("split").output("dir-of-2/"));
    submit(
        job("merge")
            .input(JobInput.outputOf("all/", "split", "dir-of-2/"))
            .input(JobInput.outputOf("one", "split", "dir-of-2/1")));
    fleet.settle(LONG);

    assertThat(fleet.starts("merge").get(0).inputs())
        .extracting(JobInput::name)
        .containsExactly("all/0", "all/1", "one");
  }

  @Test
  void filesThatAreTooManyOrClashOrAreMissingCancelTheJob() {
    submit(job("split").output("dir-of-6000").output("dir-of-0"));
    submit(
        job("many")
            .input(JobInput.outputOf("x", "split", "dir-of-6000"))
            .input(JobInput.outputOf("y", "split", "dir-of-6000")));
    submit(
        job("clash")
            .input(JobInput.outputOf("split", "dir-of-6000/1?"))
            .input(JobInput.outputOf("split", "dir-of-6000/?1")));
    submit(job("none").input(JobInput.outputOf("split", "dir-of-0")));
    fleet.settle(LONG);

    assertThat(List.of("many", "clash", "none"))
        .allMatch(id -> a.job(id).state() == JobState.CANCELLED);
    assertThat(a.job("many").reason()).endsWith("a job has at most 10000 inputs");
    assertThat(a.job("clash").reason()).endsWith("two inputs are named 'dir-of-6000/11'");
    assertThat(a.job("none").reason()).endsWith("which made no output 'dir-of-0'");
  }

  @Test
  void readersOfALargeDirectoryAreReleasedAsOthersEnd() {
    submit(SimDriver.job("split", Duration.ofSeconds(10), 0).output("dir-of-10000"));
    List<String> readers = IntStream.range(0, 23).mapToObj(n -> "r" + n).toList();
    readers.forEach(
        id ->
            submit(
                SimDriver.job(id, Duration.ofSeconds(10), 0)
                    .input(JobInput.outputOf("split", "dir-of-10000"))));
    fleet.time.runFor(Duration.ofSeconds(15));

    assertThat(readers).filteredOn(id -> a.job(id).node() != null).hasSize(18);
    assertThat(a.job("r22").reason()).startsWith("it waits for room");
    a.<Accepted>await(
        reply -> a.core().submit("other", job("mine").output("dir-of-30").build(), reply));
    fleet.time.runFor(Duration.ofMillis(100));
    a.submit("other", job("reader").weight(10_000).input(JobInput.outputOf("mine", "dir-of-30")));
    assertThat(fleet.time.runUntil(() -> !fleet.starts("reader").isEmpty(), LONG)).isTrue();
    assertThat(a.job("r22").reason())
        .as("the other tenant did not wait behind it")
        .startsWith("it waits for room");
    fleet.settle(LONG);
    assertThat(readers).allMatch(id -> a.job(id).state() == JobState.SUCCEEDED);
  }

  @Test
  void olderWorkerGetsNoJobThatMayHaveADirectory() {
    Set<String> known = new HashSet<>(Protocol.CURRENT.capabilities());
    known.removeAll(Set.of("directories", "inputs.mode"));
    Protocol older = new Protocol(4, 2, known);
    JobInput file = JobInput.uploaded("in", "ab".repeat(32));
    List<JobInput> many =
        IntStream.range(0, 257).mapToObj(n -> JobInput.uploaded("f" + n, "ab".repeat(32))).toList();

    assertThat(older.objection(job("j").input(file.withMode("755")).build())).isEmpty();
    assertThat(older.objection(job("j").input(file.withMode("600")).build())).isPresent();
    assertThat(older.objection(job("j").inputs(many).build())).isPresent();
    assertThat(older.objection(job("j").output("out").build())).isPresent();
  }
}
