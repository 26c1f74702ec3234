package dev.edgewise.node.core.function;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.function.Definition;
import dev.edgewise.node.model.function.StartCost;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How one version of a function has fared on this node, and how long its next instance must wait.
 */
final class VersionHealth {
  private static final long FIRST_BACK_OFF_MICROS = 100_000;
  private static final long LONGEST_BACK_OFF_MICROS = 30_000_000;

  /** A fault this long after the last is not part of a crash loop, so its back-off starts anew. */
  private static final long STABLE_MICROS = 600_000_000;

  private final Definition definition;
  private final boolean suitsNode;
  private final Loop loop;
  private @Nullable StartCost cost;
  private Instance.@Nullable Fault fault;
  private boolean lastStartFailed;
  private long backOffMicros;
  private long failedAt;

  VersionHealth(Definition definition, NodeProfile node, Loop loop) {
    this.suitsNode = node.objection(definition.spec().asJob()).isEmpty();
    this.definition = definition;
    this.loop = loop;
  }

  Definition definition() {
    return definition;
  }

  boolean suitsNode() {
    return suitsNode;
  }

  /** Returns what its latest instance took to start, if one has. */
  Optional<StartCost> cost() {
    return Optional.ofNullable(cost);
  }

  /** Returns what last went wrong, unless it has worked since. */
  Optional<Instance.Fault> fault() {
    return Optional.ofNullable(fault);
  }

  /** Returns whether it has been tried here, and has never started. */
  boolean willNotStart() {
    return cost == null && fault != null;
  }

  /** Returns about how long it would take to have an instance, if it has had a fault. */
  Optional<Long> recoveryMicros(long startMicros) {
    // What did not start is unlikely to now, so calls should go to almost any other node first.
    return fault()
        .map(
            any ->
                backOffLeftMicros()
                    + (lastStartFailed
                        ? Durations.toMicros(definition.spec().startTimeout())
                        : startMicros));
  }

  long backOffLeftMicros() {
    return Math.max(0, failedAt + backOffMicros - loop.nowMicros());
  }

  /** The back-off stays, since an instance may start well and then fail every call. */
  void started(StartCost measured) {
    fault = cost == null ? null : fault;
    cost = measured;
    lastStartFailed = false;
  }

  void answered() {
    fault = null;
    backOffMicros = 0;
  }

  void failed(Instance.Fault latest, boolean atItsStart) {
    lastStartFailed = atItsStart;

    boolean again = loop.nowMicros() - failedAt < STABLE_MICROS;
    backOffMicros =
        Math.min(
            LONGEST_BACK_OFF_MICROS,
            Math.max(FIRST_BACK_OFF_MICROS, again ? 2 * backOffMicros : 0));
    failedAt = loop.nowMicros();
    fault = latest;
  }
}
