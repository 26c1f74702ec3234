package dev.edgewise.loadtests.functions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.edgewise.loadtests.functions.CallTrace.Call;
import dev.edgewise.loadtests.functions.WarmPool.Footprint;
import dev.edgewise.loadtests.functions.WarmPool.Rule;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FunctionReplayTest {
  private static final long SECOND = 1_000_000;
  private static final List<Rule> ALL = List.of(Rule.values());

  @Test
  void callThatComesDuringAColdStartStartsAnotherInstanceIfThereIsRoom() {
    List<Call> calls =
        List.of(
            new Call(0, 0, SECOND),
            new Call(0, SECOND, SECOND),
            new Call(0, 2 * SECOND, SECOND),
            new Call(0, 3 * SECOND, SECOND),
            new Call(0, 20 * SECOND, SECOND));
    CallTrace trace = new CallTrace(calls, List.of(new Footprint(10, 2 * SECOND)), Map.of());

    FunctionResult result =
        new FunctionReplay(trace, 20, 10 * SECOND).compare(List.of(Rule.LRU, Rule.KEEP_ALIVE));

    assertThat(result.policies())
        .extracting(
            FunctionResult.Line::cost, FunctionResult.Line::coldStarts, FunctionResult.Line::noRoom)
        .containsExactly(tuple(6_000L, 2L, 1L), tuple(8_000L, 3L, 1L));
    assertThat(result.lowerBound()).isEqualTo(2_000);
  }

  @Test
  void boundIsBelowTheBestChoiceOfWarmCallsAndAboveTheFirstCallsAlone() {
    int raised = 0;
    for (int seed = 0; seed < 40; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      List<Footprint> functions =
          Stream.generate(() -> new Footprint(random.nextInt(1, 5), random.nextInt(1, 9) * SECOND))
              .limit(3)
              .toList();
      // So far apart that one instance of each function serves.
      List<Call> calls =
          IntStream.range(0, 11)
              .mapToObj(at -> new Call(random.nextInt(3), 10 * SECOND * at, SECOND))
              .toList();
      CallTrace trace = new CallTrace(calls, functions, Map.of());
      long optimum = leastMicros(trace, 4) / 1_000;

      FunctionResult result = new FunctionReplay(trace, 4, 600 * SECOND).compare(ALL);

      assertThat(result.lowerBound()).as("seed %d", seed).isLessThanOrEqualTo(optimum);
      assertThat(result.policies()).as("seed %d", seed).allMatch(line -> line.cost() >= optimum);
      raised += result.lowerBound() > leastMicros(trace, 100) / 1_000 ? 1 : 0;
    }
    assertThat(raised).isGreaterThan(20);
  }

  /** Tries every set of warm calls. Each keeps its instance since the last call of its function. */
  private static long leastMicros(CallTrace trace, long memory) {
    List<Call> calls = trace.calls();
    long least = Long.MAX_VALUE;
    for (int warm = 0; warm < 1 << calls.size(); warm++) {
      long[] heldAfter = new long[calls.size()];
      Map<Integer, Integer> last = new HashMap<>();
      long cost = 0;
      for (int index = 0; index < calls.size(); index++) {
        Footprint footprint = trace.footprintOf(calls.get(index));
        Integer earlier = last.put(calls.get(index).function(), index);
        boolean isWarm = earlier != null && (warm >> index & 1) == 1;
        cost += isWarm ? 0 : footprint.startMicros();
        for (int gap = isWarm ? earlier : index; gap < index; gap++) {
          heldAfter[gap] += footprint.memoryBytes();
        }
      }
      least =
          Arrays.stream(heldAfter).allMatch(held -> held <= memory) ? Math.min(least, cost) : least;
    }
    return least;
  }

  @Test
  void noRuleBeatsTheBoundOnGeneratedLoadAndTheSeedFixesIt() {
    CallTrace trace = CallTrace.generate(40, 3_000, 7);

    FunctionResult result =
        new FunctionReplay(trace, trace.memoryOfAll() / 3, 600 * SECOND).compare(ALL);

    assertThat(result.policies()).allMatch(line -> line.cost() >= result.lowerBound());
    assertThat(CallTrace.generate(40, 3_000, 7))
        .isEqualTo(trace)
        .isNotEqualTo(CallTrace.generate(40, 3_000, 8));
  }
}
