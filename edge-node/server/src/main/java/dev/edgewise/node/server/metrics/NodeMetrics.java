package dev.edgewise.node.server.metrics;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.content.CacheStats;
import dev.edgewise.node.content.ContentStores;
import dev.edgewise.node.core.NodeStatus;
import dev.edgewise.node.core.learning.Models;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.CoreMetrics;
import dev.edgewise.node.model.node.Warmth;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Counts what the core reports, and reads its gauges when scraped. All on the node's loop. */
public final class NodeMetrics implements CoreMetrics {
  private static final Duration[] RESPONSE_BUCKETS =
      Stream.of(
              "5ms", "20ms", "50ms", "100ms", "250ms", "500ms", "1s", "2.5s", "5s", "15s", "1m",
              "5m", "30m", "2h")
          .map(Durations::parse)
          .toArray(Duration[]::new);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Map<JobState, Counter> ended = new EnumMap<>(JobState.class);
  private final Timer response =
      Timer.builder("edgewise.job.response")
          .description(
              "From submission to the final state, for this home's jobs that were not cancelled")
          .serviceLevelObjectives(RESPONSE_BUCKETS)
          .register(registry);
  private final Counter weightedResponse =
      counter(
          "edgewise.job.weighted.response.seconds",
          "Response time times weight, summed: the cost that OnDisc keeps low");
  private final Counter preemptions =
      counter("edgewise.preemptions", "Attempts paused on this node");
  private final Counter instancesStarted =
      counter("edgewise.instances.started", "Instances of functions launched on this node");
  private final Counter instancesFailed =
      counter(
          "edgewise.instances.failed",
          "Instances that ended or did not start, although they were wanted");
  private final Counter declines =
      counter("edgewise.declines", "This home's offers that a worker sent back");
  private final Counter moves =
      counter("edgewise.moves", "Waiting jobs that this home took back to run elsewhere");
  private final DistributionSummary estimateError =
      DistributionSummary.builder("edgewise.estimate.error.ratio")
          .description("How far a run time's forecast was off, as a share of the run time")
          .serviceLevelObjectives(0.05, 0.1, 0.25, 0.5, 1, 2, 10)
          .register(registry);

  private final List<Runnable> beforeScrape = new ArrayList<>();

  public NodeMetrics() {
    new JvmMemoryMetrics().bindTo(registry);
    Stream.of(JobState.values())
        .filter(JobState::isFinal)
        .forEach(
            state ->
                ended.put(
                    state,
                    Counter.builder("edgewise.jobs.ended")
                        .description("This home's jobs by final state")
                        .tag("state", state.label())
                        .register(registry)));
  }

  /** Adds the gauges that read a running core. */
  public void watch(NodeStatus status) {
    gauge(
        "edgewise.jobs.unfinished", "This home's jobs that are not final", status::unfinishedJobs);
    gauge(
        "edgewise.jobs.copies",
        "How many nodes hold the jobs that this home accepts now",
        () -> status.report().load().copies().copies());
    gauge(
        "edgewise.queue.depth",
        "Attempts waiting to start on this node",
        () -> status.report().load().queued());
    gauge(
        "edgewise.attempts.running",
        "Attempts running on this node",
        () -> status.report().load().running());
    gauge(
        "edgewise.attempts.paused",
        "Attempts paused on this node",
        () -> status.report().load().paused());
    gauge(
        "edgewise.memory.held.bytes",
        "Declared memory of running and paused attempts",
        () -> status.report().load().memory().heldBytes());
    gauge(
        "edgewise.instances.ready",
        "Instances of functions that serve calls on this node",
        () ->
            status.report().load().functions().values().stream().mapToInt(Warmth::instances).sum());
    gauge("edgewise.slots", "This node's slots", () -> status.report().profile().slots());
  }

