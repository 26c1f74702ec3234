package dev.edgewise.loadtests.cache;

import dev.edgewise.cache.offline.ExactOptimum;
import dev.edgewise.cache.offline.LowerBound;
import dev.edgewise.cache.offline.Requests;
import dev.edgewise.cache.policy.CachePolicy;
import dev.edgewise.cache.policy.Decision;
import dev.edgewise.cache.policy.Group;
import dev.edgewise.cache.policy.PolicyName;
import dev.edgewise.loadtests.jobs.CostBounds;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.CsvOutput;
import dev.edgewise.tables.output.Skipped;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/** Feeds one trace to each policy, a request at a time. */
public record CacheReplay(
    CacheTrace trace, List<PolicyName> policies, long seed, Progress progress) {
  public CacheReplay {
    policies = policies.stream().distinct().toList();
  }

  public CacheResult compare(Group group, boolean withBounds) {
    Requests requests = trace.requests();

    Long bound = null;
    Long optimum = null;
    if (withBounds) {
      // From a fixed policy, so that the bound does not depend on which ones were asked for.
      long knownCost =
          run(PolicyName.HEDGED, group, CostBounds.NONE, (request, fetch) -> {}).cost();
      AtomicLong rounds = new AtomicLong();
      bound =
          LowerBound.of(
              group,
              requests,
              knownCost,
              () ->
                  progress.report("Searching for the bound, rounds", rounds.incrementAndGet(), 0));
      optimum = ExactOptimum.of(group, requests).stream().boxed().findFirst().orElse(null);
    }
    CostBounds best = new CostBounds(bound, optimum);
    return new CacheResult(
        requests.size(),
        Skipped.total(trace.skipped()),
        trace.skipped(),
        requests.fileCount(),
        group.caches(),
        group.slots().get(0),
        group.costs(),
        bound,
        optimum,
        best.ratioLabel(),
        policies.stream().map(policy -> run(policy, group, best, (request, fetch) -> {})).toList(),
        List.of());
  }

  /** Writes one row for each fetch of the first policy, from which its whole cost follows. */
  public void writeSchedule(Group group, Writer out) throws IOException {
    try (CsvOutput csv = new CsvOutput(out, "request", "cache", "evicted")) {
      run(
          policies.get(0),
          group,
          CostBounds.NONE,
          (request, fetch) ->
              csv.row(
                  request,
                  fetch.cache(),
                  fetch.evicted() == null ? "" : cell(trace.keys().get(fetch.evicted()))));
    }
  }

  // A negative key is a number to a spreadsheet, and no formula.
  private static Object cell(String key) {
    return key.matches("-\\d+") ? new CsvOutput.AsIs(key) : key;
  }

  private CacheResult.Line run(
      PolicyName name,
      Group group,
      CostBounds best,
      BiConsumer<Integer, Decision.Fetch<Integer>> onFetch) {
    Requests requests = trace.requests();
    CachePolicy<Integer> policy = name.create(group, new SplittableRandom(seed));
    Map<Decision.Service, Long> served = new EnumMap<>(Decision.Service.class);
    String label = name.label();
    long cost = 0;
    long fetches = 0;
    for (int request = 0; request < requests.size(); request++) {
      Decision<Integer> decision = policy.request(requests.cache(request), requests.file(request));
      cost += group.costs().of(decision);
      served.merge(decision.service(), 1L, Long::sum);
      if (decision.fetch() != null) {
        fetches++;
        onFetch.accept(request, decision.fetch());
      }
      progress.report(label, request, requests.size());
    }
    return new CacheResult.Line(
        label,
        cost,
        best.ratio(BigDecimal.valueOf(cost)),
        served.getOrDefault(Decision.Service.HIT, 0L),
        served.getOrDefault(Decision.Service.RELAY, 0L),
        served.getOrDefault(Decision.Service.BYPASS, 0L),
        fetches);
  }
}
