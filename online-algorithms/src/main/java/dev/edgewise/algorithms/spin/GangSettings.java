package dev.edgewise.algorithms.spin;

import java.util.OptionalLong;
import java.util.stream.LongStream;

/**
 * How a {@link GangScheduler} decides.
 *
 * @param batchSize the most gangs in one linear program
 * @param batchTimeout how long plain SPIN lets a batch fill; the other policies never wait for one
 * @param reserveAfter how long the oldest gang waits before devices are reserved for it
 */
public record GangSettings(
    GangPolicy policy, int batchSize, long batchTimeout, OptionalLong reserveAfter) {
  public static final int DEFAULT_BATCH_SIZE = 10;
  private static final int MAX_BATCH_SIZE = 50;

  public GangSettings {
    if (batchSize < 1 || batchSize > MAX_BATCH_SIZE) {
      throw new IllegalArgumentException(
          "the batch size must be from 1 to %d, not %d".formatted(MAX_BATCH_SIZE, batchSize));
    }
    if (LongStream.of(batchTimeout, reserveAfter.orElse(0))
        .anyMatch(time -> time < 0 || time > Placement.MAX_TIME)) {
      throw new IllegalArgumentException("a time to wait must be from 0 to " + Placement.MAX_TIME);
    }
  }

  /** With batches that never wait to fill, and no reservations. */
  public static GangSettings of(GangPolicy policy) {
    return new GangSettings(policy, DEFAULT_BATCH_SIZE, 0, OptionalLong.empty());
  }

  public GangSettings reservingAfter(long wait) {
    return new GangSettings(policy, batchSize, batchTimeout, OptionalLong.of(wait));
  }
}