  /** Adds the meters of the cache and the stored objects. */
  public void watch(ContentStores stores) {
    CacheStats stats = stores.stats();
    for (CacheStats.Service service : CacheStats.Service.values()) {
      Tags tags = Tags.of("service", service.name().toLowerCase(Locale.ROOT));
      count(
          "edgewise.cache.requests",
          "Chunks that this node's readers asked for, by how they were served",
          tags,
          () -> stats.requests(service));
      count("edgewise.cache.bytes", "The bytes in those chunks", tags, () -> stats.bytes(service));
    }
    for (CacheStats.Failure cause : CacheStats.Failure.values()) {
      count(
          "edgewise.cache.setbacks",
          "Times that a copy, a peer, the policy's owner or the disk failed a request",
          Tags.of("cause", cause.name().toLowerCase(Locale.ROOT)),
          () -> stats.failures(cause));
    }
    count(
        "edgewise.cache.cost",
        "What the requests cost, in the policy's units",
        Tags.empty(),
        stats::cost);
    gauge(
        "edgewise.cache.stored.bytes", "Cached chunks on this node's disk", stores.chunks()::bytes);
    gauge(
        "edgewise.objects.stored.bytes",
        "Uploads and outputs on this node's disk",
        stores.objects()::bytes);
  }

  /** Adds the gauges of each learned model. */
  public void watch(Models models) {
    Function<ModelInfo, Tags> tags = model -> Tags.of("model", model.name());
    perItem(
        "edgewise.model.samples",
        "Readings learned from since the last reset",
        models::list,
        tags,
        ModelInfo::samples);
    perItem(
        "edgewise.model.refused",
        "Readings turned away since the node started",
        models::list,
        tags,
        ModelInfo::refused);
    perItem(
        "edgewise.model.parameters",
        "Numbers that the model holds",
        models::list,
        tags,
        ModelInfo::parameters);
  }

  /** Adds the gauges of each peer. */
  public void watch(Peers peers) {
    Function<Peer, Tags> tags = peer -> Tags.of("peer", peer.profile().name());
    perItem(
        "edgewise.board.age.seconds",
        "Age of each peer's queue summary",
        peers::all,
        tags,
        peer -> seconds(peer.ageMicros()));
    perItem(
        "edgewise.peer.round.trip.seconds",
        "Measured delay to each peer and back",
        peers::all,
        tags,
        peer -> seconds(peer.roundTripMicros()));
    perItem(
        "edgewise.peer.up",
        "1 while the peer answers",
        peers::all,
        tags,
        peer -> peer.isUp() ? 1 : 0);
  }

  /** Returns everything in Prometheus' text form. */
  public String scrape() {
    beforeScrape.forEach(Runnable::run);
    return registry.scrape();
  }

  @Override
  public void jobEnded(Job job) {
    requireNonNull(ended.get(job.state())).increment();
    if (job.state() != JobState.CANCELLED) {
      long micros =
          Math.max(
              0,
              Durations.toMicros(
                  Duration.between(job.submittedAt(), requireNonNull(job.finishedAt()))));
      response.record(micros, TimeUnit.MICROSECONDS);
      weightedResponse.increment(job.spec().weight() * seconds(micros));
    }
  }

  @Override
  public void offerDeclined() {
    declines.increment();
  }

  @Override
  public void jobMoved() {
    moves.increment();
  }

  @Override
  public void preempted() {
    preemptions.increment();
  }

  @Override
  public void instanceStarted() {
    instancesStarted.increment();
  }

  @Override
  public void instanceFailed() {
    instancesFailed.increment();
  }

  @Override
  public void runMeasured(long expectedMicros, long actualMicros) {
    estimateError.record(
        (double) Math.abs(actualMicros - expectedMicros) / (double) Math.max(1, actualMicros));
  }

  // The registry holds its state object weakly, so that is this and not the lambda.
  public void count(String name, String description, Tags tags, LongSupplier value) {
    FunctionCounter.builder(name, this, self -> (double) value.getAsLong())
        .description(description)
        .tags(tags)
        .register(registry);
  }

  public void gauge(String name, String description, Supplier<Number> value) {
    Gauge.builder(name, value).description(description).register(registry);
  }

  private Counter counter(String name, String description) {
    return Counter.builder(name).description(description).register(registry);
  }

  /** Adds a gauge with one row for each of the items that there are at a scrape. */
  private <T> void perItem(
      String name,
      String description,
      Supplier<Collection<T>> items,
      Function<T, Tags> tags,
      ToDoubleFunction<T> value) {
    MultiGauge gauge = MultiGauge.builder(name).description(description).register(registry);
    beforeScrape.add(
        () ->
            gauge.register(
                items.get().stream()
                    .<MultiGauge.Row<?>>map(
                        item -> MultiGauge.Row.of(tags.apply(item), value.applyAsDouble(item)))
                    .toList(),
                true));
  }

  private static double seconds(long micros) {
    return (double) micros / 1e6;
  }
}
