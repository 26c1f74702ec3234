package dev.edgewise.node.core.home;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimJobFiles;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Arrays, in simulated time. */
class ArraysTest {
  private static final Duration LONG = Duration.ofHours(1);
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final SimFleet fleet = new SimFleet(1);
  private final SimNode a = fleet.start("a", settings -> settings.slots = 4);

  private static JobSpec.Builder job(String id) {
    return SimDriver.job(id, SECOND, 0).estimate(SECOND);
  }

  private Accepted submit(JobSpec.Builder job) {
    return a.await(reply -> a.core().submit("default", job.build(), reply));
  }

  private Job get(String id) {
    return a.ask("a", new Queries.GetJob("default", id, Duration.ZERO)).job();
  }

  private static JobFilter tasksOf(String array, JobState... states) {
    return new JobFilter(
        "default",
        null,
        Long.MAX_VALUE,
        100,
        new JobFilter.Criteria(List.of(states), Map.of("array", array), null));
  }

  private List<String> listed(JobFilter filter) {
    Queries.Listing page = a.ask("a", new Queries.ListJobs(filter));
    List<String> ids =
        new ArrayList<>(page.jobs().stream().map(keyed -> keyed.job().id()).toList());
    if (page.more()) {
      long last = page.jobs().get(ids.size() - 1).key();
      ids.addAll(
          listed(new JobFilter(filter.tenant(), null, last, filter.limit(), filter.criteria())));
    }
    return ids;
  }

  @Test
  void millionTasksAreOneRowAndAWindowOfJobs() {
    Job accepted = submit(job("big").array("0-999999")).job();
    fleet.time.runFor(Duration.ofMillis(2_500));

    assertThat(accepted.tasks()).isEqualTo(Map.of("queued", 1_000_000L));
    assertThat(get("big").state()).isEqualTo(JobState.RUNNING);
    assertThat(get("big").tasks())
        .isEqualTo(Map.of("succeeded", 8L, "running", 4L, "queued", 999_988L));
    assertThat(a.core().unfinishedJobs()).isEqualTo(257);
    assertThat(a.core().tasksToCome()).isEqualTo(1_000_000 - 8 - 256);
    assertThat(listed(new JobFilter(null, null, Long.MAX_VALUE, 100))).containsExactly("big");
    assertThat(listed(tasksOf("big", JobState.SUCCEEDED))).hasSize(8);
    assertThat(get("big.999999").state()).isEqualTo(JobState.QUEUED);
    assertThat(fleet.starts("big.3").get(0).env()).containsEntry("EDGEWISE_INDEX", "3");

    a.cancel("big");
    fleet.settle(LONG);

    assertThat(get("big").tasks()).isEqualTo(Map.of("succeeded", 8L, "cancelled", 999_992L));
    assertThat(get("big.999999").state()).isEqualTo(JobState.CANCELLED);
    assertThatThrownBy(() -> get("big.1000000")).hasMessageContaining("no job");
  }

