package dev.edgewise.loadtests.functions;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.ByteSize;
import dev.edgewise.loadtests.functions.CallTrace.Call;
import dev.edgewise.loadtests.functions.WarmPool.Footprint;
import dev.edgewise.loadtests.functions.WarmPool.Instance;
import dev.edgewise.loadtests.functions.WarmPool.Rule;
import dev.edgewise.loadtests.jobs.CostBounds;
import dev.edgewise.tables.output.CsvOutput;
import dev.edgewise.tables.output.Skipped;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * Feeds the calls to each rule, on one node's memory. Cores are not modelled, so no call queues.
 */
public record FunctionReplay(CallTrace trace, long memoryBytes, long keepAliveMicros) {
  private static final long MICROS_A_MILLI = 1_000;

  private record Busy(long untilMicros, int call, Instance<Integer> instance) {}

  /** How a call was served. One that found no room has paid a cold start, and left no instance. */
  private enum Start {
    WARM,
    COLD,
    NO_ROOM
  }

  private interface Listener {
    void served(Call call, Start start, List<Instance<Integer>> stopped);
  }

  public FunctionResult compare(List<Rule> rules) {
    // From a fixed rule, so that the bound does not depend on which ones were asked for.
    long knownMillis = line(Rule.GREEDY_DUAL, CostBounds.NONE).cost();
    CostBounds best =
        new CostBounds(
            ColdStartBound.micros(trace, memoryBytes, knownMillis * MICROS_A_MILLI)
                / MICROS_A_MILLI,
            null);
    return new FunctionResult(
        trace.calls().size(),
        Skipped.total(trace.skipped()),
        trace.skipped(),
        trace.calls().stream().mapToInt(Call::function).distinct().count(),
        new ByteSize(memoryBytes),
        requireNonNull(best.lowerBound()),
        null,
        rules.stream().map(rule -> line(rule, best)).toList());
  }

  /** Writes one row for each call, from which the cost and the memory in use follow. */
  public void writeSchedule(Rule rule, Writer out) throws IOException {
    try (CsvOutput csv =
        new CsvOutput(
            out,
            "arrivalMicros",
            "runMicros",
            "function",
            "memoryBytes",
            "startMicros",
            "start",
            "stopped")) {
      run(
          rule,
          (call, start, stopped) ->
              csv.row(
                  call.arrivalMicros(),
                  call.runMicros(),
                  call.function(),
                  trace.footprintOf(call).memoryBytes(),
                  trace.footprintOf(call).startMicros(),
                  start.name().toLowerCase(Locale.ROOT).replace('_', '-'),
                  stopped.stream()
                      .map(instance -> instance.function().toString())
                      .collect(Collectors.joining(" "))));
    }
  }

  private FunctionResult.Line line(Rule rule, CostBounds best) {
    Map<Start, Long> counts = new EnumMap<>(Start.class);
    AtomicLong micros = new AtomicLong();
    run(
        rule,
        (call, start, stopped) -> {
          counts.merge(start, 1L, Long::sum);
          micros.addAndGet(start == Start.WARM ? 0 : trace.footprintOf(call).startMicros());
        });
    long millis = micros.get() / MICROS_A_MILLI;
    return new FunctionResult.Line(
        rule.label(),
        millis,
        best.ratio(BigDecimal.valueOf(millis)),
        counts.getOrDefault(Start.COLD, 0L),
        counts.getOrDefault(Start.NO_ROOM, 0L));
  }

  private void run(Rule rule, Listener listener) {
    WarmPool<Integer> pool = new WarmPool<>(rule, memoryBytes, keepAliveMicros);
    Queue<Busy> busy =
        new PriorityQueue<>(
            Comparator.comparingLong(Busy::untilMicros).thenComparingInt(Busy::call));
    int number = 0;
    for (Call call : trace.calls()) {
      while (!busy.isEmpty() && busy.element().untilMicros() <= call.arrivalMicros()) {
        Busy done = busy.remove();
        pool.release(done.instance(), done.untilMicros());
      }
      List<Instance<Integer>> stopped = new ArrayList<>(pool.expire(call.arrivalMicros()));
      Footprint footprint = trace.footprintOf(call);
      WarmPool.Decision<Integer> decision = pool.acquire(call.function(), footprint);
      Start start = Start.NO_ROOM;
      if (decision instanceof WarmPool.Warm<Integer> warm) {
        start = Start.WARM;
        busy.add(new Busy(call.endMicros(), number++, warm.instance()));
      } else if (decision instanceof WarmPool.Cold<Integer> cold) {
        start = Start.COLD;
        stopped.addAll(cold.evicted());
        busy.add(new Busy(call.endMicros() + footprint.startMicros(), number++, cold.instance()));
      }
      listener.served(call, start, stopped);
    }
  }
}
