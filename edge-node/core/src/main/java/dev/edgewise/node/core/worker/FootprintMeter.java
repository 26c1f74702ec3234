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

  private final Loop loop;
  private final Map<Attempt, Crowding> crowding = new HashMap<>();
  private @Nullable Footprints model;
  private List<Attempt> running = List.of();
  private Footprint load = Footprint.NONE;
  private long since;

  FootprintMeter(Loop loop) {
    this.loop = loop;
  }

  /** Until this is called, no job has a kind and nothing is followed. */
  void use(Footprints footprints) {
    model = footprints;
  }

  /** Each tenant has kinds of its own. They are hashed, since any tenant can read the model. */
  Optional<String> kindOf(Attempt job) {
    return model == null || job.spec.handler() != null
        ? Optional.empty()
        : Optional.of(
            UUID.nameUUIDFromBytes((job.request.tenant() + "/" + job.kind.narrow()).getBytes(UTF_8))
                .toString());
  }

  Optional<Footprint> footprintOf(String kind) {
    return model == null ? Optional.empty() : model.of(kind);
  }

  void planned(List<Attempt> jobs) {
    if (model != null) {
      catchUp();
      running = jobs;
      jobs.forEach(job -> crowding.putIfAbsent(job, new Crowding(0, 0, 0)));
      load =
          jobs.stream()
              .flatMap(job -> kindOf(job).flatMap(this::footprintOf).stream())
              .reduce(Footprint.NONE, Footprint::plus);
    }
  }

  void ended(Attempt job, AttemptOutcome outcome) {
    Footprints footprints = model;
    if (footprints == null) {
      return;
    }
    catchUp();
    Crowding sum = crowding.get(job);
    if (sum != null && sum.micros() > 0) {
      Footprints.Run run =
          new Footprints.Run(
              job.ranMicros(),
              requireNonNullElse(outcome.usage(), ResourceUsage.UNKNOWN),
              new Footprint(sum.processor() / sum.micros(), sum.disk() / sum.micros()),
              outcome.state() == JobState.SUCCEEDED);
      kindOf(job).ifPresent(kind -> footprints.learn(kind, run));
    }
  }

  void forget(Attempt job) {
    crowding.remove(job);
  }

  private void catchUp() {
    double micros = (double) (loop.nowMicros() - since);
    since = loop.nowMicros();
    Crowding latest =
        new Crowding(
            micros, micros * Math.max(1, load.processor()), micros * Math.max(1, load.disk()));
    running.forEach(job -> crowding.computeIfPresent(job, (same, sum) -> sum.plus(latest)));
  }
}
