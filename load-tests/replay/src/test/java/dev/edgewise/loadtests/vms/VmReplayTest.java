package dev.edgewise.loadtests.vms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.edgewise.loadtests.trace.PublicTraces;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VmReplayTest {
  private static final String HEADER = "Timestamp [ms];\tCPU usage [MHZ];\tCPU usage [%]\n";

  @TempDir Path directory;

  @Test
  void bitbrainsFilesAreAlignedByTime() throws IOException {
    String whole =
        IntStream.range(0, 14)
            .mapToObj(slot -> (1_000 + 300 * slot) + ";\t9;\t10\n")
            .collect(Collectors.joining());
    List<Path> files =
        List.of(
            write("a.csv", whole),
            write("b.csv", "2199;\t9;\t40\n1301;\t9;\t20\n1600;\t9;\tNaN\n"));

    VmTrace trace =
        VmTrace.read(files, VmFormat.of(null, files), Integer.MAX_VALUE, Progress.SILENT);

    assertThat(Stream.of(trace.slots()).limit(6).map(slot -> slot[1]))
        .containsExactly(0.0, 0.2, 0.2, 0.2, 0.4, 0.0);
    assertThat(trace.records()).isEqualTo(16);
    assertThat(trace.skipped()).isEqualTo(1);
    assertThat(VmTrace.read(files, VmFormat.BITBRAINS, 15, Progress.SILENT).slots().length)
        .isEqualTo(13);
    assertThatThrownBy(() -> VmTrace.read(files, VmFormat.BITBRAINS, 14, Progress.SILENT))
        .hasMessageContaining("span 12 slots");
  }

  @Test
  void negativeUseIsRefusedWithItsLine() throws IOException {
    Path file = write("a.csv", "1000;\t9;\t-3\n");

    assertThatThrownBy(() -> BitbrainsReader.read(file))
        .hasMessageContaining("line 2: the CPU use must be");
  }

  @Test
  void scheduleAccountsForTheReportedCost() throws IOException {
    VmTrace trace = VmTrace.daily(8, 1, 0.1, 1);
    VmReplay replay = new VmReplay(trace, null, null, 2_500, Progress.SILENT);
    StringWriter schedule = new StringWriter();
    replay.writeSchedule(VmPolicy.MADVM, schedule);
    List<String[]> rows =
        schedule.toString().lines().skip(1).map(line -> line.split(",", -1)).toList();

    int[] hostOf = new int[8];
    double total = 20.0 * (rows.size() - 8);
    for (int slot = 12; slot < 288; slot++) {
      for (String[] row : rows) {
        if (Integer.parseInt(row[0]) == slot) {
          hostOf[trace.names().indexOf(row[1])] = Integer.parseInt(row[3]);
        }
      }
      double[] demand = trace.slots()[slot];
      for (int host : new int[] {0, 1}) {
        double[] shares =
            IntStream.range(0, 8)
                .filter(vm -> hostOf[vm] == host)
                .mapToDouble(vm -> demand[vm] / 4)
                .toArray();
        double load = DoubleStream.of(shares).sum();
        total +=
            shares.length == 0 ? 50 : 250 + 250 * Math.min(load, 1) + 2_500 * Math.max(load - 1, 0);
      }
    }

    VmResult result = replay.compare(List.of(VmPolicy.MADVM));
    assertThat(rows).hasSizeGreaterThan(8);
    assertThat(result.policies().get(0).cost().doubleValue()).isCloseTo(total / 276, within(1e-4));
    assertThat(result.optimum()).isBetween(result.lowerBound(), result.policies().get(0).cost());
  }

  @Test
  void madVmIsWithinThreePercentOfTheBetterBaselineOnPlanetLab() {
    List<Path> files =
        DataFiles.expand(List.of(PublicTraces.find("vms/planetlab/20110303"))).subList(200, 300);
    VmTrace trace =
        VmTrace.read(files, VmFormat.of(null, files), Integer.MAX_VALUE, Progress.SILENT);

    double[] costs =
        new VmReplay(trace, null, null, 2_500, Progress.SILENT)
            .compare(List.of(VmPolicy.values())).policies().stream()
                .mapToDouble(line -> line.cost().doubleValue())
                .toArray();

    assertThat(costs[0]).isLessThan(1.03 * Math.min(costs[1], costs[2]));
  }

  private Path write(String name, String rows) throws IOException {
    return Files.writeString(directory.resolve(name), HEADER + rows);
  }
}
