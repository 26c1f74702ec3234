package dev.edgewise.node.uplink;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.learning.uplink.Olius;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Report;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.learning.uplink.internal.ShadowQueues;
import dev.edgewise.learning.uplink.internal.Station;
import dev.edgewise.node.core.learning.LearnedModel;
import dev.edgewise.node.core.learning.LearningCurve;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One attached pico and its learner. Only reports that are whole, possible and in order reach that.
 * The node's models may ask at any time; all other calls hold the slot loop's monitor.
 */
final class PicoModel implements LearnedModel {
  static final String PREFIX = "uplink.";
  private static final UplinkPolicy BASELINE = UplinkPolicy.BACKPRESSURE;

  final String name;
  final String tenant;
  final Pico pico;
  final UplinkPolicy policy;
  final Station station;
  private final SlotLoop slots;
  private final Olius learner;
  private final ShadowQueues underLearner;
  private final ShadowQueues underBaseline;
  private LearningCurve packetsWaiting = new LearningCurve();
  private long heardAt;
  private long lastSlot = -1;
  private long refused;

  /** The policy is null if the learner decides. */
  record State(
      String name, String tenant, Pico pico, Olius.Tables values, @Nullable String policy) {}

  PicoModel(State state, SlotLoop slots, long now) {
    this.slots = slots;
    name = state.name();
    tenant = state.tenant();
    pico = state.pico();
    policy = UplinkMessages.policy(state.policy());
    learner = new Olius(pico, state.values());
    underLearner = new ShadowQueues(pico, learner);
    underBaseline = new ShadowQueues(pico, BASELINE.create(pico));
    station =
        new Station(
            UUID.randomUUID().getLeastSignificantBits(),
            policy == UplinkPolicy.OLIUS ? learner : policy.create(pico),
            List.of(underLearner, underBaseline));
    heardAt = now;
  }

  /** Returns a part of a report, or counts a refusal and throws a 400. */
  <T> T read(Supplier<T> part) {
    try {
      return part.get();
    } catch (IllegalArgumentException mistake) {
      throw refuse(400, mistake.getMessage());
    }
  }

  /** Counts a refusal and throws a 400 or a 409, unless the report can be decided on. */
  void check(long slot, Report report) {
    try {
      pico.check(report);
    } catch (IllegalArgumentException mistake) {
      throw refuse(400, mistake.getMessage());
    }
    if (slot < 0) {
      throw refuse(400, "slot cannot be negative");
    }
    if (slot <= lastSlot) {
      throw refuse(
          409,
          "slot %d is not after slot %d; attach again to start the numbers afresh"
              .formatted(slot, lastSlot));
    }
  }

  void admit(long slot, Report report, long now) {
    lastSlot = slot;
    heardAt = now;
    int waiting = report.backhaul();
    for (Report.User user : report.users()) {
      waiting += user.queue();
    }
    packetsWaiting.add(waiting);
  }

  void restartSlots(long now) {
    lastSlot = -1;
    heardAt = now;
  }

  long heardAt() {
    return heardAt;
  }

  private EdgewiseException refuse(int status, @Nullable String reason) {
    refused++;
    return new EdgewiseException(status, "pico '" + name + "': " + reason);
  }

  @Override
  public Counts counts() {
    synchronized (slots) {
      return new Counts(learner.slots(), refused, learner.parameters());
    }
  }

  @Override
  public State state() {
    synchronized (slots) {
      return new State(
          name,
          tenant,
          pico,
          learner.tables(),
          policy == UplinkPolicy.OLIUS ? null : policy.label());
    }
  }

  @Override
  public List<LearningCurve.Point> curve() {
    synchronized (slots) {
      return packetsWaiting.points();
    }
  }

  @Override
  public Optional<ModelInfo.Comparison> comparison() {
    synchronized (slots) {
      return underLearner.meanCost().stream()
          .mapToObj(
              cost ->
                  new ModelInfo.Comparison(
                      BASELINE.label(), cost, underBaseline.meanCost().orElseThrow()))
          .findAny();
    }
  }

  @Override
  public void reset() {
    synchronized (slots) {
      packetsWaiting = new LearningCurve();
      learner.reset();
      underLearner.reset();
      underBaseline.reset();
    }
  }
}
