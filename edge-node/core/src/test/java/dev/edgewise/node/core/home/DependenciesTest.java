package dev.edgewise.node.core.home;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.EveryNode;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Jobs that wait for others, in simulated time. */
class DependenciesTest {
  private static final Duration LONG = Duration.ofMinutes(10);
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final SimFleet fleet = new SimFleet(1);
  private final SimNode a = fleet.start("a");

  private static JobSpec.Builder job(String id) {
    return SimDriver.job(id, SECOND, 0);
  }

  private Job submit(JobSpec.Builder job) {
    return a.<Accepted>await(reply -> a.core().submit("default", job.build(), reply)).job();
  }

  @Test
  void jobGetsTheOutputOfTheAttemptThatSucceededAlsoAcrossARestart() {
    submit(job("early").output("out"));
    submit(SimDriver.job("flaky", Duration.ofSeconds(5), 1).retries(3).output("out"));
    Job accepted =
        submit(
            job("merge")
                .input(JobInput.outputOf("x", "early", "out"))
                .input(JobInput.outputOf("flaky", "out")));
    fleet.time.runFor(Duration.ofSeconds(8));
    a.crash();
    a.start();
    fleet.time.runFor(SECOND);
    assertThat(a.core().objectsInUse()).contains(a.job("early").produced().get(0).sha256());
    fleet.settle(LONG);

    assertThat(accepted.reason()).isEqualTo("it waits for 'early', 'flaky' to succeed");
    assertThat(fleet.starts("merge").get(0).inputs())
        .containsExactly(
            JobInput.uploaded("x", a.job("early").produced().get(0).sha256()),
            JobInput.uploaded("out", a.job("flaky").produced().get(0).sha256()));
    assertThat(a.job("merge").spec()).isEqualTo(accepted.spec());
    assertThat(a.core().objectsInUse()).isEmpty();
  }

  @Test
  void failureCancelsAllThatFollowsAndNamesItself() {
    fleet.checksPromises = false;
    submit(SimDriver.job("j0", Duration.ofSeconds(30), 1));
    submit(job("beside"));
    IntStream.range(1, 3_000)
        .forEach(n -> submit(job("j" + n).after("j" + (n - 1)).after("beside")));
    fleet.settle(LONG);

    assertThat(Stream.of("j1", "j2999", submit(job("late").after("j7")).id()))
        .allSatisfy(
            id -> {
              fleet.settle(LONG);
              assertThat(a.job(id).state()).isEqualTo(JobState.CANCELLED);
              assertThat(a.job(id).reason())
                  .isEqualTo("it needed the job 'j0', which ended as failed");
            });
    assertThat(a.job("beside").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void cancellingAWaitingJobCancelsWhatFollowsItAndNotWhatItNeeds() {
    submit(job("first"));
    submit(job("second").after("first"));
    submit(job("third").after("second"));

    a.cancel("second");
    fleet.settle(LONG);

    assertThat(a.job("first").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("second")).isEmpty();
    assertThat(a.job("third").reason())
        .isEqualTo("it needed the job 'second', which ended as cancelled");
  }

  @Test
  void outputsAreKeptOnlyForAJobThatReadsThem() {
    submit(job("first").output("out"));
    submit(SimDriver.job("slow", LONG, 0).weight(1).estimate(LONG));
    submit(job("notify").after("first").after("slow"));
    fleet.time.runFor(Duration.ofSeconds(30));

    assertThat(a.job("first").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(a.core().objectsInUse()).isEmpty();
  }

  @Test
  void copyForARevokedNodeIsCancelled() {
    JobSpec forAll = EveryNode.tagged(job("all").build());
    submit(EveryNode.copyFor("gone", forAll).toBuilder());
    submit(EveryNode.copyFor("away", forAll).toBuilder());

    a.<Boolean>await(
        reply -> {
          a.core().expel("gone"::equals);
          reply.ok(true);
        });
    fleet.time.runFor(SECOND);

    assertThat(a.job("all.gone").reason()).isEqualTo("its node was revoked");
    assertThat(a.job("all.away").state()).isEqualTo(JobState.QUEUED);
  }

  @Test
  void unknownJobOrOutputIsRefusedByName() {
    submit(job("first").output("out"));

    assertThatThrownBy(() -> submit(job("x").after("first").after("typo")))
        .hasMessageContaining("a has no job 'typo'");
    assertThatThrownBy(() -> submit(job("x").input(JobInput.outputOf("first", "typo"))))
        .hasMessageEndingWith("the job 'first' declares no output 'typo'");
    assertThatThrownBy(() -> job("x").after("x").build())
        .hasMessage("the job 'x' cannot wait for itself");
  }

  @Test
  void chainBehindAnUrgentJobOvertakesABacklog() {
    IntStream.range(0, 20).forEach(n -> submit(job("other-" + n).weight(10).estimate(SECOND)));
    submit(job("first").estimate(SECOND));
    submit(job("second").estimate(SECOND).after("first"));

    submit(job("urgent").estimate(SECOND).after("second").weight(1_000));
    fleet.time.runFor(Duration.ofSeconds(5));

    assertThat(a.job("urgent").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(a.job("first").spec().weight()).isOne();
  }

  @Test
  void drainRunsAGraphToItsEndElsewhereAndNamesAJobThatHoldsItUp() {
    fleet.start("b");
    submit(job("first").output("out"));
    submit(job("gang").workers(1).input(JobInput.outputOf("first", "out")));
    submit(job("stuck").require("has", "nothing"));
    submit(job("behind").after("stuck"));

    a.drain();
    fleet.time.runFor(Duration.ofSeconds(20));
    assertThat(a.drain().obstacle())
        .contains("the job 'stuck' waits, and other jobs here wait for it");
    a.cancel("stuck");
    fleet.time.runFor(Duration.ofSeconds(20));

    assertThat(a.drain().done()).isTrue();
    assertThat(fleet.starts("gang")).extracting(SimDriver.Start::node).containsExactly("b");
  }
}
