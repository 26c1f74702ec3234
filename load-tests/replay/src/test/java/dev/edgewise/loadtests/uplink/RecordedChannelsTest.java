package dev.edgewise.loadtests.uplink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.loadtests.trace.PublicTraces;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordedChannelsTest {
  @ParameterizedTest
  @ValueSource(strings = {"radio/mahimahi", "radio/ucc-5g/Driving", "radio/ucc-5g/Static"})
  void theLearnerIsCheaperThanEveryBaseline(String traces) {
    UplinkWorkload workload =
        UplinkWorkload.read(
            DataFiles.expand(List.of(PublicTraces.find(traces))), null, Progress.SILENT);
    List<UplinkResult.Line> lines =
        new UplinkReplay(workload.lasting(20_000), 1, null, Progress.SILENT)
            .compare(List.of(UplinkPolicy.values()), true)
            .policies();

    assertThat(lines.subList(1, lines.size()))
        .hasSize(4)
        .allSatisfy(baseline -> assertThat(lines.get(0).cost()).isLessThan(baseline.cost()));
  }
}
