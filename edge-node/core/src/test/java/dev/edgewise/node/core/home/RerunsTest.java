package dev.edgewise.node.core.home;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.api.internal.Rerun;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Pipelines that are accepted whole, and what is run again of them, in simulated time. */
class RerunsTest {
  private static final Duration LONG = Duration.ofHours(1);
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final JobFilter PIPELINE =
      new JobFilter(
          "default",
          null,
          Long.MAX_VALUE,
          1,
          new JobFilter.Criteria(List.of(), Map.of("pipeline", "p"), null));

  private final SimFleet fleet = new SimFleet(1);
  private final SimNode a = fleet.start("a");

  private static JobSpec.Builder job(String id) {
    return SimDriver.job(id, SECOND, 0);
  }

  private List<Accepted> submit(JobSpec.Builder... jobs) {
    Pipeline pipeline = new Pipeline("p", Stream.of(jobs).map(JobSpec.Builder::build).toList());
    return a.await(reply -> a.core().submit("default", pipeline, reply));
  }

  private List<String> rerun(String... ids) {
    List<String> made =
        a.ask("a", new Queries.RerunJobs(PIPELINE, List.of(ids))).items().stream()
            .map(Rerun.Item::id)
            .toList();
    fleet.settle(LONG);
    return made;
  }

  /** Loses what is running, which fails no attempt of a job that is run again. */
  private void crashWhileRunning(String id) {
    assertThat(fleet.time.runUntil(() -> !fleet.starts(id).isEmpty(), LONG)).isTrue();
    a.crash();
    a.start();
    fleet.settle(LONG);
  }

  @Test
  void pipelineIsAcceptedWholeOrNotAtAll() {
    assertThatThrownBy(() -> submit(job("first"), job("second").after("typo")))
        .hasMessageContaining("job 'second': a has no job 'typo'");
    assertThatThrownBy(() -> submit(job("x").after("y.1"), job("y").array("0-3").after("x")))
        .hasMessage("jobs wait for each other in a cycle: x -> y -> x");
    assertThat(a.core().unfinishedJobs()).isZero();

    assertThat(submit(job("second").after("first"), job("first"))).allMatch(Accepted::isNew);
    assertThatThrownBy(() -> submit(job("third"), job("first").weight(2)))
        .hasMessageContaining("'first' belongs to a job with other content");
    assertThat(submit(job("first"), job("third").after("second")))
        .extracting(Accepted::isNew)
        .containsExactly(false, true);
    fleet.settle(LONG);

    assertThat(a.job("third").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("first")).hasSize(1);
  }

  @Test
  void onlyWhatFailedAndWhatFollowedFromItIsRepeated() {
    submit(
        job("split").output("dir-of-4"),
        job("map")
            .input(JobInput.outputOf("split", "dir-of-4").withEach(true))
            .parallel(1)
            .output("out"),
        job("merge").input(JobInput.outputOf("parts", "map", "out")),
        job("third-task").after("map.2"),
        job("notify").after("merge").after("split"));
    a.submit(job("untagged").after("notify"));
    a.submit(job("unwanted").after("merge"));
    fleet.time.runFor(Duration.ofMillis(100));
    a.cancel("unwanted");
    crashWhileRunning("map.2");
    assertThat(a.job("map").reason())
        .startsWith("1 of 4 tasks did not succeed: 2; task 2 ended as lost (");

    assertThat(rerun())
        .containsExactlyInAnyOrder(
            "map.rerun1", "merge.rerun1", "third-task.rerun1", "notify.rerun1", "untagged.rerun1");

    assertThat(fleet.starts("map.rerun1.1")).isEmpty();
    assertThat(a.job("map.rerun1").tasks()).isEqualTo(Map.of("succeeded", 4L));
    assertThat(fleet.starts("merge.rerun1").get(0).inputs())
        .extracting(JobInput::sha256)
        .containsExactlyElementsOf(
            Stream.of("map.0", "map.1", "map.rerun1.2", "map.3")
                .map(id -> a.job(id).produced().get(0).sha256())
                .toList());
    assertThat(a.job("merge").state()).isEqualTo(JobState.CANCELLED);
    assertThat(a.job("merge").reason()).endsWith("; it was run again as 'merge.rerun1'");
    assertThat(a.ask("a", new Queries.CountJobs(PIPELINE, Duration.ZERO)).byState())
        .isEqualTo(Map.of("succeeded", 5L));
    assertThat(rerun()).isEmpty();
    assertThat(
            a.ask("a", new Queries.CountJobs(PIPELINE.forTasksOf("map"), Duration.ZERO)).byState())
        .isEqualTo(Map.of("succeeded", 4L));

    a.submit(job("later").input(JobInput.outputOf("parts", "map", "out")));
    fleet.time.runFor(SECOND);
    fleet.settle(LONG);
    assertThat(fleet.starts("later").get(0).inputs())
        .isEqualTo(fleet.starts("merge.rerun1").get(0).inputs());
  }

