package dev.edgewise.learning.uplink;

/** The classic rules. None learns, and none counts power. */
final class BaselineController extends Scoring {
  private final UplinkPolicy rule;

  BaselineController(UplinkPolicy rule, Pico pico) {
    super(pico);
    this.rule = rule;
  }

  @Override
  double localScore(int user, int queue, int packets) {
    return -packets * (rule == UplinkPolicy.MAX_RATE ? 1 : pico.weights().get(user) * queue);
  }

  @Override
  double jointScore(int user, int queue, int packets, int backhaul) {
    if (rule == UplinkPolicy.LOCAL_ONLY) {
      return 0;
    }
    double downstream = rule == UplinkPolicy.BACKPRESSURE ? pico.costs().backhaul() * backhaul : 0;
    return localScore(user, queue, packets) + downstream * packets;
  }
}
