package dev.edgewise.loadtests.tenants;

import dev.edgewise.algorithms.hived.Allocation;
import dev.edgewise.algorithms.hived.Allocator;
import dev.edgewise.algorithms.hived.Baseline;
import dev.edgewise.algorithms.hived.CellAllocator;
import dev.edgewise.algorithms.hived.Usage;
import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.CsvOutput;
import dev.edgewise.tables.output.Skipped;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Compares each job's wait on shared hardware with its wait in its tenant's private cluster. */
public final class TenantReplay {
  private final TenantWorkload workload;
  private final List<TenantWorkload.Job> jobs;
  private final Progress progress;
  private final long[] privateWaits;

  public TenantReplay(TenantWorkload workload, Progress progress) {
    this.workload = workload;
    this.jobs = workload.jobs();
    this.progress = progress;
    this.privateWaits =
        waits(
            "private clusters",
            Baseline.privateClusters(workload.layout()),
            (job, seconds, where) -> {});
  }

  public TenantResult compare(List<TenantPolicy> policies) {
    Map<String, List<Integer>> byTenant =
        IntStream.range(0, jobs.size())
            .boxed()
            .collect(
                Collectors.groupingBy(
                    job -> jobs.get(job).gang().tenant(), TreeMap::new, Collectors.toList()));
    Map<String, Map<String, Long>> excess = new HashMap<>();
    List<TenantResult.Line> lines = new ArrayList<>();
    for (TenantPolicy policy : policies) {
      String label = Formats.label(policy);
      long[] waits = waits(label, policy.create(workload.layout()), (job, seconds, where) -> {});
      long[] longer = new long[waits.length];
      Arrays.setAll(longer, job -> Math.max(0, waits[job] - privateWaits[job]));
      byTenant.forEach(
          (tenant, own) ->
              excess
                  .computeIfAbsent(tenant, first -> new LinkedHashMap<>())
                  .put(label, sum(own, longer)));
      lines.add(
          new TenantResult.Line(
              label,
              LongStream.of(longer).sum(),
              null,
              LongStream.of(longer).filter(seconds -> seconds > 0).count(),
              LongStream.of(longer).max().orElse(0),
              LongStream.of(waits).sum() / waits.length));
    }
    Map<String, Integer> devices =
        new CellAllocator(workload.layout())
            .usage().stream().collect(Collectors.toMap(Usage::tenant, Usage::devices));
    return new TenantResult(
        jobs.size(),
        Skipped.total(workload.skipped()),
        workload.skipped(),
        workload.layout().nodes().size(),
        null,
        null,
        lines,
        byTenant.entrySet().stream()
            .map(
                own ->
                    new TenantResult.Tenant(
                        own.getKey(),
                        devices.getOrDefault(own.getKey(), 0),
                        own.getValue().size(),
                        sum(own.getValue(), privateWaits) / own.getValue().size(),
                        excess.getOrDefault(own.getKey(), Map.of())))
            .toList(),
        workload.assignedTenants());
  }

  /** Writes one row for each member of each gang, in order of start. */
  public void writeSchedule(TenantPolicy policy, Writer out) throws IOException {
    try (CsvOutput csv =
        new CsvOutput(
            out,
            "job",
            "tenant",
            "submit",
            "start",
            "end",
            "privateStart",
            "node",
            "deviceType",
            "devices")) {
      waits(
          Formats.label(policy),
          policy.create(workload.layout()),
          (position, seconds, allocation) -> {
            TenantWorkload.Job job = jobs.get(position);
            for (Allocation.Member member : allocation.members()) {
              csv.row(
                  job.gang().id(),
                  job.gang().tenant(),
                  job.submitSeconds(),
                  seconds,
                  seconds + job.runSeconds(),
                  job.submitSeconds() + privateWaits[position],
                  member.node(),
                  allocation.deviceType(),
                  member.devices().stream().map(String::valueOf).collect(Collectors.joining(" ")));
            }
          });
    }
  }

  private long[] waits(String label, Allocator allocator, TenantSimulation.Starts listener) {
    long[] waits = new long[jobs.size()];
    AtomicLong started = new AtomicLong();
    new TenantSimulation(
            jobs,
            allocator,
            (job, seconds, allocation) -> {
              waits[job] = seconds - jobs.get(job).submitSeconds();
              listener.started(job, seconds, allocation);
              progress.report(label, started.incrementAndGet(), jobs.size());
            })
        .run();
    return waits;
  }

  private static long sum(List<Integer> jobs, long[] seconds) {
    return jobs.stream().mapToLong(job -> seconds[job]).sum();
  }
}
