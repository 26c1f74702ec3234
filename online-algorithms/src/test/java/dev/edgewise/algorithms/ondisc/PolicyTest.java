package dev.edgewise.algorithms.ondisc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PolicyTest {
  private static final List<Bid> BIDS =
      List.of(
          new Bid(0, new Quote(1, 0, 90, 10, 0, 0, 90)),
          new Bid(2, new Quote(1, 1, 0, 10, 1, 10, 500)),
          new Bid(3, new Quote(1, 5, 20, 10, 5, 0, 25)),
          new Bid(7, new Quote(1, 50, 0, 10, 50, 0, 0)));

  @ParameterizedTest
  @CsvSource({"nearest,0", "ondisc,2", "earliest-finish,3", "least-loaded,7"})
  void eachPolicyLooksAtItsOwnPartOfTheQuote(String name, int server) {
    assertThat(Policy.named(name).newDispatcher().choose(BIDS).server()).isEqualTo(server);
  }

  @ParameterizedTest
  @EnumSource
  void tiesGoToTheLowestServer(Policy policy) {
    Quote quote = Quote.alone(new Demand(1, 1, 0, 0));
    assertThat(
            policy.newDispatcher().choose(List.of(new Bid(4, quote), new Bid(5, quote))).server())
        .isEqualTo(4);
  }

  @Test
  void roundRobinSkipsIneligibleServersAndWrapsAround() {
    Dispatcher dispatcher = Policy.ROUND_ROBIN.newDispatcher();
    assertThat(Stream.generate(() -> dispatcher.choose(BIDS).server()).limit(5))
        .containsExactly(0, 2, 3, 7, 0);
  }

  @Test
  void unknownNameListsTheValidOnes() {
    assertThatThrownBy(() -> Policy.named("fifo"))
        .hasMessageContainingAll("fifo", "ondisc", "round-robin");
  }
}
