import dev.edgewise.learning.uplink.Cell;
import dev.edgewise.learning.uplink.Channel;
import dev.edgewise.learning.uplink.Distribution;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Olius;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Radio;
import dev.edgewise.learning.uplink.Scenario;
import dev.edgewise.learning.uplink.SynchronousCell;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Times each decision of one pico. benchmarks/uplink-decisions runs it. */
final class UplinkDecisions {
  private static final int WARM_UP_SLOTS = 50_000;
  private static final int TIMED_SLOTS = 200_000;

  public static void main(String[] args) {
    System.out.println("users  queue limit  p50 us  p99 us  p99.9 us  p99 over a 1 ms slot");
    for (int[] size : new int[][] {{2, 8}, {32, 8}, {32, 64}}) {
      double[] micros = sortedMicros(size[0], size[1]);
      double p99 = micros[TIMED_SLOTS * 99 / 100];
      System.out.printf(
          "%5d  %11d  %6.1f  %6.1f  %8.1f  %20.4f%n",
          size[0], size[1], micros[TIMED_SLOTS / 2], p99, micros[TIMED_SLOTS / 1000 * 999], p99 / 1000);
    }
  }

  /** The users share the traffic of the medium reference scenario, and have its channels. */
  private static double[] sortedMicros(int users, int limit) {
    List<Double> weights = IntStream.range(0, users).mapToObj(user -> 1.0 + user % 3).toList();
    Pico pico = new Pico(weights, limit, limit, Pico.Costs.DEFAULT);
    Scenario.User user = new Scenario.User(Distribution.pairs(1.4 / users), Channel.DEFAULT);
    Scenario.Station station =
        new Scenario.Station(pico, Collections.nCopies(users, user), Scenario.DEFAULT_DRAIN);
    Radio radio = new Radio(new Scenario(List.of(station), 1), 1);
    Cell cell = new SynchronousCell(List.of(new Olius(pico)), 1);
    double[] micros = new double[TIMED_SLOTS];
    for (int slot = 0; slot < WARM_UP_SLOTS + TIMED_SLOTS; slot++) {
      int index = slot % TIMED_SLOTS;
      radio.play(
          reports -> {
            long start = System.nanoTime();
            List<Grant> grants = cell.decide(reports);
            micros[index] = (System.nanoTime() - start) / 1e3;
            return grants;
          });
    }
    Arrays.sort(micros);
    return micros;
  }
}
