package dev.edgewise.coordinator.cloud;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.coordinator.cloud.TunedKind.Past;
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
import dev.edgewise.node.core.learning.LearnedModel;
import dev.edgewise.node.core.learning.Models;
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
import java.util.TreeMap;

/** Chooses a machine type for each run of a recurring job, from how its earlier runs went. */
public final class Tuner implements LearnedModel {
  public static final String TOPIC_NAME = "tuning";

  private static final Topic<TunedKind> TOPIC = new Topic<>(TOPIC_NAME, TunedKind.class);
  private static final int MAX_KINDS = 1_000;

  /** Every tenant may read it, so it names no kind. The runs have notes of their own. */
  record State(int kinds, int kindsCompared, int kindsThatLose) {}

  private final CloudConfig config;
  private final Journal journal;
  private final Context context;
  private final Models models;
  private final Map<String, TunedKind> leastRecentFirst = new LinkedHashMap<>();
  private final Map<String, TunedKind.Spending> spending = new TreeMap<>();
  private long samples;

  /** A coordinator that has tuned nothing lists no model for it. */
  private boolean listed;

  /** It only orders the kinds, and so must not go back with the wall clock. */
  private Instant latestRun = Instant.EPOCH;

  public Tuner(CloudConfig config, Journal journal, Notes notes, Models models, Context context) {
    this.models = models;
    this.config = config;
    this.journal = journal;
    this.context = context;
    notes.under(TOPIC).stream()
        .sorted(Comparator.comparing(TunedKind::lastRun))
        .forEach(
            kind -> {
              samples += kind.runs().size();
              remember(kind);
            });
  }

  /** Stops listing it among the node's models, as another node has become the coordinator. */
  public void close() {
    if (listed) {
      models.remove(TOPIC_NAME);
    }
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
            type -> byType.put(type.name(), Refusals.ifMalformed(() -> configuration(tier, type))));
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
    Past past =
        new Past(
            run.type(),
            Math.max(1, Durations.toMicros(run.runTime())) / 1e6,
            run.completed(),
            run.runTime().compareTo(run.tune().deadline()) > 0);
    Instant now = Collections.max(List.of(Instant.now(), latestRun.plusMillis(1)));
    TunedKind kind = new TunedKind(key, now, pastOf(key)).with(past, now, pricedTypes(key));
    samples++;
    remember(kind);
    journal.put(TOPIC, key, kind);
    if (leastRecentFirst.size() > MAX_KINDS) {
      forget(leastRecentFirst.keySet().iterator().next());
    }
    return true;
  }

  @Override
  public Counts counts() {
    return new Counts(
        samples, 0, leastRecentFirst.values().stream().mapToInt(kind -> kind.runs().size()).sum());
  }

  @Override
  public State state() {
    long losing =
        spending.values().stream().filter(each -> each.tuned() > each.onLargest()).count();
    return new State(leastRecentFirst.size(), spending.size(), (int) losing);
  }

  /** Its costs are the mean money for a run. */
  @Override
  public Optional<ModelInfo.Comparison> comparison() {
    int runs = spending.values().stream().mapToInt(TunedKind.Spending::runs).sum();
    return runs == 0
        ? Optional.empty()
        : Optional.of(
            new ModelInfo.Comparison(
                "the largest machine type",
                spending.values().stream().mapToDouble(TunedKind.Spending::tuned).sum() / runs,
                spending.values().stream().mapToDouble(TunedKind.Spending::onLargest).sum()
                    / runs));
  }

  @Override
  public void reset() {
    List.copyOf(leastRecentFirst.keySet()).forEach(this::forget);
    samples = 0;
  }

  private void remember(TunedKind kind) {
    if (!listed) {
      listed = true;
      models.add(TOPIC_NAME, this);
    }
    latestRun = kind.lastRun();
    leastRecentFirst.remove(kind.key());
    leastRecentFirst.put(kind.key(), kind);
    spending.compute(kind.key(), (key, earlier) -> kind.spending(pricedTypes(key)).orElse(null));
  }

  private void forget(String key) {
    leastRecentFirst.remove(key);
    spending.remove(key);
    journal.erase(TOPIC, key);
  }

  /** Returns, by name, the types of a key's tier on which a run has a cost. */
  private Map<String, Configuration> pricedTypes(String key) {
    String tierName = key.split(" ", 3)[1];
    Map<String, Configuration> types = new LinkedHashMap<>();
    for (CloudConfig.Tier tier : config.tiers()) {
      if (tier.name().equals(tierName)) {
        tier.machines().stream()
            .filter(type -> type.price().signum() > 0 && type.memory().bytes() > 0)
            .forEach(type -> types.put(type.name(), configuration(tier, type)));
      }
    }
    return types;
  }

  private static Configuration configuration(CloudConfig.Tier tier, CloudConfig.Type type) {
    return new Configuration(
        MachineType.inTier(
            tier.name(),
            type.name(),
            type.slots() * type.speed(),
            type.memory().bytes(),
            type.price().doubleValue()),
        1);
  }

  private List<Past> pastOf(String key) {
    return Optional.ofNullable(leastRecentFirst.get(key)).map(TunedKind::runs).orElse(List.of());
  }

  private static String key(String tenant, String kind, JobSpec.Tune tune) {
    return String.join(" ", tenant, tune.tier(), kind);
  }
}
