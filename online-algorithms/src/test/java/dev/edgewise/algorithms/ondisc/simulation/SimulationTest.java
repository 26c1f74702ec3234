package dev.edgewise.algorithms.ondisc.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.RandomInstances;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.offline.ExactOptimum;
import dev.edgewise.algorithms.ondisc.simulation.Simulation.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SimulationTest {
  private static final Settings ONDISC = Settings.plain(Policy.ONDISC);

  @Property(seed = "1")
  void acceptedQuotesAddUpToTheFinalCost(@ForAll long seed, @ForAll boolean faster) {
    Settings settings = new Settings(Policy.ONDISC, faster ? new Speed(11, 10) : Speed.ONE, 0);
    Outcome outcome = Simulation.run(RandomInstances.anySmall(seed, 150), settings);
    assertThat(outcome.quoted()).isEqualTo(outcome.cost());
  }

  @Property(seed = "1", tries = 400)
  void scheduleIsFeasibleAndExplainsTheCost(
      @ForAll long seed, @ForAll Policy policy, @ForAll boolean fair, @ForAll boolean faster) {
    Instance instance = RandomInstances.anySmall(seed, 40);
    Speed speed = faster ? new Speed(3, 2) : Speed.ONE;
    Settings settings = new Settings(policy, speed, fair ? 0.3 : 0);
    List<Piece> pieces = schedule(instance, settings);

    long cost = 0;
    Map<Integer, List<Piece>> byJob = pieces.stream().collect(Collectors.groupingBy(Piece::job));
    for (int index = 0; index < instance.jobs().size(); index++) {
      Job job = instance.jobs().get(index);
      List<Piece> own = byJob.get(index);
      int server = own.get(0).server();
      assertThat(own).allMatch(piece -> piece.server() == server && piece.start() < piece.end());
      assertThat(own.get(0).start())
          .isGreaterThanOrEqualTo(job.arrival(server) * speed.numerator());
      assertThat(own.stream().mapToLong(piece -> piece.end() - piece.start()).sum())
          .isEqualTo(job.processing().on(server) * speed.denominator());
      long end = own.get(own.size() - 1).end();
      cost +=
          job.weight() * (end + (job.download().on(server) - job.release()) * speed.numerator());
    }
    Map<Integer, Piece> lastOnServer = new HashMap<>();
    for (Piece piece : pieces) {
      Piece before = lastOnServer.put(piece.server(), piece);
      if (before != null && instance.servers().get(piece.server()).queue()) {
        assertThat(piece.start())
            .isGreaterThanOrEqualTo(before.end() + (before.job() == piece.job() ? 1 : 0));
      }
    }
    assertThat(Simulation.run(instance, settings).cost()).isEqualTo(cost);
  }

  @Property(seed = "1")
  void onDiscMatchesItsDefinitionPlayedOutTickByTick(@ForAll long seed) {
    Instance instance = RandomInstances.anySmall(seed, 20);
    List<List<Job>> assigned =
        instance.servers().stream().<List<Job>>map(server -> new ArrayList<>()).toList();
    long total = 0;
    for (Job job : instance.jobs()) {
      int best = -1;
      long least = Long.MAX_VALUE;
      for (int server = 0; server < assigned.size(); server++) {
        if (job.runsOn(server)) {
          List<Job> with = Stream.concat(assigned.get(server).stream(), Stream.of(job)).toList();
          long added =
              instance.servers().get(server).queue()
                  ? tickByTick(with, server) - tickByTick(assigned.get(server), server)
                  : job.weight() * job.soloTime(server);
          if (added < least) {
            least = added;
            best = server;
          }
        }
      }
      assigned.get(best).add(job);
      total += least;
    }
    assertThat(Simulation.run(instance, ONDISC).cost()).isEqualTo(total);
  }

  @Property(seed = "1")
  void laterJobsDoNotChangeEarlierDispatches(@ForAll long seed, @ForAll Policy policy) {
    // The others choose a job's server after its release, when later jobs are known.
    Assume.that(policy.isLive() && policy != Policy.ONDISC_PLUS);
    Instance whole = RandomInstances.anySmall(seed, 40);
    Instance start =
        new Instance(whole.servers(), whole.jobs().subList(0, (whole.jobs().size() + 1) / 2));
    assertThat(serverByJob(whole, policy)).containsAllEntriesOf(serverByJob(start, policy));
  }

  @Property(seed = "1")
  void extraSpeedKeepsTheGuaranteeWhenUploadsAreFree(@ForAll long seed) {
    Instance instance = RandomInstances.withoutUploads(RandomInstances.anySmall(seed, 9));
    long optimum = ExactOptimum.of(instance).orElseThrow();
    for (int tenths : new int[] {1, 5, 9}) {
      Speed speed = new Speed(10 + tenths, 10);
      long steps = Simulation.run(instance, new Settings(Policy.ONDISC, speed, 0)).cost();
      double epsilon = tenths / 10.0;
      assertThat(speed.ticks(steps).doubleValue())
          .isLessThanOrEqualTo(2 * (1 + epsilon) / epsilon * optimum);
    }
  }

  @Test
  void fairnessRescuesAJobThatAStreamWouldStarve() {
    Ticks none = Ticks.zero(1);
    List<Job> jobs = new ArrayList<>(List.of(new Job("large", 0, 1, Ticks.of(50), none, none)));
    for (int index = 0; index < 1000; index++) {
      jobs.add(new Job("small" + index, 10L * index, 1, Ticks.of(10), none, none));
    }
    Instance instance = new Instance(RandomInstances.edgeServers(1), jobs);

    Outcome plain = Simulation.run(instance, ONDISC);
    Outcome fair = Simulation.run(instance, new Settings(Policy.ONDISC, Speed.ONE, 0.2));

    assertThat(plain.maxSlowdown()).isEqualTo(10_050 / 50.0);
    assertThat(fair.maxSlowdown()).isLessThan(15);
    assertThat(fair.jainIndex()).isGreaterThan(0.9);
    assertThat(plain.jainIndex()).isLessThan(0.1);
    assertThat(fair.cost()).isGreaterThan(plain.cost());
  }

  @Test
  void burstStillUploadingIsQuotedFromForecasts() {
    // Playing out every upload for every quote would take billions of steps here.
    int count = 50_000;
    Job job = new Job("same", 0, 1, Ticks.of(1), Ticks.of(5), Ticks.zero(1));
    Outcome outcome =
        Simulation.run(
            new Instance(RandomInstances.edgeServers(1), Collections.nCopies(count, job)), ONDISC);
    assertThat(outcome.quoted()).isEqualTo(5L * count + count * (count + 1L) / 2);
  }

  @Test
  void costBeyondSixtyFourBitsIsRefused() {
    Job huge =
        new Job("huge", 0, Job.MAX_WEIGHT, Ticks.of(Ticks.MAX), Ticks.zero(1), Ticks.zero(1));
    Instance instance = new Instance(RandomInstances.edgeServers(1), List.of(huge));
    assertThatThrownBy(() -> Simulation.run(instance, ONDISC))
        .isInstanceOf(ArithmeticException.class);
  }

  private static List<Piece> schedule(Instance instance, Settings settings) {
    List<Piece> pieces = new ArrayList<>();
    Simulation.run(instance, settings, pieces::add, released -> {});
    return pieces;
  }

  private static Map<Integer, Integer> serverByJob(Instance instance, Policy policy) {
    return schedule(instance, Settings.plain(policy)).stream()
        .collect(Collectors.toMap(Piece::job, Piece::server, (a, b) -> a));
  }

  private static long tickByTick(List<Job> given, int server) {
    List<Job> jobs =
        given.stream().sorted(Comparator.comparingLong(job -> job.arrival(server))).toList();
    long[] left = jobs.stream().mapToLong(job -> job.processing().on(server)).toArray();
    long cost = 0;
    int unfinished = jobs.size();
    for (long tick = 0; unfinished > 0; tick++) {
      int densest = -1;
      for (int i = 0; i < left.length && jobs.get(i).arrival(server) <= tick; i++) {
        if (left[i] > 0
            && (densest < 0
                || jobs.get(i).weight() * left[densest] > jobs.get(densest).weight() * left[i])) {
          densest = i;
        }
      }
      if (densest >= 0 && --left[densest] == 0) {
        Job job = jobs.get(densest);
        cost += job.weight() * (tick + 1 + job.download().on(server) - job.release());
        unfinished--;
      }
    }
    return cost;
  }
}
