package dev.edgewise.loadtests.functions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.loadtests.functions.WarmPool.Footprint;
import dev.edgewise.loadtests.functions.WarmPool.Rule;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarmPoolTest {
  private static final Footprint CHEAP = new Footprint(10, 1);

  private long now;

  /** Returns the functions that a call evicted, or null if it was warm. */
  private List<String> call(WarmPool<String> pool, String function, Footprint footprint) {
    WarmPool.Decision<String> decision = pool.acquire(function, footprint);
    if (decision instanceof WarmPool.Warm<String> warm) {
      pool.release(warm.instance(), ++now);
      return null;
    }
    WarmPool.Cold<String> cold = (WarmPool.Cold<String>) decision;
    pool.release(cold.instance(), ++now);
    return cold.evicted().stream().map(WarmPool.Instance::function).toList();
  }

  @ParameterizedTest
  @CsvSource({
    "GREEDY_DUAL, 10, 5, 1, recent",
    "GREEDY_DUAL, 5, 1, 1, recent",
    "GREEDY_DUAL, 10, 1, 3, recent",
    "GREEDY_DUAL, 10, 1, 1, old",
    "LRU, 5, 5, 3, old"
  })
  void greedyDualKeepsWhatIsSlowToStartSmallOrMuchUsed(
      Rule rule, long memory, long start, int calls, String victim) {
    WarmPool<String> pool = new WarmPool<>(rule, 20, 0);
    IntStream.range(0, calls).forEach(each -> call(pool, "old", new Footprint(memory, start)));
    call(pool, "recent", CHEAP);

    assertThat(call(pool, "new", CHEAP)).containsExactly(victim);
  }

  @Test
  void costlyInstanceThatIsNoLongerUsedGoesInTheEnd() {
    WarmPool<String> pool = new WarmPool<>(Rule.GREEDY_DUAL, 20, 0);
    call(pool, "costly", new Footprint(10, 50));

    List<String> evicted =
        IntStream.range(0, 60)
            .boxed()
            .flatMap(each -> call(pool, "f" + each, CHEAP).stream())
            .toList();

    assertThat(evicted.indexOf("costly")).isBetween(48, 51);
  }

  @Test
  void busyInstanceIsNeitherSharedNorEvicted() {
    WarmPool<String> pool = new WarmPool<>(Rule.LRU, 25, 0);
    call(pool, "idle", new Footprint(5, 1));

    assertThat(pool.acquire("f", CHEAP)).isInstanceOf(WarmPool.Cold.class);
    assertThat(pool.acquire("f", CHEAP)).isInstanceOf(WarmPool.Cold.class);
    assertThat(pool.acquire("f", CHEAP)).isInstanceOf(WarmPool.Full.class);
    assertThat(pool.heldBytes()).isEqualTo(25);
  }

  @Test
  void idleInstanceExpiresByItsRule() {
    WarmPool<String> greedy = new WarmPool<>(Rule.GREEDY_DUAL, 20, 100);
    WarmPool<String> timed = new WarmPool<>(Rule.KEEP_ALIVE, 20, 100);
    WarmPool<String> lru = new WarmPool<>(Rule.LRU, 20, 100);
    call(timed, "f", CHEAP);
    call(lru, "f", CHEAP);

    assertThat(timed.expire(101)).isEmpty();
    assertThat(timed.expire(102)).hasSize(1);
    assertThat(timed.heldBytes()).isZero();
    call(greedy, "f", CHEAP);
    assertThat(greedy.expire(3_599_000_000L)).isEmpty();
    assertThat(greedy.expire(3_601_000_000L)).hasSize(1);
    assertThat(lru.expire(3_601_000_000L)).isEmpty();
  }
}
