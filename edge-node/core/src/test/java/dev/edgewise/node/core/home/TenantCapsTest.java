package dev.edgewise.node.core.home;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.TenantLimits;
import dev.edgewise.node.core.port.TenantUsage;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TenantCapsTest {
  private static final TenantLimits TWO_FOR_A =
      new TenantLimits(
          Map.of("a", new TenantLimits.Tenant(1, new QueueLimit(2, Long.MAX_VALUE))),
          TenantLimits.EQUAL.others());

  private final SimFleet fleet = new SimFleet(1);
  private int submitted;

  @Test
  void floodsLeaveRoomForTheNextTenant() {
    SimNode home =
        fleet.start("n", settings -> settings.limit = new QueueLimit(80, Long.MAX_VALUE));

    assertThat(Stream.of("a", "b", "c").map(tenant -> accepted(home, tenant, 80)))
        .containsExactly(72, 4, 2);
  }

  @Test
  void tenantAtItsCapIsAcceptedAgainOnceAJobHasEnded() {
    SimNode home = fleet.start("n", settings -> settings.tenants = TWO_FOR_A);

    assertThat(accepted(home, "a", 5)).isEqualTo(2);
    assertThat(accepted(home, "b", 5)).isEqualTo(5);
    home.cancel("j0");
    fleet.time.runFor(Duration.ofSeconds(1));
    assertThat(accepted(home, "a", 5)).isOne();
  }

  @Test
  void heirTakesJobsBeyondTheirTenantsCap() {
    SimNode leaving = fleet.start("leaving");
    SimNode heir = fleet.start("heir", settings -> settings.tenants = TWO_FOR_A);
    assertThat(accepted(leaving, "a", 5)).isEqualTo(5);

    leaving.drain();
    fleet.time.runFor(Duration.ofSeconds(5));

    assertThat(heir.core().unfinishedJobs()).isEqualTo(5);
    assertThat(accepted(heir, "a", 1)).isZero();
  }

  @Test
  void refusalNamesTheLimit() {
    TenantUsage usage = new TenantUsage(new QueueLimit(100, 1_000));
    usage.add("a", 850);

    assertThat(usage.hasRoom("a", 50)).isTrue();
    assertThat(usage.limitAgainst("a", 51, QueueLimit.NONE).orElseThrow())
        .contains("'a'", "limits.jobBytes is kept for other tenants");
    assertThat(usage.limitAgainst("a", 1, new QueueLimit(1, 900)).orElseThrow())
        .contains("tenants.a.jobs");
    assertThat(usage.limitAgainst("a", 1, new QueueLimit(2, 850)).orElseThrow())
        .contains("tenants.a.jobBytes");
    assertThat(usage.hasRoom("b", 150)).isTrue();
    assertThat(usage.limitAgainst("b", 151, QueueLimit.NONE).orElseThrow())
        .endsWith("(limits.jobBytes)");
  }

  /** Submits jobs that no node can run, and returns how many were not refused with 429. */
  private int accepted(SimNode home, String tenant, int jobs) {
    List<Integer> statuses = new ArrayList<>();
    for (int each = 0; each < jobs; each++) {
      JobSpec.Builder job = SimDriver.job("j" + submitted++, Duration.ofSeconds(1), 0);
      home.submit(tenant, job.require("rack", "none").build(), statuses::add);
    }
    fleet.time.runFor(Duration.ofSeconds(1));
    assertThat(statuses).hasSize(jobs).isSubsetOf(202, 429);
    return Collections.frequency(statuses, 202);
  }
}
