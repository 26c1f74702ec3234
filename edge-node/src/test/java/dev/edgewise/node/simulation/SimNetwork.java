package dev.edgewise.node.simulation;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.ToLongBiFunction;
import java.util.function.UnaryOperator;

/** Carries frames and board entries, and loses, repeats, reorders and cuts them on request. */
public final class SimNetwork {
  private record Direction(String from, String to) {}

  private final Timeline time;
  private final Random random;
  private final Map<Direction, Integer> cuts = new HashMap<>();

  public long delayMicros = 1_000;
  ToLongBiFunction<String, String> distanceMicros = (from, to) -> 0;
  Consumer<Object> tap = datagram -> {};

  /** Rewrites each frame's JSON on its way, if set. */
  public UnaryOperator<String> garble;

  public long jitterMicros;
  public double lossRate;
  public double repeatRate;

  /** The share of datagrams that turn up seconds late, after the session that sent them. */
  public double stragglerRate;

  SimNetwork(Timeline time, Random random) {
    this.time = time;
    this.random = random;
  }

  /** Cuts one direction. The result heals it. */
  public Runnable cut(String from, String to) {
    Direction direction = new Direction(from, to);
    cuts.merge(direction, 1, Integer::sum);
    return () -> cuts.computeIfPresent(direction, (same, count) -> count == 1 ? null : count - 1);
  }

  void carry(String from, String to, Runnable arrival) {
    if (random.nextDouble() < lossRate
        || (!cuts.isEmpty() && cuts.containsKey(new Direction(from, to)))) {
      return;
    }
    do {
      long jitter = random.nextDouble() < stragglerRate ? 12_000_000 : jitterMicros;
      time.after(
          delayMicros + distanceMicros.applyAsLong(from, to) + random.nextLong(jitter + 1),
          arrival);
    } while (random.nextDouble() < repeatRate);
  }
}
