package dev.edgewise.cli.server;

/** Says when a full collection is worth its pause. It is asked at even intervals. */
final class ShrinkRule {
  private static final double IDLE_CORES = 0.1;

  /** The pause grows with what is in use, and a node that holds much has work waiting. */
  private static final long MOST_USED_BYTES = 96 << 20;

  private static final double GROWTH = 1.25;
  private static final int LONGEST_GAP = 128;

  private long shrunkBytes;
  private int intervalsSince;

  /** Doubles each time, so that a node with a job now and then is seldom paused. */
  private int gap = 1;

  static boolean isIdle(double coresUsed) {
    return coresUsed < IDLE_CORES;
  }

  boolean isDue(double coresUsed, long heapBytes, long usedBytes) {
    intervalsSince = Math.min(intervalsSince + 1, LONGEST_GAP);
    return isIdle(coresUsed)
        && intervalsSince >= gap
        && heapBytes > shrunkBytes * GROWTH
        && usedBytes <= MOST_USED_BYTES;
  }

  void shrunkTo(long heapBytes) {
    shrunkBytes = heapBytes;
    intervalsSince = 0;
    gap = Math.min(2 * gap, LONGEST_GAP);
  }
}
