package dev.edgewise.algorithms.ondisc;

/** What to expect of a job that has outrun its forecast. */
public final class Overruns {
  private static final int FIRST_RAISE_DIVISOR = 8;

  private Overruns() {}

  /**
   * Returns the work to expect from now: a little at first and then the overrun so far, so a near
   * miss keeps its place and a wrong estimate soon loses it.
   */
  public static long workLeft(long forecast, long ran, long least) {
    return Math.max(ran - forecast, Math.max(forecast / FIRST_RAISE_DIVISOR, least));
  }
}
