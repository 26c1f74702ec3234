package dev.edgewise.learning.uplink;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Emulates a scenario's queues and channels. With the same seed, every cell gets the same random
 * draws.
 */
public final class Radio {
  private final Scenario scenario;
  private final SplittableRandom random;
  private final int[][] queues;
  private final int[] backhauls;
  private long slot;

  /**
   * One slot of one pico.
   *
   * @param backlog the packets left in all its queues
   * @param cost that of the backlog, the transmission and the drops
   */
  public record Outcome(
      Report report, Grant grant, long arrived, long dropped, int backlog, double cost) {}

  public Radio(Scenario scenario, long seed) {
    this.scenario = scenario;
    random = new SplittableRandom(seed);
    queues = scenario.picos().stream().map(pico -> new int[pico.users()]).toArray(int[][]::new);
    backhauls = new int[queues.length];
  }

  /**
   * Plays one slot, and returns each pico's outcome. It refuses a grant that cannot be carried out.
   */
  public List<Outcome> play(Cell cell) {
    long[] dropped = new long[queues.length];
    List<Report> reports = new ArrayList<>();
    for (int index = 0; index < queues.length; index++) {
      reports.add(observe(index, dropped));
    }
    List<Grant> grants = cell.decide(reports);
    List<Outcome> outcomes = new ArrayList<>();
    for (int index = 0; index < queues.length; index++) {
      outcomes.add(serve(index, reports.get(index), grants.get(index), dropped[index]));
    }
    slot++;
    return outcomes;
  }

  private Report observe(int index, long[] dropped) {
    Scenario.Station station = scenario.stations().get(index);
    Report.User[] users = new Report.User[queues[index].length];
    for (int user = 0; user < users.length; user++) {
      int arrivals = station.users().get(user).arrivals().draw(random);
      Channel.Rates rates = station.users().get(user).channel().in(slot, random);
      int offered = queues[index][user] + arrivals;
      queues[index][user] = Math.min(offered, station.pico().queueLimit());
      dropped[index] += offered - queues[index][user];
      users[user] = new Report.User(queues[index][user], arrivals, rates.local(), rates.joint());
    }
    int drain = station.drain().draw(random);
    backhauls[index] = Math.max(0, backhauls[index] - drain);
    return new Report(List.of(users), backhauls[index], drain);
  }

  private Outcome serve(int index, Report report, Grant grant, long dropped) {
    Pico pico = scenario.stations().get(index).pico();
    Report.User sender = report.users().get(grant.user());
    int possible =
        switch (grant.mode()) {
          case IDLE -> 0;
          case LOCAL -> Math.min(sender.queue(), sender.local());
          case JOINT -> pico.forwarded(sender.queue(), sender.joint(), report.backhaul());
        };
    if (grant.packets() != possible) {
      throw new IllegalStateException(grant + " does not fit " + report);
    }
    queues[index][grant.user()] -= possible;
    backhauls[index] += grant.mode() == Grant.Mode.JOINT ? possible : 0;

    double cost =
        pico.costs().backhaul() * backhauls[index]
            + pico.costs().drop() * (double) dropped
            + (grant.mode() == Grant.Mode.IDLE ? 0 : pico.costs().power());
    int backlog = backhauls[index];
    long arrived = 0;
    for (int user = 0; user < pico.users(); user++) {
      cost += pico.weights().get(user) * queues[index][user];
      backlog += queues[index][user];
      arrived += report.users().get(user).arrivals();
    }
    return new Outcome(report, grant, arrived, dropped, backlog, cost);
  }
}
