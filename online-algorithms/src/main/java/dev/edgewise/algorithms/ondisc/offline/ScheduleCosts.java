package dev.edgewise.algorithms.ondisc.offline;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.simulation.Piece;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Works out, from the pieces of a schedule, how each tenant's jobs spent their time. */
final class ScheduleCosts implements Consumer<Piece> {
  private final List<Job> jobs;
  private final long stepsPerTick;
  private final int[] servers;
  private final long[] ends;
  private final long[] ran;

  ScheduleCosts(Instance instance, Speed speed) {
    jobs = instance.jobs();
    stepsPerTick = speed.numerator();
    servers = new int[jobs.size()];
    ends = new long[jobs.size()];
    ran = new long[jobs.size()];
  }

  @Override
  public void accept(Piece piece) {
    servers[piece.job()] = piece.server();
    ends[piece.job()] = Math.max(ends[piece.job()], piece.end());
    ran[piece.job()] += piece.end() - piece.start();
  }

  /** Nothing overflows here, as the simulation has already added up the same cost. */
  SortedMap<String, CostSplit> byTenant() {
    SortedMap<String, CostSplit> tenants = new TreeMap<>();
    for (int index = 0; index < jobs.size(); index++) {
      Job job = jobs.get(index);
      int server = servers[index];
      long waited = ends[index] - stepsPerTick * job.arrival(server) - ran[index];
      long transfer = stepsPerTick * (job.upload().on(server) + job.download().on(server));
      long weight = job.weight();
      tenants.merge(
          job.description().tenant(),
          new CostSplit(weight * ran[index], weight * waited, weight * transfer, 0, 0),
          CostSplit::plus);
    }
    return tenants;
  }
}
