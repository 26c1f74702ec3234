package dev.edgewise.loadtests.gangs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PhillyTraceTest {
  private static final String HEADER = "timestamp,duration,num_gpus,gpu_time,cluster\n";

  @TempDir Path directory;

  @Test
  void keepsTheEarliestUsableJobsAndCountsTheRest() throws IOException {
    PhillyTrace trace =
        read(
            HEADER
                + """
            2017-10-09 07:02:00,66.0,1,66.0,0e4a51
            2017-10-09 07:00:00,0.0,1,0.0,0e4a51
            2017-10-09 07:01:00,1.5,8,12.0,103959
            2017-10-09 07:03:00,5.0,1,5.0,103959
            2017-10-09 07:00:00,5.0,16,80.0,103959
            2017-10-09 07:00:00,5.0,,,103959
            """);

    assertThat(trace.jobs())
        .containsExactly(
            new PhillyJob("3", "103959", 0, 8, 2), new PhillyJob("1", "0e4a51", 60, 1, 66));
    assertThat(trace.skipped())
        .isEqualTo(
            Map.of(
                "run time is zero or negative",
                1L,
                "wider than the cluster",
                1L,
                "num_gpus is empty",
                1L));
  }

  @Test
  void readsWhatASpreadsheetSaved() throws IOException {
    PhillyTrace trace =
        read(
            """
            Jobs in October
            Cluster;Num GPUs;Duration;Timestamp
            a;2;10;2017/10/9 7:01
            b;1;20;2017-10-09T09:01:30.000+02:00
            """);

    assertThat(trace.jobs())
        .containsExactly(new PhillyJob("1", "a", 0, 2, 10), new PhillyJob("2", "b", 30, 1, 20));
  }

  @Test
  void refusesADateThatCouldBeReadTwoWays() {
    assertThatThrownBy(() -> read(HEADER + "10/09/2017 07:01,1,1,1,a"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("line 2", "10/09/2017", "year first");
  }

  private PhillyTrace read(String text) throws IOException {
    return PhillyReader.read(
        List.of(Files.writeString(directory.resolve("philly.csv"), text)), 2, 8, Progress.SILENT);
  }
}
