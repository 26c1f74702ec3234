package dev.edgewise.node.core.learning;

import java.util.ArrayList;
import java.util.List;

/** How a measure has changed with experience. Blocks grow, so the points stay few. */
public final class LearningCurve {
  private static final int SHORTEST_BLOCK = 8;
  private static final int BLOCK_SHARE = 4;

  /** The mean over the block that ended with this many samples. */
  public record Point(long samples, float value) {}

  private final List<Point> points = new ArrayList<>();
  private long samples;
  private long blockStart;
  private double blockSum;

  public void add(double sample) {
    blockSum += sample;
    long length = ++samples - blockStart;
    if (length >= Math.max(SHORTEST_BLOCK, blockStart / BLOCK_SHARE)) {
      points.add(new Point(samples, (float) (blockSum / (double) length)));
      blockStart = samples;
      blockSum = 0;
    }
  }

  public List<Point> points() {
    return List.copyOf(points);
  }
}
