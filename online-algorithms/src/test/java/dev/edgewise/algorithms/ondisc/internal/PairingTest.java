package dev.edgewise.algorithms.ondisc.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Fairness;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs a queue on a model of a machine, whose cores and disk are shared evenly when overloaded. */
class PairingTest {
  private static final long SECOND = 1_000_000;
  private static final long STEP = 10_000;
  private static final Map<String, Footprint> TRUTH =
      Map.of(
          "compute",
          new Footprint(0.5, 0),
          "write",
          new Footprint(0.03, 0.95),
          "sleep",
          Footprint.NONE);

  private static final class Job {
    final String kind;
    final long work;
    final int weight;
    double done;
    long ran;
    long endedAt;

    Job(String kind, long work, int weight) {
      this.kind = kind;
      this.work = work;
      this.weight = weight;
    }

    Request request() {
      return new Request(
          "tenant",
          weight,
          new Needs(1, 0, 0, true),
          SizeClass.of(SizeClass.Scale.SLOWNESS, "tenant", kind),
          1);
    }
  }

  private static final class Machine implements NodeQueue.Host<Job> {
    final SizeModel model = new SizeModel(SECOND);
    final Set<String> learned = new HashSet<>();
    final int slots;
    final boolean pairs;
    final NodeQueue<Job> queue;

    Machine(int slots, boolean pairs) {
      this.slots = slots;
      this.pairs = pairs;
      queue = new NodeQueue<>(slots, Fairness.NONE, model, this);
    }

    long makespan(List<Job> jobs) {
      jobs.forEach(job -> queue.add(job, job.request(), 0));
      long now = 0;
      while (!queue.jobs().isEmpty()) {
        List<Job> running = queue.plan(now, slots, new Resources(slots, 0, 0, 1_000));
        assertThat(running).as("no slot idles").hasSize(Math.min(slots, queue.jobs().size()));
        Footprint load =
            running.stream()
                .map(job -> TRUTH.get(job.kind))
                .reduce(Footprint.NONE, Footprint::plus);
        now += STEP;
        for (Job job : running) {
          advance(job, load, now);
        }
      }
      return now;
    }

    private void advance(Job job, Footprint load, long now) {
      double crowding =
          job.kind.equals("compute")
              ? load.processor()
              : job.kind.equals("write") ? load.disk() : 1;
      job.ran += STEP;
      job.done += STEP / Math.max(1, crowding);
      if (job.done >= job.work) {
        job.endedAt = now;
        queue.remove(job, now);
        learned.add(job.kind);
        observed(job, new Observation(job.request().sizeClass(), 0, job.ran, true));
      }
    }

    @Override
    public boolean hasStarted(Job job) {
      return true;
    }

    @Override
    public long ran(Job job) {
      return job.ran;
    }

    @Override
    public long turn() {
      return SECOND;
    }

    @Override
    public double share(String tenant) {
      return 1;
    }

    @Override
    public void observed(Job job, Observation observation) {
      model.observe(observation);
      queue.learned(observation.sizeClass());
    }

    @Override
    public Optional<String> kind(Job job) {
      return pairs ? Optional.of(job.kind) : Optional.empty();
    }

    @Override
    public Optional<Footprint> footprint(String kind) {
      return Optional.of(TRUTH.get(kind)).filter(known -> learned.contains(kind));
    }
  }

  private static List<Job> jobs(String kind, int count, double seconds) {
    return Stream.generate(() -> new Job(kind, Math.round(seconds * SECOND), 1))
        .limit(count)
        .toList();
  }

  private static List<Job> inOrder(List<Job> first, List<Job> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  @ParameterizedTest
  @CsvSource({"2, 1, 1", "2, 0.5, 1", "2, 2, 1", "4, 1, 0.5"})
  void theDiskWorksFromTheStartThoughItsJobsCameLast(int slots, double computing, double writing) {
    int computers = (int) Math.round(20 * writing / computing) * slots / 2;
    Supplier<List<Job>> batch =
        () -> inOrder(jobs("compute", computers, computing), jobs("write", 20, writing));
    double least = 20 * writing * SECOND;

    assertThat(new Machine(slots, true).makespan(batch.get()) / least).isLessThan(1.12);
    assertThat(new Machine(slots, false).makespan(batch.get()) / least).isGreaterThan(1.25);
  }

  @Test
  void mixedBatchesEndSoonerOnAverageAndNoneMuchLater() {
    double[] ratios =
        LongStream.range(0, 30)
            .mapToDouble(
                seed -> {
                  int slots = 2 + (int) (seed % 3);
                  return (double) new Machine(slots, true).makespan(mixed(seed))
                      / new Machine(slots, false).makespan(mixed(seed));
                })
            .toArray();

    assertThat(DoubleStream.of(ratios).max().orElseThrow()).isLessThan(1.03);
    assertThat(DoubleStream.of(ratios).average().orElseThrow()).isLessThan(0.92);
  }

  private static List<Job> mixed(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    List<Job> all = new ArrayList<>();
    for (String kind : List.of("compute", "write", "sleep")) {
      all.addAll(
          jobs(kind, random.nextInt(kind.equals("sleep") ? 1 : 10, 40), random.nextDouble(0.2, 1)));
    }
    Collections.shuffle(all, new Random(seed));
    return all;
  }

  @Test
  void aJobWithAWeightIsNotHeldBack() {
    Machine machine = new Machine(2, true);
    machine.learned.addAll(TRUTH.keySet());
    List<Job> urgent = List.of(new Job("write", SECOND, 3), new Job("write", SECOND, 3));

    machine.makespan(inOrder(jobs("compute", 10, 1), urgent));

    assertThat(urgent.get(1).endedAt).isEqualTo(urgent.get(0).endedAt);
  }
}
