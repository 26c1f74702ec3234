package dev.edgewise.node.core.worker;

import dev.edgewise.api.JobOutput;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.TenantUsage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.Sizes;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The runs on a worker: its attempts, and the outcomes that their homes have yet to journal. */
public final class HeldRuns {
  private final QueueLimit limit;
  private final RunOwners owners;
  private final Map<RunId, Attempt> attempts = new LinkedHashMap<>();
  private final Map<RunId, AttemptOutcome> unclaimed = new LinkedHashMap<>();
  private final TenantUsage usage;
  private final Set<String> fullFor = new TreeSet<>();
  private long bytes;

  HeldRuns(QueueLimit limit, RunOwners owners) {
    this.owners = owners;
    this.limit = limit;
    this.usage = new TenantUsage(limit);
  }

  /** Returns whether the run is here, ended or not. */
  public boolean holds(RunId run) {
    return attempts.containsKey(run) || unclaimed.containsKey(run);
  }

  /** Returns whether the run is here and has yet to start. */
  public boolean awaitsStart(RunId run) {
    Attempt attempt = attempts.get(run);
    return attempt != null && !attempt.isLaunched();
  }

  /** Returns whether the run is here, and past the point at which it could be handed back. */
  public boolean mayHaveStarted(RunId run) {
    Attempt attempt = attempts.get(run);
    return attempt == null ? unclaimed.containsKey(run) : attempt.phase() != Attempt.Phase.WAITING;
  }

  /** Returns whether one of these nodes has yet to journal an outcome. */
  public boolean holdsOutcomesFor(Predicate<String> homes) {
    return unclaimed.keySet().stream().map(owners::nameOf).anyMatch(homes);
  }

  /** Returns each run that is here, and for a gang's worker the gang's too. */
  public Stream<RunId> runs() {
    return Stream.concat(
        attempts.values().stream()
            .flatMap(attempt -> Stream.of(attempt.run, attempt.assignment().jobRun()).distinct()),
        unclaimed.keySet().stream());
  }

  /** Returns the outputs that their homes have yet to collect. */
  public Stream<JobOutput> unclaimedOutputs() {
    return unclaimed.values().stream().flatMap(outcome -> outcome.outputs().stream());
  }

  boolean isFull() {
    return attempts.size() + unclaimed.size() >= limit.jobs() || bytes >= limit.bytes();
  }

  /** Several homes could otherwise fill a worker with one tenant's jobs. */
  boolean isFullFor(String tenant) {
    boolean full = !usage.hasRoom(tenant, 0);
    if (full) {
      fullFor.add(tenant);
    }
    return full;
  }

  /** Returns the tenants that it has turned away, and still has no room for. */
  List<String> fullFor() {
    fullFor.removeIf(tenant -> usage.hasRoom(tenant, 0));
    return List.copyOf(fullFor);
  }

  /** Returns a view, in the order of arrival. */
  Collection<Attempt> attempts() {
    return attempts.values();
  }

  @Nullable Attempt attempt(RunId run) {
    return attempts.get(run);
  }

  void add(Attempt attempt) {
    attempts.put(attempt.run, attempt);
    bytes += Sizes.of(attempt.spec);
    usage.add(attempt.request.tenant(), Sizes.of(attempt.spec));
  }

  /** Returns whether it was held. */
  boolean remove(Attempt attempt) {
    boolean held = attempts.remove(attempt.run, attempt);
    if (held) {
      bytes -= Sizes.of(attempt.spec);
      usage.remove(attempt.request.tenant(), Sizes.of(attempt.spec));
    }
    return held;
  }

  void forEachOutcome(BiConsumer<RunId, AttemptOutcome> action) {
    unclaimed.forEach(action);
  }

  void keep(RunId run, AttemptOutcome outcome) {
    unclaimed.put(run, outcome);
    bytes += Sizes.of(outcome);
  }

  /** Lets go of a run's outcome, and returns whether it had one. */
  boolean claim(RunId run) {
    AttemptOutcome outcome = unclaimed.remove(run);
    bytes -= outcome == null ? 0 : Sizes.of(outcome);
    return outcome != null;
  }
}
