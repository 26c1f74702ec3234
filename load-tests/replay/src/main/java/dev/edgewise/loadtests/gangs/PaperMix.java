package dev.edgewise.loadtests.gangs;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * Jobs with the widths of the SPIN paper's testbed, shuffled and all submitted at once. The run
 * times are ours: log-uniform from two minutes to two hours.
 */
public final class PaperMix {
  public static final int WIDEST = 16;

  private static final Map<Integer, Integer> JOBS_BY_WIDTH =
      new TreeMap<>(Map.of(1, 240, 2, 40, 4, 80, 8, 90, WIDEST, 20));
  private static final double SHORTEST_SECONDS = 120;
  private static final double LONGEST_SECONDS = 7_200;

  private PaperMix() {}

  public static PhillyTrace generate(int limit, long seed) {
    Random random = new Random(seed);
    List<Integer> widths = new ArrayList<>();
    JOBS_BY_WIDTH.forEach((width, count) -> widths.addAll(Collections.nCopies(count, width)));
    Collections.shuffle(widths, random);
    List<PhillyJob> jobs = new ArrayList<>();
    for (int width : widths.subList(0, Math.min(limit, widths.size()))) {
      double seconds =
          SHORTEST_SECONDS
              * StrictMath.pow(LONGEST_SECONDS / SHORTEST_SECONDS, random.nextDouble());
      jobs.add(
          new PhillyJob(Integer.toString(jobs.size() + 1), "mix", 0, width, Math.round(seconds)));
    }
    return new PhillyTrace(jobs, Map.of());
  }
}
