package dev.edgewise.node.home;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.learning.forecast.Outlook;
import org.junit.jupiter.api.Test;

class DecisionTest {
  // Journals hold this text, so a field that moves in Quote or Outlook needs a migration.
  @Test
  void storedNumbersKeepTheirPositions() {
    String stored =
        """
        {"policy":"ondisc","lines":[["a",1,true,[2,3,4,5,6,7,8,9],10]],"omitted":0,\
        "excluded":[],"bases":[["a",[1.5,0.5,3,4],null,[2.0,0.0,0,1]]]}""";

    Decision decision = Wire.read(stored.getBytes(UTF_8), Decision.class);

    assertThat(decision.lines())
        .containsExactly(new Decision.Line("a", 1, true, new Quote(2, 3, 4, 5, 6, 7, 8, 9), 10));
    assertThat(decision.lines().get(0).quote())
        .extracting("weight", "upload", "waiting", "run", "download", "delayToOthers", "backlog")
        .containsExactly(2L, 3L, 4L, 5L, 6L, 7L, 8L);
    assertThat(decision.bases().get(0).run())
        .extracting(Outlook::mean, Outlook::deviation, Outlook::age, Outlook::samples)
        .containsExactly(1.5, 0.5, 3L, 4L);
    assertThat(Wire.bytes(decision)).asString(UTF_8).isEqualTo(stored);
  }
}
