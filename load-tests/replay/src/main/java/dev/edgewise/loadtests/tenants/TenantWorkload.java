package dev.edgewise.loadtests.tenants;

import dev.edgewise.algorithms.hived.CellAllocator;
import dev.edgewise.algorithms.hived.GangRequest;
import dev.edgewise.algorithms.hived.Layout;
import dev.edgewise.loadtests.gangs.PhillyJob;
import dev.edgewise.loadtests.gangs.PhillyReader;
import dev.edgewise.loadtests.gangs.PhillyTrace;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.Skipped;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A trace's jobs as guaranteed gangs of one priority, with the layout that they run on.
 *
 * @param jobs in order of submission
 * @param assignedTenants the virtual cluster of each of the trace's tenants, if they had to be
 *     dealt out
 */
public record TenantWorkload(
    Layout layout, List<Job> jobs, Map<String, Long> skipped, Map<String, String> assignedTenants) {

  /** A gang with its times in the trace. */
  public record Job(GangRequest gang, long submitSeconds, long runSeconds) {}

  private record Width(String tenant, int devices) {}

  /** Keeps the first {@code limit} jobs, and gives their tenants the default cells. */
  public static TenantWorkload read(List<Path> files, int limit, Progress progress) {
    PhillyTrace trace = PhillyReader.read(files, limit, Layout.MAX_DEVICES, progress);
    return of(trace, DefaultLayout.of(trace.jobs()), limit);
  }

  /** Keeps the first {@code limit} jobs that fit the layout, which was read from {@code cells}. */
  public static TenantWorkload read(
      List<Path> files, Path cells, Layout layout, int limit, Progress progress) {
    TenantWorkload workload =
        of(
            PhillyReader.read(files, Integer.MAX_VALUE, Layout.MAX_DEVICES, progress),
            layout,
            limit);
    if (workload.jobs().isEmpty()) {
      throw new BadInputException(
          cells
              + ": no job of the trace can run in these cells: "
              + Skipped.reasons(workload.skipped()));
    }
    return workload;
  }

  private static TenantWorkload of(PhillyTrace trace, Layout layout, int limit) {
    List<String> owners = layout.tenants().stream().map(Layout.Tenant::name).toList();
    Set<String> known = Set.copyOf(owners);
    List<String> named = trace.jobs().stream().map(PhillyJob::tenant).distinct().sorted().toList();
    Map<String, String> assigned = new TreeMap<>();
    if (!owners.isEmpty() && named.stream().noneMatch(known::contains)) {
      named.forEach(tenant -> assigned.put(tenant, owners.get(assigned.size() % owners.size())));
    }

    CellAllocator idle = TenantPolicy.healthy(layout);
    Map<Width, List<Integer>> shapes = new HashMap<>();
    Map<String, Long> skipped = new TreeMap<>(trace.skipped());
    List<Job> jobs = new ArrayList<>();
    for (PhillyJob job : trace.jobs()) {
      String tenant = assigned.getOrDefault(job.tenant(), job.tenant());
      List<Integer> members =
          shapes.computeIfAbsent(new Width(tenant, job.devices()), width -> members(idle, width));
      if (members.isEmpty()) {
        skipped.merge(
            known.contains(tenant)
                ? "too wide for the tenant's cells"
                : "tenant has no virtual cluster",
            1L,
            Long::sum);
      } else if (jobs.size() < limit) {
        GangRequest gang = new GangRequest(job.id(), tenant, 0, members);
        jobs.add(new Job(gang, job.submitSeconds(), job.runSeconds()));
      }
    }
    return new TenantWorkload(layout, List.copyOf(jobs), skipped, assigned);
  }

  /** Splits a job into whole nodes and a remainder, with the largest nodes that let it fit. */
  private static List<Integer> members(CellAllocator idle, Width width) {
    return idle.view(width.tenant()).pools().stream()
        .filter(pool -> !pool.pinned())
        .flatMap(pool -> pool.cells().stream())
        .map(cell -> cell.nodes().get(0).devices().size())
        .distinct()
        .sorted(Comparator.reverseOrder())
        .map(
            size ->
                IntStream.iterate(width.devices(), left -> left > 0, left -> left - size)
                    .mapToObj(left -> Math.min(left, size))
                    .toList())
        .filter(members -> idle.refusal(new GangRequest("", width.tenant(), 0, members)).isEmpty())
        .findFirst()
        .orElse(List.of());
  }
}
