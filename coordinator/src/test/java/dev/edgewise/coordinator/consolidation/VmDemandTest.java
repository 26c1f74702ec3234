package dev.edgewise.coordinator.consolidation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.internal.HostReport;
import dev.edgewise.node.core.learning.Models;
import dev.edgewise.node.core.simulation.MemoryJournal;
import dev.edgewise.node.core.simulation.SimFleet;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class VmDemandTest {
  @Test
  void closingLeavesNoModelListedOrSaved() {
    MemoryJournal journal = new MemoryJournal();
    Models models = new Models(journal, journal.notes(), new SimFleet(1).start("hub").loop());
    Instant now = Instant.parse("2030-01-01T00:00:00Z");
    VmDemand demand = new VmDemand(models, Duration.ofMinutes(5), now);
    demand.learn(List.of(new HostReport.Sample("db", 0.5, 2.0, null, false)), now);
    models.flush();
    journal.sync();
    assertThat(models.list()).hasSize(2);
    assertThat(journal.notes().all()).hasSize(2);

    demand.close();
    journal.sync();

    assertThat(models.list()).isEmpty();
    assertThat(journal.notes().all()).isEmpty();
  }
}
