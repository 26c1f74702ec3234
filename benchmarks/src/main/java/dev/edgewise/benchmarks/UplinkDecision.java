package dev.edgewise.benchmarks;

import dev.edgewise.learning.uplink.Cell;
import dev.edgewise.learning.uplink.Channel;
import dev.edgewise.learning.uplink.Distribution;
import dev.edgewise.learning.uplink.Olius;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Radio;
import dev.edgewise.learning.uplink.Scenario;
import dev.edgewise.learning.uplink.SynchronousCell;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One slot of a pico with 32 users: deciding, learning, and the emulated radio as well. */
@BenchmarkMode(Mode.SampleTime)
public class UplinkDecision extends Microbenchmark {
  private static final int USERS = 32;

  @Param({"8", "64"})
  int queueLimit;

  private Radio radio;
  private Cell cell;

  /** The users share the traffic of the medium reference scenario, and have its channels. */
  @Setup
  @Initializer
  public void attach() {
    List<Double> weights = IntStream.range(0, USERS).mapToObj(user -> 1.0 + user % 3).toList();
    Pico pico = new Pico(weights, queueLimit, queueLimit, Pico.Costs.DEFAULT);
    Scenario.User user = new Scenario.User(Distribution.pairs(1.4 / USERS), Channel.DEFAULT);
    Scenario.Station station =
        new Scenario.Station(pico, Collections.nCopies(USERS, user), Scenario.DEFAULT_DRAIN);
    radio = new Radio(new Scenario(List.of(station), 1), 1);
    cell = new SynchronousCell(List.of(new Olius(pico)), 1);
  }

  @Benchmark
  public void slot() {
    radio.play(cell);
  }
}
