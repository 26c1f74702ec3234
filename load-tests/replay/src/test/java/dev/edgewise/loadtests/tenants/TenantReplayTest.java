package dev.edgewise.loadtests.tenants;

import static dev.edgewise.tables.input.Progress.SILENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.algorithms.hived.CellType;
import dev.edgewise.algorithms.hived.Layout;
import dev.edgewise.loadtests.trace.PublicTraces;
import dev.edgewise.tables.input.BadInputException;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TenantReplayTest {
  private static final List<TenantPolicy> BOTH = List.of(TenantPolicy.values());

  // Under a quota, small's two jobs land on both nodes, so wide's last job waits for one to end.
  private static final String TRACE =
      """
      timestamp,duration,num_gpus,gpu_time,cluster
      2017-10-01 00:00:00,10,7,70,=wide
      2017-10-01 00:00:01,100,1,100,small
      2017-10-01 00:00:02,100,1,100,small
      2017-10-01 00:00:20,5,8,40,=wide
      """;

  @TempDir Path directory;

  private TenantReplay replay(Layout cells, int limit) throws IOException {
    Path trace = Files.writeString(directory.resolve("philly.csv"), TRACE);
    return new TenantReplay(
        cells == null
            ? TenantWorkload.read(List.of(trace), limit, SILENT)
            : TenantWorkload.read(List.of(trace), Path.of("cells.yaml"), cells, limit, SILENT),
        SILENT);
  }

  private static Layout oneNodeOf(int devices, String tenant) {
    CellType box = new CellType("BOX", CellType.device("GPU"), devices, true);
    return new Layout(
        List.of(new Layout.Hardware(box, "box", null, List.of())),
        List.of(new Layout.Tenant(tenant, List.of(new Layout.Share(box, box, 1)), List.of())));
  }

  @Test
  void theCostIsTheWaitThatAPrivateClusterWouldHaveSpared() throws IOException {
    TenantReplay replay = replay(null, 10);
    StringWriter schedule = new StringWriter();
    replay.writeSchedule(TenantPolicy.QUOTA, schedule);

    assertThat(replay.compare(BOTH).policies())
        .extracting(TenantResult.Line::cost)
        .containsExactly(0L, 81L);
    assertThat(schedule.toString()).endsWith("4,'=wide,20,101,106,20,node-0,GPU,0 1 2 3 4 5 6 7\n");
  }

  @Test
  void jobsThatTheCellsCannotHoldAreCountedAndDoNotUseUpTheLimit() throws IOException {
    TenantResult dealt = replay(oneNodeOf(4, "other"), 2).compare(BOTH);

    assertThat(dealt.records()).isEqualTo(2);
    assertThat(dealt.assignedTenants()).containsEntry("small", "other");
    assertThat(dealt.skippedByReason()).isEqualTo(Map.of("too wide for the tenant's cells", 2L));
    assertThat(replay(oneNodeOf(8, "small"), 9).compare(BOTH).skippedByReason())
        .isEqualTo(Map.of("tenant has no virtual cluster", 2L));
    assertThatThrownBy(() -> replay(oneNodeOf(4, "=wide"), 9))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("no job of the trace can run");
  }

  @Test
  void onPhillyOnlyTheQuotaMakesTenantsWaitLongerThanAlone() {
    List<Path> philly = List.of(PublicTraces.find("gangs/philly-2017-sep-oct.csv.gz"));

    TenantResult result =
        new TenantReplay(TenantWorkload.read(philly, 5_000, SILENT), SILENT).compare(BOTH);

    assertThat(result.policies().get(0).cost()).isZero();
    assertThat(result.policies().get(1).cost()).isPositive();
  }
}
