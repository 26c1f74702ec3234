package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.simulation.Piece;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.report.Chart;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Draws the start of a schedule. A server with several slots gets a lane for each job at once. */
final class ScheduleChart {
  private static final int DRAWN_JOBS = 150;
  private static final int MAX_DRAWN_RUNS = 2_000;

  private final Instance instance;
  private final Speed speed;
  private final List<String> lanes = new ArrayList<>();
  private final List<Chart.Run> runs = new ArrayList<>();

  private ScheduleChart(Instance instance, Speed speed) {
    this.instance = instance;
    this.speed = speed;
  }

  static Chart draw(Instance instance, Simulation.Settings settings) {
    List<Piece> pieces = new ArrayList<>();
    Simulation.run(
        instance,
        settings,
        piece -> {
          if (piece.job() < DRAWN_JOBS && pieces.size() < MAX_DRAWN_RUNS) {
            pieces.add(piece);
          }
        },
        jobs -> {});
    pieces.sort(Comparator.comparingLong(Piece::start));
    ScheduleChart chart = new ScheduleChart(instance, settings.speed());
    for (int server = 0; server < instance.servers().size(); server++) {
      int index = server;
      chart.add(
          instance.servers().get(server),
          pieces.stream().filter(piece -> piece.server() == index).toList());
    }
    return new Chart.Timeline(
        "The first %d jobs under %s"
            .formatted(Math.min(DRAWN_JOBS, instance.jobs().size()), settings.policy().label()),
        "time, in ticks",
        chart.lanes,
        chart.runs);
  }

  private void add(Server server, List<Piece> pieces) {
    int firstLane = lanes.size();
    long[] busyUntil = new long[server.slots()];
    lanes.add(server.id());
    for (Piece piece : pieces) {
      int lane = 0;
      while (lane < busyUntil.length - 1 && busyUntil[lane] > piece.start()) {
        lane++;
      }
      busyUntil[lane] = piece.end();
      if (firstLane + lane == lanes.size()) {
        lanes.add(server.id());
      }
      runs.add(
          new Chart.Run(
              firstLane + lane,
              instance.jobs().get(piece.job()).id(),
              speed.ticks(piece.start()).doubleValue(),
              speed.ticks(piece.end()).doubleValue()));
    }
  }
}
