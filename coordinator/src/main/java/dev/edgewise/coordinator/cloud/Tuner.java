package dev.edgewise.coordinator.cloud;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.Goal;
import dev.edgewise.learning.advice.History;
import dev.edgewise.learning.advice.MachineType;
import dev.edgewise.learning.advice.Method;
import dev.edgewise.learning.advice.Objective;
import dev.edgewise.learning.advice.Question;
import dev.edgewise.learning.advice.Run;
import dev.edgewise.learning.advice.Step;
import dev.edgewise.node.core.cloud.CloudConfig;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Chooses a machine type for each run of a recurring job, from how its earlier runs went. */
public final class Tuner {
  public static final String TOPIC_NAME = "tuning";

  private static final Topic<Tuned> TOPIC = new Topic<>(TOPIC_NAME, Tuned.class);
  private static final int MAX_KINDS = 1_000;
  private static final int MAX_RUNS = 200;

  /** By the type's name, so that a run still counts when its price has changed. */
  private record Past(String type, double seconds, boolean completed) {}

  private record Tuned(String key, Instant lastRun, List<Past> runs) {}

  private final CloudConfig config;
  private final Journal journal;
  private final Context context;
  private final Map<String, Tuned> leastRecentFirst = new LinkedHashMap<>();

  /** It only orders the kinds, and so must not go back with the wall clock. */
  private Instant latestRun = Instant.EPOCH;

  public Tuner(CloudConfig config, Journal journal, Notes notes, Context context) {
    this.config = config;
    this.journal = journal;
    this.context = context;
    notes.under(TOPIC).stream()
        .sorted(Comparator.comparing(Tuned::lastRun))
        .forEach(
            tuned -> {
              leastRecentFirst.put(tuned.key(), tuned);
              latestRun = tuned.lastRun();
            });
  }

  /** Returns the name of the type for the next run. */
  public Future<String> choose(Queries.ChooseMachine job) {
    CloudConfig.Tier tier =
        config.tiers().stream()
            .filter(each -> each.name().equals(job.tune().tier()))
            .findFirst()
            .orElseThrow(
                () ->
                    new EdgewiseException(
                        400,
                        "there is no tier '%s'; 'edgewise spend' lists them"
                            .formatted(job.tune().tier())));
    Map<String, Configuration> byType = new LinkedHashMap<>();
    tier.machines().stream()
        .filter(type -> type.memory().bytes() >= job.memoryBytes() && type.slots() >= job.cpus())
        .forEach(
            type ->
                byType.put(
                    type.name(),
                    Refusals.ifMalformed(
                        () ->
                            new Configuration(
                                MachineType.inTier(
                                    tier.name(),
                                    type.name(),
                                    type.slots() * type.speed(),
                                    type.memory().bytes(),
                                    type.price().doubleValue()),
                                1))));
    if (byType.isEmpty()) {
      throw new EdgewiseException(
          400, "no machine of the tier " + tier.name() + " has the job's memory and cpus");
    }
    String key = key(job.tenant(), job.kind(), job.tune());
    List<Run> runs =
        pastOf(key).stream()
            .filter(past -> byType.containsKey(past.type()))
            .map(
                past ->
                    new Run(
                        key,
                        requireNonNull(byType.get(past.type())),
                        past.seconds(),
                        past.completed(),
                        Map.of()))
            .toList();
    Question question =
        new Question(
            List.of(key),
            List.copyOf(byType.values()),
            new Goal(Objective.COST, Durations.toMicros(job.tune().deadline()) / 1e6),
            History.of(List.of()),
            true);
    return context.executeBlocking(
        () ->
            ((Step.Try) Method.SMARTYARN.search(question, key.hashCode()).next(runs))
                .configuration()
                .machine()
                .name(),
        false);
  }

  public boolean learn(Queries.TunedRun run) {
    String key = key(run.tenant(), run.kind(), run.tune());
    List<Past> runs =
        Stream.concat(
                pastOf(key).stream(),
                Stream.of(
                    new Past(
                        run.type(),
                        Math.max(1, Durations.toMicros(run.runTime())) / 1e6,
                        run.completed())))
            .toList();
    latestRun = Collections.max(List.of(Instant.now(), latestRun.plusMillis(1)));
    Tuned tuned =
        new Tuned(
            key,
            latestRun,
            List.copyOf(runs.subList(Math.max(0, runs.size() - MAX_RUNS), runs.size())));
    leastRecentFirst.remove(key);
    leastRecentFirst.put(key, tuned);
    journal.put(TOPIC, key, tuned);
    if (leastRecentFirst.size() > MAX_KINDS) {
      String oldest = leastRecentFirst.keySet().iterator().next();
      leastRecentFirst.remove(oldest);
      journal.erase(TOPIC, oldest);
    }
    return true;
  }

  private List<Past> pastOf(String key) {
    return Optional.ofNullable(leastRecentFirst.get(key)).map(Tuned::runs).orElse(List.of());
  }

  private static String key(String tenant, String kind, JobSpec.Tune tune) {
    return String.join(" ", tenant, tune.tier(), kind);
  }
}
