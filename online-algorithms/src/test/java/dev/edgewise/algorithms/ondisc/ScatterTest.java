package dev.edgewise.algorithms.ondisc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScatterTest {
  private final Random random = new Random(1);
  private final List<Bid> bids = List.of(bid(0, 100), bid(1, 105), bid(2, 110), bid(3, 111));

  private static Bid bid(int server, long work) {
    return new Bid(server, Quote.alone(new Demand(1, work, 0, 0)));
  }

  private Set<Integer> chosen(long doubt, ToLongFunction<Bid> age) {
    return Stream.generate(() -> Scatter.among(bids, bids.get(0), doubt, age, random).server())
        .limit(100)
        .collect(Collectors.toSet());
  }

  @Test
  void onlyOldQuotesWithinTheMarginShareTheJob() {
    assertThat(chosen(0, bid -> 1_000)).containsOnly(0, 1, 2);
    assertThat(chosen(5, bid -> 1_000)).containsOnly(0, 1, 2, 3);
    assertThat(chosen(0, bid -> bid.server() == 1 ? 0 : 1_000)).containsOnly(0, 2);
    assertThat(chosen(0, bid -> bid.server() == 0 ? 100 : 1_000)).containsOnly(0);
  }
}
