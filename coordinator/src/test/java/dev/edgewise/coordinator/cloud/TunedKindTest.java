package dev.edgewise.coordinator.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.coordinator.cloud.TunedKind.Past;
import dev.edgewise.coordinator.cloud.TunedKind.Spending;
import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.MachineType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TunedKindTest {
  /** A second costs 1 on the small type, and 4 on the large. */
  private static final Map<String, Configuration> TYPES =
      Map.of(
          "small", new Configuration(new MachineType("small", "", "", 1, 1, 3_600), 1),
          "large", new Configuration(new MachineType("large", "", "", 4, 4, 14_400), 1));

  private static TunedKind afterOneLarge(int runs, Past then) {
    TunedKind kind = new TunedKind("k", Instant.EPOCH, List.of(new Past("large", 10, true, false)));
    for (int i = 0; i < runs; i++) {
      kind = kind.with(then, Instant.EPOCH, TYPES);
    }
    return kind;
  }

  @Test
  void aFewRunsAreNotJudged() {
    assertThat(afterOneLarge(3, new Past("small", 20, true, false)).spending(TYPES)).isEmpty();
  }

  @Test
  void cheaperRunsLoseIfTheyAreLate() {
    assertThat(afterOneLarge(4, new Past("small", 20, true, false)).spending(TYPES))
        .contains(new Spending(5, 120, 200));
    assertThat(afterOneLarge(4, new Past("small", 20, true, true)).spending(TYPES))
        .contains(new Spending(5, 280, 200));
  }

  @Test
  void theBaselineOutlivesTheLimitOnRuns() {
    TunedKind kind = afterOneLarge(300, new Past("small", 20, true, false));

    assertThat(kind.runs()).hasSize(200);
    assertThat(kind.spending(TYPES)).contains(new Spending(20, 400, 800));
  }
}
