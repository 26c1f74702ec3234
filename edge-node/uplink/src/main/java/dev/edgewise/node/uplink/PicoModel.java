package dev.edgewise.node.uplink;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.learning.uplink.Olius;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Report;
import dev.edgewise.node.core.learning.LearnedModel;
import dev.edgewise.node.core.learning.LearningCurve;
import java.util.List;

/**
 * One attached pico and its learner. Only reports that are whole, possible and in order reach that.
 */
final class PicoModel implements LearnedModel {
  static final String PREFIX = "uplink.";

  final String name;
  final String tenant;
  final Pico pico;
  final Olius learner;
  private LearningCurve packetsWaiting = new LearningCurve();
  private long heardAt;
  private long lastSlot = -1;
  private long refused;

  record State(String name, String tenant, Pico pico, Olius.Tables values) {}

  PicoModel(String name, String tenant, Pico pico, Olius learner, long now) {
    this.name = name;
    this.tenant = tenant;
    this.pico = pico;
    this.learner = learner;
    heardAt = now;
  }

  /** Returns the report to decide on, or counts it and throws a 400 or a 409. */
  Report admit(UplinkMessages.SlotReport message, long now) {
    try {
      Report report = message.build();
      pico.check(report);
      long slot = UplinkMessages.required("slot", message.slot());
      if (slot < 0) {
        throw new IllegalArgumentException("slot cannot be negative");
      }
      if (slot <= lastSlot) {
        refused++;
        throw new EdgewiseException(
            409,
            "slot %d is not after slot %d; attach again to start the numbers afresh"
                .formatted(slot, lastSlot));
      }
      lastSlot = slot;
      heardAt = now;
      packetsWaiting.add(
          report.backhaul() + report.users().stream().mapToInt(Report.User::queue).sum());
      return report;
    } catch (IllegalArgumentException mistake) {
      refused++;
      throw new EdgewiseException(400, String.valueOf(mistake.getMessage()));
    }
  }

  void restartSlots(long now) {
    lastSlot = -1;
    heardAt = now;
  }

  long lastSlot() {
    return lastSlot;
  }

  long heardAt() {
    return heardAt;
  }

  @Override
  public Counts counts() {
    return new Counts(learner.slots(), refused, learner.parameters());
  }

  @Override
  public State state() {
    return new State(name, tenant, pico, learner.tables());
  }

  @Override
  public List<LearningCurve.Point> curve() {
    return packetsWaiting.points();
  }

  @Override
  public void reset() {
    packetsWaiting = new LearningCurve();
    learner.reset();
  }
}
