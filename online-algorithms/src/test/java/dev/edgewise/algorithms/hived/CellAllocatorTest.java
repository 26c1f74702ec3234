package dev.edgewise.algorithms.hived;

import static dev.edgewise.algorithms.hived.Layouts.GPU;
import static dev.edgewise.algorithms.hived.Layouts.NODE;
import static dev.edgewise.algorithms.hived.Layouts.PAIR;
import static dev.edgewise.algorithms.hived.Layouts.RACK;
import static dev.edgewise.algorithms.hived.Layouts.healthy;
import static dev.edgewise.algorithms.hived.Layouts.owner;
import static dev.edgewise.algorithms.hived.Layouts.pinning;
import static dev.edgewise.algorithms.hived.Layouts.racks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CellAllocatorTest {
  private static GangRequest gang(String id, String tenant, int priority, Integer... members) {
    return new GangRequest(id, tenant, priority, List.of(members));
  }

  private static Allocation bound(Outcome outcome) {
    assertThat(outcome).isInstanceOf(Outcome.Bind.class);
    return ((Outcome.Bind) outcome).allocation();
  }

  private static String place(Outcome outcome) {
    return bound(outcome).members().stream()
        .map(member -> member.node() + member.devices())
        .collect(Collectors.joining(" "));
  }

  private static List<String> victims(Outcome outcome) {
    assertThat(outcome).isInstanceOf(Outcome.Preempt.class);
    return ((Outcome.Preempt) outcome).victims();
  }

  @Test
  void smallGangsBecomeBuddiesAndOpportunisticOnesKeepAway() {
    CellAllocator cells = healthy(racks(1, owner("a", NODE, NODE)));

    assertThat(place(cells.request(gang("first", "a", 0, 1)))).isEqualTo("n0[0]");
    assertThat(place(cells.request(gang("second", "a", 0, 1)))).isEqualTo("n0[1]");
    assertThat(place(cells.request(gang("guest", "a", -1, 1)))).isEqualTo("n1[0]");
    assertThat(place(cells.request(gang("urgent", "a", 9, 2)))).isEqualTo("n0[2, 3]");
    assertThat(cells.usage()).containsExactly(new Usage("a", Map.of("NODE", 2), 8, 4, 0, 1));
  }

  @Test
  void aQuotaLetsOneTenantFragmentWhatAnotherNeedsWhole() {
    Layout layout = racks(1, owner("small", NODE), owner("wide", NODE));
    Function<Allocator, Outcome> story =
        allocator -> {
          allocator.request(gang("short", "wide", 0, 3));
          allocator.request(gang("one", "small", 0, 1));
          allocator.request(gang("two", "small", 0, 1));
          allocator.release("short");
          return allocator.request(gang("whole", "wide", 0, 4));
        };

    assertThat(story.apply(Baseline.quota(layout))).isInstanceOf(Outcome.Wait.class);
    assertThat(story.apply(Baseline.privateClusters(layout))).isInstanceOf(Outcome.Bind.class);
    assertThat(place(story.apply(healthy(layout)))).isEqualTo("n0[0, 1, 2, 3]");
  }

  @Test
  void lateBindingAvoidsOpportunisticGangsAndThenStopsThemWhole() {
    CellAllocator cells = healthy(racks(2, owner("a", RACK), owner("b", RACK)));
    assertThat(place(cells.request(gang("guest", "b", -1, 4, 1))))
        .isEqualTo("n1[0, 1, 2, 3] n0[0]");

    assertThat(place(cells.request(gang("first", "a", 0, 4)))).startsWith("n2");
    assertThat(victims(cells.request(gang("second", "b", 0, 4)))).containsExactly("guest");
    cells.release("guest");
    assertThat(place(cells.request(gang("second", "b", 0, 4)))).startsWith("n0");
  }

  @Test
  void onlyAHigherPriorityTakesOverAReservationAndCancellingRestoresTheVictim() {
    CellAllocator cells = healthy(racks(1, owner("a", NODE)));
    Allocation low = bound(cells.request(gang("low", "a", 0, 4)));
    TenantView before = cells.view("a");

    assertThat(victims(cells.request(gang("middle", "a", 1, 4)))).containsExactly("low");
    assertThat(cells.request(gang("equal", "a", 1, 1)).reason())
        .isEqualTo(
            "it needs 1 of the 4 devices of tenant a; gangs of its priority or higher hold 4");
    assertThat(victims(cells.request(gang("high", "a", 2, 1)))).containsExactly("low");
    assertThat(cells.request(gang("middle", "a", 1, 4))).isInstanceOf(Outcome.Wait.class);
    cells.release("high");

    assertThat(cells.view("a")).isEqualTo(before);
    assertThat(bound(cells.request(low.gang()))).isEqualTo(low);
  }

  @Test
  void whatCanNeverFitIsRefusedWithItsCause() {
    CellAllocator cells = new CellAllocator(racks(2, owner("a", PAIR, NODE), pinning("b", "n3")));
    Function<GangRequest, String> reason = gang -> cells.refusal(gang).orElseThrow().reason();

    assertThat(cells.refusal(gang("unequal", "a", 0, 2, 4))).isEmpty();
    assertThat(reason.apply(gang("g", "a", 0, 3, 3)))
        .contains("at most 6 in one chain and 4 on one node");
    assertThat(reason.apply(gang("g", "c", 0, 1))).isEqualTo("tenant c has no virtual cluster");
    assertThat(reason.apply(gang("g", "b", 0, 1)))
        .isEqualTo("tenant b has no devices that are not pinned");
    assertThat(reason.apply(new GangRequest("g", "a", 0, List.of(1), "TPU", null)))
        .contains("no TPU");
    assertThat(reason.apply(new GangRequest("g", "a", 0, List.of(1), null, "n3")))
        .contains("pinned cell n3");
    assertThat(cells.request(gang("g", "a", -1, 5))).isInstanceOf(Outcome.Never.class);
    assertThatThrownBy(() -> gang("g", "a", 1_001, 1)).hasMessageContaining("not 1001");
  }

  @Test
  void anOverCommittedLayoutNamesTheLevel() {
    assertThatThrownBy(() -> racks(1, owner("a", NODE, PAIR), owner("b", PAIR, GPU)))
        .hasMessageContaining("over-committed at level GPU");
    assertThat(racks(2, owner("a", RACK), pinning("b", "n0", "n1")).nodes()).hasSize(4);
    assertThatThrownBy(() -> racks(2, owner("a", RACK), pinning("b", "n0", "n2")))
        .hasMessageContaining("over-committed at level RACK");
  }

  @Test
  void aRackIsSplitAroundABadNodeOnlyIfNoTenantIsOwedIt() {
    for (boolean owed : List.of(false, true)) {
      CellAllocator cells =
          healthy(racks(2, owner("a", NODE, NODE), owner("b", owed ? RACK : NODE)));
      cells.request(gang("first", "a", 0, 4));
      cells.setHealthy("n1", false);

      assertThat(cells.usage().get(0).unhealthy()).isEqualTo(owed ? 4 : 0);
      Outcome second = cells.request(gang("second", "a", 0, 4));
      if (owed) {
        assertThat(second.reason()).endsWith("hold 4, bad nodes take 4");
        cells.setHealthy("n1", true);
        second = cells.request(gang("second", "a", 0, 4));
      }
      assertThat(place(second)).startsWith(owed ? "n1" : "n2");
    }
  }

  @Test
  void theCallerMayChooseAmongUsableDevices() {
    CellAllocator cells = healthy(racks(1, owner("a", NODE, PAIR)));
    cells.request(gang("guest", "a", -1, 4, 4));
    GangRequest chosen = gang("chosen", "a", 0, 1, 2);

    assertThat(victims(cells.request(chosen, List.of(List.of(3), List.of(4, 5)))))
        .containsExactly("guest");
    assertThat(cells.view("a").pools().get(0).devices().filter(TenantView.Device::usable))
        .extracting(TenantView.Device::id)
        .containsExactly(0, 1, 2);
    assertThat(cells.request(gang("late", "a", 5, 1), List.of(List.of(3))))
        .isInstanceOf(Outcome.Wait.class);
    assertThatThrownBy(() -> cells.request(gang("split", "a", 0, 2), List.of(List.of(0, 4))))
        .hasMessageContaining("spans nodes");
    cells.release("guest");
    assertThat(bound(cells.request(chosen)).members().get(1).virtualDevices())
        .containsExactly(4, 5);
  }

  @Test
  void afterAChangeOfLayoutGangsAreKeptDemotedOrLost() {
    CellAllocator before = healthy(racks(2, owner("a", NODE, NODE, NODE)));
    List<Allocation> saved =
        Stream.of("kept", "demoted", "lost")
            .map(id -> bound(before.request(gang(id, "a", 3, 4))))
            .toList();
    CellAllocator after = healthy(racks(1, owner("a", NODE), owner("b", NODE)));

    assertThat(bound(after.restore(saved.get(0)))).isEqualTo(saved.get(0));
    assertThat(bound(after.restore(saved.get(1))).gang().guaranteed()).isFalse();
    assertThat(after.restore(saved.get(2)))
        .isEqualTo(new Outcome.Never("device 0 of node n2 is no longer configured"));
    assertThat(victims(after.request(gang("owner", "b", 0, 1)))).containsExactly("demoted");
  }
}
