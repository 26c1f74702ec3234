package dev.edgewise.loadtests.tenants;

import dev.edgewise.algorithms.hived.CellType;
import dev.edgewise.algorithms.hived.Layout;
import dev.edgewise.loadtests.gangs.PhillyJob;
import dev.edgewise.tables.input.BadInputException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Gives each tenant half its peak demand in whole nodes, and at least its widest job. */
final class DefaultLayout {
  private static final CellType PAIR = new CellType("PAIR", CellType.device("GPU"), 2, false);
  private static final CellType NODE =
      new CellType("NODE", new CellType("SOCKET", PAIR, 2, false), 2, true);

  private DefaultLayout() {}

  static Layout of(List<PhillyJob> jobs) {
    Map<String, Long> nodes = new TreeMap<>();
    jobs.stream()
        .collect(Collectors.groupingBy(PhillyJob::tenant))
        .forEach((tenant, own) -> nodes.put(tenant, nodesFor(own)));
    long total = nodes.values().stream().mapToLong(each -> each).sum();
    if (total * NODE.devices() > Layout.MAX_DEVICES) {
      throw new BadInputException(
          "the tenants would own %d devices, and the limit is %d; use --limit or --cells"
              .formatted(total * NODE.devices(), Layout.MAX_DEVICES));
    }
    return new Layout(
        LongStream.range(0, total)
            .mapToObj(i -> new Layout.Hardware(NODE, "node-" + i, null, List.of()))
            .toList(),
        nodes.entrySet().stream()
            .map(
                own ->
                    new Layout.Tenant(
                        own.getKey(),
                        List.of(new Layout.Share(NODE, NODE, own.getValue().intValue())),
                        List.of()))
            .toList());
  }

  // Demand is what would be in use if no job waited.
  private static long nodesFor(List<PhillyJob> jobs) {
    Map<Long, Long> changes = new TreeMap<>();
    long widest = 0;
    for (PhillyJob job : jobs) {
      changes.merge(job.submitSeconds(), (long) job.devices(), Long::sum);
      changes.merge(job.submitSeconds() + job.runSeconds(), (long) -job.devices(), Long::sum);
      widest = Math.max(widest, job.devices());
    }
    long demand = 0;
    long peak = 0;
    for (long change : changes.values()) {
      demand += change;
      peak = Math.max(peak, demand);
    }
    return (Math.max((peak + 1) / 2, widest) + NODE.devices() - 1) / NODE.devices();
  }
}