  @Test
  void capHoldsAndEachTaskRunsOnceAcrossARestart() {
    submit(job("few").array("1,5-9:2,20").parallel(2).retries(1));
    fleet.time.runFor(Duration.ofMillis(1_500));
    assertThat(get("few").tasks()).isEqualTo(Map.of("succeeded", 2L, "running", 2L, "queued", 1L));

    a.crash();
    a.start();
    fleet.settle(LONG);

    assertThat(get("few").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(listed(tasksOf("few")))
        .containsExactly("few.20", "few.9", "few.7", "few.5", "few.1");
    assertThat(fleet.starts("few.1")).hasSize(1);
  }

  @Test
  void filesOfADirectoryGoToOneTaskEachAndTheirOutputsAreGatheredInOrder() {
    submit(job("split").output("dir-of-11"));
    submit(
        job("map")
            .input(SimJobFiles.INPUT)
            .input(JobInput.outputOf("pieces", "split", "dir-of-11").withEach(true))
            .output("out")
            .output("log"));
    submit(job("merge").input(JobInput.outputOf("parts", "map", "out")));
    fleet.settle(LONG);

    SimDriver.Start third = fleet.starts("map.3").get(0);
    assertThat(third.inputs()).extracting(JobInput::name).containsExactly("in", "pieces/3");
    assertThat(third.env()).containsEntry("EDGEWISE_FILE", "pieces/3");
    assertThat(fleet.starts("merge").get(0).inputs())
        .containsExactlyElementsOf(
            IntStream.range(0, 11)
                .mapToObj(
                    n ->
                        JobInput.uploaded(
                            "parts/%02d/out".formatted(n),
                            get("map." + n).produced().get(0).sha256()))
                .toList());
  }

  @Test
  void taskCanBeCancelledOrWaitedForBeforeItsTurn() {
    submit(job("row").array("0-5").parallel(1));
    submit(job("needs-4").after("row.4"));
    submit(job("needs-3").after("row.3"));
    submit(job("needs-all").after("row"));

    assertThat(a.ask("a", new Queries.CancelJob("default", "row.3")).job().state())
        .isEqualTo(JobState.CANCELLED);
    fleet.settle(LONG);

    assertThat(fleet.starts("row.3")).isEmpty();
    assertThat(get("row").reason()).isEqualTo("1 of 6 tasks did not succeed: 3");
    assertThat(Stream.of("needs-4", "needs-3", "needs-all").map(id -> get(id).state()))
        .containsExactly(JobState.SUCCEEDED, JobState.CANCELLED, JobState.CANCELLED);
  }

  @Test
  void cancellingTheQueuedTasksLetsTheRunningOnesFinish() {
    submit(job("big").array("0-9999"));
    submit(job("late").after("big.9000"));
    fleet.time.runFor(Duration.ofMillis(500));

    assertThat(a.ask("a", new Queries.CancelJobs(tasksOf("big", JobState.QUEUED))).byState())
        .isEqualTo(Map.of("cancelled", 9_996L));
    assertThat(a.ask("a", new Queries.CountJobs(tasksOf("big"), Duration.ofSeconds(30))).byState())
        .isEqualTo(Map.of("succeeded", 4L, "cancelled", 9_996L));
    fleet.settle(LONG);
    assertThat(get("late").reason())
        .isEqualTo("it needed the job 'big.9000', which its array never ran");
  }

  @Test
  void arrayStopsAfterTooManyFailures() {
    fleet.checksPromises = false;
    submit(SimDriver.job("broken", Duration.ofMillis(1), 1).array("0-999999"));
    fleet.settle(LONG);

    assertThat(get("broken").reason())
        .isEqualTo(
            "1000000 of 1000000 tasks did not succeed: 0-999999; task 0 ended as failed (a#1); it stopped after 10000 tasks did not succeed");
    assertThat(get("broken").tasks().get("failed")).isBetween(10_000L, 10_256L);
  }

  @Test
  void idsOfTasksAreNeverSharedWithOtherJobs() {
    submit(job("old.7"));
    submit(job("new.txt"));
    submit(job("new").array("0-999"));

    assertThatThrownBy(() -> submit(job("old").array("0-9")))
        .hasMessageContaining("the job 'old.7'");
    assertThatThrownBy(() -> submit(job("new.900")))
        .hasMessageContaining("kept for a task of the array 'new'");
    assertThatThrownBy(() -> submit(job("x").tag("array", "new")))
        .hasMessageContaining("kept for the tasks");
    assertThat(submit(job("new").array("0-999")).isNew()).isFalse();
  }

  @Test
  void arrayAndANamesakeOfItsTaskThatAreSentTogetherAreNotBothAccepted() {
    List<Integer> statuses = new ArrayList<>();
    for (int n = 0; n < 2; n++) {
      List<JobSpec> pair = List.of(job("x" + n).array("0-3").build(), job("x" + n + ".2").build());
      a.submit(pair.get(n), statuses::add);
      a.submit(pair.get(1 - n), statuses::add);
    }
    fleet.time.runFor(SECOND);
    fleet.settle(LONG);

    assertThat(statuses).containsExactlyInAnyOrder(202, 202, 409, 409);
  }

  @Test
  void arrayThatCouldNeverRunIsRefused() {
    assertThatThrownBy(() -> job("x").array("0-3").secret("EDGEWISE_INDEX", "s").build())
        .hasMessageContaining("an array sets EDGEWISE_INDEX");
    assertThatThrownBy(() -> job("x").array("0-3").after("x.1").build())
        .hasMessage("the array 'x' cannot wait for its own task");
  }

  @Test
  void arraysThatFillTheQueueStillEnd() {
    SimNode small =
        fleet.start("small", settings -> settings.limit = new QueueLimit(2, Long.MAX_VALUE));
    small.submit(job("one").array("0-4"));
    small.submit(job("two").array("0-4"));
    fleet.time.runFor(SECOND);
    fleet.settle(LONG);

    assertThat(Stream.of("one", "two").map(id -> small.job(id).state()))
        .containsOnly(JobState.SUCCEEDED);
  }

  @Test
  void drainRunsAnArrayToItsEndElsewhereAndHandsOnItsTasks() {
    SimNode b = fleet.start("b");
    submit(job("row").array("0-19").parallel(2));
    a.drain();
    fleet.time.runFor(Duration.ofMinutes(1));

    assertThat(a.drain().done()).isTrue();
    assertThat(b.job("row").tasks()).isEqualTo(Map.of("succeeded", 20L));
    assertThat(b.job("row.19").node()).isEqualTo("b");
  }
}
