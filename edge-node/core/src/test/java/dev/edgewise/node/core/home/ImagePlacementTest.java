package dev.edgewise.node.core.home;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.node.Containment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ImagePlacementTest {
  private static final String IMAGE = "example.org/app:1";
  private static final Containment PULLS = new Containment(false, true, List.of("example.org/"));
  private static final Containment PULLS_NOTHING = new Containment(false, true, List.of());
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final SimFleet fleet = new SimFleet(1);

  private SimNode start(String name, Containment terms, boolean hasImage) {
    SimNode node =
        fleet.start(
            name,
            settings -> {
              settings.containment = terms;
              if (hasImage) {
                settings.images.add(ImageName.parse(IMAGE));
              }
            });
    fleet.time.runFor(Duration.ofSeconds(2));
    return node;
  }

  private Job run(SimNode home, JobSpec.Builder job) {
    home.submit(job.image(IMAGE));
    fleet.time.runFor(SECOND);
    fleet.settle(Duration.ofMinutes(10));
    return home.job(job.build().id());
  }

  @Test
  void jobGoesWhereItsImageIs() {
    SimNode home = start("home", PULLS, false);
    start("holder", PULLS, true);

    assertThat(run(home, SimDriver.job("j", SECOND, 0)).node()).isEqualTo("holder");
    assertThat(home.settings.images).isEmpty();
  }

  @Test
  void jobPullsWhenThatIsSoonerThanWaiting() {
    SimNode home = start("home", PULLS, false);
    SimNode holder = start("holder", PULLS, true);
    holder.submit(
        SimDriver.job("long", Duration.ofMinutes(5), 0)
            .preemptible(false)
            .require("node", "holder"));
    fleet.time.runFor(Duration.ofSeconds(2));

    Job job = run(home, SimDriver.job("j", SECOND, 0));

    assertThat(job.node()).isEqualTo("home");
    assertThat(Duration.between(job.submittedAt(), job.startedAt()).toSeconds()).isEqualTo(8);
  }

  @Test
  void jobWaitsForTheOnlyNodeThatCanGetItsImage() {
    SimNode home = start("home", PULLS_NOTHING, false);
    start("plain", Containment.NONE, false);
    SimNode holder = start("holder", PULLS_NOTHING, true);
    holder.submit(
        SimDriver.job("long", Duration.ofMinutes(5), 0)
            .preemptible(false)
            .require("node", "holder"));
    fleet.time.runFor(Duration.ofSeconds(2));

    assertThat(run(home, SimDriver.job("j", SECOND, 0)))
        .extracting(Job::state, Job::node)
        .containsExactly(JobState.SUCCEEDED, "holder");
  }

  @Test
  void imageThatNoNodeCanGetFailsTheJob() {
    Job job = run(start("home", PULLS_NOTHING, false), SimDriver.job("j", SECOND, 0));

    assertThat(job.state()).isEqualTo(JobState.FAILED);
    assertThat(job.reason()).contains("may not pull");
  }

  @Test
  void gangTakesTheNodesThatCanGetItsImage() {
    SimNode home = start("a", PULLS_NOTHING, false);
    start("b", PULLS, false);
    start("c", PULLS_NOTHING, true);

    Job gang = run(home, SimDriver.job("g", SECOND, 0).workers(2));

    assertThat(gang.state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(gang.workerNodes()).containsExactlyInAnyOrder("b", "c");
  }

  @Test
  void jobThatIsCancelledDuringItsPullNeverStarts() {
    SimNode home = start("home", PULLS, false);
    home.submit(SimDriver.job("j", SECOND, 0).image(IMAGE));
    fleet.time.runFor(SECOND);

    home.cancel("j");
    fleet.time.runFor(Duration.ofMinutes(1));

    assertThat(fleet.starts("j")).isEmpty();
    assertThat(home.attemptsWithInputs()).isZero();
  }
}
