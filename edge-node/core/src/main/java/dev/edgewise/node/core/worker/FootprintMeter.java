package dev.edgewise.node.core.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.internal.Footprint;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.learning.Footprints;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.ResourceUsage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Follows how crowded the machine is while each command runs, for the footprints to learn from. */
final class FootprintMeter {
  /** The load on each resource, summed over the time for which an attempt was to run. */
  private record Crowding(double micros, double processor, double disk) {
    Crowding plus(Crowding later) {
      return new Crowding(micros + later.micros, processor + later.processor, disk + later.disk);
    }
  }

  /** An attempt that has been planned. Its kind is kept, since every plan would hash it again. */
  private static final class Followed {
    final Optional<String> kind;
    Crowding crowding = new Crowding(0, 0, 0);

    Followed(Optional<String> kind) {
      this.kind = kind;
    }
  }

  private final Loop loop;
  private final Map<Attempt, Followed> followed = new HashMap<>();
  private @Nullable Footprints model;
  private List<Followed> running = List.of();
  private Footprint load = Footprint.NONE;
  private long countedUntilMicros;

  FootprintMeter(Loop loop) {
    this.loop = loop;
  }

  /** Until this is called, no job has a kind and nothing is followed. */
  void use(Footprints footprints) {
    model = footprints;
  }

  /**
   * Returns the name under which a command's footprint is learned. Each tenant has names of its
   * own, and they are hashed, since any tenant can read the model.
   */
  Optional<String> kindOf(Attempt job) {
    if (model == null || job.spec.handler() != null) {
      return Optional.empty();
    }
    String name = job.request.tenant() + "/" + job.kind.narrow();
    return Optional.of(UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString());
  }

  Optional<Footprint> footprintOf(String kind) {
    return model == null ? Optional.empty() : model.of(kind);
  }

  void planned(List<Attempt> jobs) {
    if (model != null) {
      catchUp();
      running =
          jobs.stream()
              .map(job -> followed.computeIfAbsent(job, first -> new Followed(kindOf(first))))
              .toList();
      load =
          running.stream()
              .flatMap(job -> job.kind.flatMap(this::footprintOf).stream())
              .reduce(Footprint.NONE, Footprint::plus);
    }
  }

  void ended(Attempt job, AttemptOutcome outcome) {
    Footprints footprints = model;
    if (footprints == null) {
      return;
    }
    catchUp();
    Followed ended = followed.get(job);
    if (ended != null && ended.crowding.micros() > 0) {
      Crowding sum = ended.crowding;
      Footprints.Run run =
          new Footprints.Run(
              job.ranMicros(),
              requireNonNullElse(outcome.usage(), ResourceUsage.UNKNOWN),
              new Footprint(sum.processor() / sum.micros(), sum.disk() / sum.micros()),
              outcome.state() == JobState.SUCCEEDED);
      ended.kind.ifPresent(kind -> footprints.learn(kind, run));
    }
  }

  void forget(Attempt job) {
    followed.remove(job);
  }

  private void catchUp() {
    double micros = (double) (loop.nowMicros() - countedUntilMicros);
    countedUntilMicros = loop.nowMicros();
    Crowding latest =
        new Crowding(
            micros, micros * Math.max(1, load.processor()), micros * Math.max(1, load.disk()));
    running.forEach(job -> job.crowding = job.crowding.plus(latest));
  }
}
