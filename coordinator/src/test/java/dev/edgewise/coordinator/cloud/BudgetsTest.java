package dev.edgewise.coordinator.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.config.CloudConfig;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.protocol.Notes;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BudgetsTest {
  private static final BigDecimal PRICE = new BigDecimal("6");
  private static final CloudConfig CONFIG =
      new CloudConfig(
          Duration.ofHours(1), new BigDecimal("2.5"), Map.of("lab", BigDecimal.TEN), List.of());

  private final Map<String, Notes.Note> journal = new HashMap<>();
  private Instant now = Instant.parse("2030-01-01T23:00:00Z");

  @Test
  void leasesStopAtTheBudgetAndGoOnTheNextDay() {
    Budgets budgets = open();
    Budgets.Lease first = budgets.open("regional", "default", PRICE, Duration.ofMinutes(20));
    Budgets.Lease shortened = budgets.extend(first, Duration.ofMinutes(20));

    assertThat(shortened.until()).isEqualTo(now.plus(Duration.ofMinutes(25)));
    assertThat(open().extend(shortened, Duration.ofMinutes(20))).isEqualTo(shortened);
    assertThat(budgets.left("lab")).isEqualByComparingTo("10");
    now = now.plus(Duration.ofHours(1));
    assertThat(budgets.left("default")).isEqualByComparingTo("2.5");
    assertThat(budgets.charges(1)).isEmpty();
    assertThat(budgets.charges(2)).hasSize(1);
  }

  @Test
  void unusedTimeIsRefunded() {
    Budgets budgets = open();
    Budgets.Lease lease = budgets.open("regional", "lab", PRICE, Duration.ofMinutes(30));
    now = now.plus(Duration.ofMinutes(10));

    budgets.refund(lease);

    assertThat(open().charges(1).get(0).cost()).isEqualByComparingTo("1");
  }

  private Budgets open() {
    Notebook notebook =
        new Notebook() {
          @Override
          public void put(String topic, String name, Object value, Runnable durable) {
            journal.put(name, new Notes.Note(topic, name, Wire.tree(value)));
          }

          @Override
          public void erase(String topic, String name, Runnable durable) {
            journal.remove(name);
          }

          @Override
          public void afterWrites(Runnable durable) {
            durable.run();
          }
        };
    return new Budgets(CONFIG, notebook, new Notes(List.copyOf(journal.values())), () -> now);
  }
}