  @Test
  void pipelineThatCanNeverFitOrNamesATaskBeyondItsArrayIsRefusedForGood() {
    SimNode small =
        fleet.start("small", settings -> settings.limit = new QueueLimit(2, Long.MAX_VALUE));
    Pipeline three =
        new Pipeline("p", Stream.of("x", "y", "z").map(id -> job(id).build()).toList());

    assertThatThrownBy(
            () -> small.<Pipeline.Plan>await(reply -> small.core().plan("default", three, reply)))
        .hasMessageContaining("small can never hold these 3 jobs at once");
    assertThatThrownBy(() -> submit(job("row").array("0-1"), job("last").after("row.7")))
        .hasMessageContaining("no job 'row.7'");
  }

  @Test
  void newJobPassesOverAnIdThatIsTaken() {
    submit(SimDriver.job("x", SECOND, 1), SimDriver.job("x.rerun1", SECOND, 1));
    fleet.settle(LONG);

    assertThat(rerun("x")).containsExactly("x.rerun2");
    assertThat(rerun("x.rerun1")).containsExactly("x.rerun3");
  }

  @Test
  void jobsOfADrainedHomeKeepToEachOtherBesideTheirNamesakes() {
    fleet.allowNamesakes();
    SimNode field = fleet.start("field");
    JobSpec.Builder reads = job("last").after("middle").input(JobInput.outputOf("first", "out"));
    submit(job("first").output("out").require("node", "a"), job("middle").after("first"), reads);
    fleet.settle(LONG);
    field.submit(job("first").output("out").retries(1).require("node", "field"));
    fleet.time.runFor(Duration.ofMillis(100));
    field.submit(job("middle").after("first").weight(2));
    fleet.time.runFor(Duration.ofMillis(100));
    field.submit(reads);
    fleet.time.runFor(Duration.ofMillis(100));
    field.cancel("middle");
    fleet.settle(LONG);
    field.drain();
    fleet.time.runFor(Duration.ofSeconds(10));

    assertThat(rerun("middle@field")).containsExactly("middle@field.rerun1", "last@field.rerun1");
    assertThat(fleet.starts("last@field.rerun1").get(0).inputs())
        .extracting(JobInput::sha256)
        .containsExactly(a.job("first@field").produced().get(0).sha256())
        .doesNotContain(a.job("first").produced().get(0).sha256());
  }

  @Test
  void jobThatNeedsTwoFailuresRunsOnceBothHaveBeenRepeated() {
    submit(job("x"), job("y").after("gate"), job("gate"), job("both").after("x").after("y"));
    a.cancel("x");
    a.cancel("y");
    fleet.settle(LONG);

    assertThat(rerun()).as("what its owner cancelled did not fail").isEmpty();
    assertThat(rerun("x")).containsExactly("x.rerun1", "both.rerun1");
    assertThat(a.job("both.rerun1").reason())
        .isEqualTo("it needed the job 'y', which ended as cancelled");
    assertThat(rerun("y")).containsExactly("y.rerun1", "both.rerun2");
    assertThat(a.job("both.rerun2").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void idStandsForItsLatestRun() {
    submit(SimDriver.job("broken", SECOND, 1));
    fleet.settle(LONG);

    assertThat(rerun("broken")).containsExactly("broken.rerun1");
    assertThat(rerun("broken")).containsExactly("broken.rerun2");
  }
}
