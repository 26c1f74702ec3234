package dev.edgewise.node.core.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.simulation.MemoryJournal;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetsTest {
  private static final BigDecimal PRICE = new BigDecimal("6");
  private static final CloudConfig CONFIG =
      new CloudConfig(
          Duration.ofHours(1), new BigDecimal("2.5"), Map.of("lab", BigDecimal.TEN), List.of());

  private final MemoryJournal journal = new MemoryJournal();
  private Instant now = Instant.parse("2030-01-01T23:00:00Z");
  private Uptime uptime = new Uptime("first", 1_000);

  @Test
  void leasesStopAtTheBudgetAndGoOnTheNextDay() {
    Budgets budgets = open();
    Budgets.Lease first = budgets.open("regional", "default", PRICE, Duration.ofMinutes(20));
    Budgets.Lease shortened = budgets.extend(first, Duration.ofMinutes(20));

    assertThat(shortened.until()).isEqualTo(now.plus(Duration.ofMinutes(25)));
    assertThat(open().extend(shortened, Duration.ofMinutes(20))).isEqualTo(shortened);
    assertThat(budgets.left("lab")).isEqualByComparingTo("10");
    pass(Duration.ofHours(1));
    assertThat(budgets.left("default")).isEqualByComparingTo("2.5");
    assertThat(budgets.charges(1)).isEmpty();
    assertThat(budgets.charges(2)).hasSize(1);
  }

  @Test
  void unusedTimeIsRefunded() {
    Budgets budgets = open();
    Budgets.Lease lease = budgets.open("regional", "lab", PRICE, Duration.ofMinutes(30));
    pass(Duration.ofMinutes(10));

    budgets.refund(lease);

    assertThat(open().charges(1).get(0).cost()).isEqualByComparingTo("1");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, -1, -24, 260_000, -260_000})
  void stepNeitherErasesNorRenewsTheDaysSpending(long hours) {
    Budgets budgets = open();
    Budgets.Lease lease = budgets.open("regional", "lab", PRICE, Duration.ofMinutes(30));
    pass(Duration.ofMinutes(10));

    now = now.plus(Duration.ofHours(hours));

    assertThat(budgets.renew(lease, Duration.ofMinutes(30))).isEqualTo(lease);
    assertThat(budgets.left("lab")).isEqualByComparingTo("7");
    Budgets restarted = open();
    restarted.refund(lease);
    assertThat(restarted.left("lab")).isEqualByComparingTo("9");
    assertThat(restarted.charges(1)).singleElement().returns("2030-01-01", Spend.Charge::day);
    pass(Duration.ofDays(1).plusHours(1));
    assertThat(restarted.left("lab")).isEqualByComparingTo("10");
  }

  @Test
  void clockThatWasDecadesAheadErasesNoHistoryAndBlocksNothing() {
    Duration decades = Duration.ofDays(11_000);
    open().open("regional", "lab", PRICE, Duration.ofMinutes(10));
    pass(Duration.ofHours(2));
    now = now.plus(decades);
    open().open("regional", "lab", PRICE, Duration.ofDays(1));

    now = now.minus(decades);

    assertThat(open().left("lab")).isZero();
    pass(Duration.ofDays(1));
    assertThat(open().left("lab")).isEqualByComparingTo("10");
    assertThat(open().charges(3)).singleElement().returns("2030-01-01", Spend.Charge::day);
  }

  @Test
  void rebootBillsOnlyTheUptimeAndLetsTheWallClockEndTheDay() {
    Budgets.Lease lease = open().open("regional", "lab", PRICE, Duration.ofMinutes(30));
    uptime = new Uptime("second", Duration.ofMinutes(10).toMillis());
    now = Instant.EPOCH;

    Budgets budgets = open();
    budgets.refund(lease);

    assertThat(budgets.left("lab")).isEqualByComparingTo("9");
    now = Instant.parse("2030-01-02T08:00:00Z");
    assertThat(budgets.left("lab")).isEqualByComparingTo("10");
  }

  @Test
  void renewalPaysForTheTimeThatTheCoordinatorWasDown() {
    Budgets.Lease lease = open().open("regional", "lab", PRICE, Duration.ofMinutes(10));
    pass(Duration.ofMinutes(30));

    assertThat(open().renew(lease, Duration.ofMinutes(10)).until())
        .isEqualTo(now.plus(Duration.ofMinutes(10)));
    assertThat(open().left("lab")).isEqualByComparingTo("6");
  }

  @Test
  void notesOfTheFirstReleaseAreTakenUp() throws IOException {
    String charge = "{'day':'2030-01-01','tier':'central','tenant':'lab','cost':1.000000000000}";
    journal.appendLazily(
        new JournalRecord.PutNote("spend", "2030-01-01 central lab", json(charge)));
    CloudTask.Saved saved =
        Wire.mapper()
            .convertValue(
                json(
                    """
                    {'id':'edgewise-1','placeBy':'2030-01-01T23:00:00Z','forgotten':false,
                     'startedAt':'2030-01-01T22:55:01Z',
                     'purchase':{'type':{'name':'task','price':6,'startup':'1s'},
                       'tier':{'name':'central','cap':1,'lease':'10m','nomad':{'url':'http://127.0.0.1:4646'},
                         'machines':[{'name':'task','price':6,'startup':'1s'}]}},
                     'lease':{'tier':'central','tenant':'lab','price':6,'until':'2030-01-01T23:05:00Z',
                       'day':'2030-01-01'}}"""),
                CloudTask.Saved.class);

    assertThat(saved.startedAt()).isEqualTo("2030-01-01T22:55:01Z");
    assertThat(Stream.of(now.minusSeconds(60), Instant.EPOCH, now.plusSeconds(3_600)))
        .map(wall -> saved.purchase().resume(saved.lease(), wall))
        .containsExactly(now.minusSeconds(60), now, saved.lease().until());
    open().refund(saved.lease());
    assertThat(open().left("lab")).isEqualByComparingTo("9.5");
  }

  private static JsonNode json(String text) throws IOException {
    return Wire.mapper().readTree(text.replace('\'', '"'));
  }

  private void pass(Duration time) {
    now = now.plus(time);
    uptime = new Uptime(uptime.boot(), uptime.millis() + time.toMillis());
  }

  private Budgets open() {
    journal.sync();
    Notes notes = journal.notes();
    return new Budgets(
        CONFIG, journal, notes, new BillingClock(new Clocks(), journal, notes, uptime, now));
  }

  private final class Clocks implements Loop {
    @Override
    public long nowMicros() {
      return uptime.millis() * 1_000;
    }

    @Override
    public Instant wallTime() {
      return now;
    }

    @Override
    public void later(Runnable task) {
      throw new UnsupportedOperationException("budgets schedule nothing");
    }

    @Override
    public Alarm after(long delayMicros, Runnable task) {
      throw new UnsupportedOperationException("budgets schedule nothing");
    }
  }
}
