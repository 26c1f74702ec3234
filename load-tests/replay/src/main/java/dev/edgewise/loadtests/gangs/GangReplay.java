package dev.edgewise.loadtests.gangs;

import dev.edgewise.algorithms.spin.GangSettings;
import dev.edgewise.algorithms.spin.offline.GangInstance;
import dev.edgewise.algorithms.spin.offline.GangSchedule;
import dev.edgewise.algorithms.spin.offline.LeastMakespan;
import dev.edgewise.algorithms.spin.offline.LoadBound;
import dev.edgewise.algorithms.spin.offline.LoadCertificate;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.CsvOutput;
import dev.edgewise.tables.output.Skipped;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Runs each policy on a workload, under the scheduler that live gangs use.
 *
 * @param policies with their times in the input's unit
 */
public record GangReplay(List<GangSettings> policies, Progress progress) {
  public GangResult compare(GangWorkload workload, long seed) {
    GangInstance instance = workload.instance();
    AtomicLong passes = new AtomicLong();
    LoadCertificate certificate =
        LoadBound.of(
            instance,
            () -> progress.report("Searching for the bound, passes", passes.incrementAndGet(), 0));
    OptionalLong optimum = LeastMakespan.of(instance, certificate.bound());
    long best = optimum.orElse(certificate.bound());
    return new GangResult(
        instance.jobs().size(),
        Skipped.total(workload.skipped()),
        workload.skipped(),
        instance.devices(),
        workload.shown(certificate.bound()),
        optimum.isPresent() ? workload.shown(optimum.getAsLong()) : null,
        optimum.isPresent() ? "exact" : "at most",
        policies.stream()
            .map(policy -> line(policy, workload, run(policy, workload, seed), best))
            .toList(),
        List.of());
  }

  /** Writes one row for each job under the first policy, in order of start. */
  public void writeSchedule(GangWorkload workload, long seed, Writer out) throws IOException {
    try (CsvOutput csv = new CsvOutput(out, "job", "placement", "start")) {
      for (GangSchedule.Run run : run(policies.get(0), workload, seed).runs()) {
        csv.row(run.job().id(), run.placement(), workload.shown(run.start()));
      }
    }
  }

  private GangSchedule run(GangSettings policy, GangWorkload workload, long seed) {
    GangSettings inTicks =
        new GangSettings(
            policy.policy(),
            policy.batchSize(),
            workload.ticks(policy.batchTimeout()),
            policy.reserveAfter().stream().map(workload::ticks).findAny());
    String label = policy.policy().label();
    return GangSchedule.simulate(
        workload.instance(),
        inTicks,
        seed,
        started -> progress.report(label, started, workload.instance().jobs().size()));
  }

  private static GangResult.Line line(
      GangSettings policy, GangWorkload workload, GangSchedule schedule, long best) {
    double meanCompletion =
        schedule.runs().stream()
            .mapToDouble(run -> (double) (run.end() - run.job().release()))
            .average()
            .orElseThrow();
    long maxWait =
        schedule.runs().stream()
            .mapToLong(run -> run.start() - run.job().release())
            .max()
            .orElseThrow();
    return new GangResult.Line(
        policy.policy().label(),
        workload.shown(schedule.makespan()),
        BigDecimal.valueOf(schedule.makespan())
            .divide(BigDecimal.valueOf(best), 3, RoundingMode.HALF_UP),
        BigDecimal.valueOf(meanCompletion)
            .movePointLeft(workload.decimals())
            .setScale(workload.decimals() + 1, RoundingMode.HALF_UP),
        workload.shown(maxWait));
  }
}
