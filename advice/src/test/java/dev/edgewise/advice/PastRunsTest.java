package dev.edgewise.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.learning.advice.Run;
import dev.edgewise.tables.input.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PastRunsTest {
  private static final String CLEAN =
      """
      workload,vm_type,nodes,runtime_s,completed,cpu_pct,cost,vcpu,memory_gib,usd_per_hour
      sum,small,2,1234.5,1,80.5,3,2,4,0.125
      sum,large,4,90,0,,9,8,16,0.5
      """;

  @TempDir Path directory;

  private PastRuns read(String text) throws IOException {
    return PastRuns.read(
        new AdviceFiles(
            Files.writeString(directory.resolve("runs.csv"), text),
            null,
            null,
            new ColumnMapping(List.of())));
  }

  @Test
  void aSpreadsheetsHabitsGiveTheSameRuns() throws IOException {
    List<Run> clean = read(CLEAN).runs();
    String european =
        """
        \uFEFFNightly jobs;;;
        ;;;
        Job;Instance Type;Workers;Run time (s);Status;cpu_pct;Notes;vCPUs;RAM (GB);Price per hour;;
        sum;small;2;1.234,5;OK;80,5 %;"first; a 19"" rack\n\n# and more";2;4;0,125 €;;

        SUM;large;4,0;90;Failed;n/a;19" rack;8;16;0,50 €;;
        Total;;6;1.324,5;;;;;;;;
        """;

    assertThat(clean)
        .extracting(
            run ->
                "%s %s %s %s"
                    .formatted(
                        run.configuration().label(), run.seconds(), run.completed(), run.metrics()))
        .containsExactly("2 x small 1234.5 true {cpu_pct=80.5}", "4 x large 90.0 false {}");
    assertThat(read(european.replace("\n", "\r\n")).runs()).isEqualTo(clean);
    assertThat(read(CLEAN.replace("1234.5", "\"1,234.5\"")).runs()).isEqualTo(clean);
    assertThat(read(CLEAN.replace("1234.5", "0:20:34.5").replace(",90,", ",1m30s,")).runs())
        .isEqualTo(clean);
    assertThat(
            read(CLEAN
                    .replace("runtime_s", "Minutes")
                    .replace("1234.5", "20.575")
                    .replace(",90,", ",1.5,"))
                .runs())
        .isEqualTo(clean);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          1234.5       | "1,234"   | line 2: runtime_s '1,234' can be read in two ways
          1234.5       | 20:34     | line 2: runtime_s '20:34' is not a run time
          1234.5       | 0         | line 2: runtime_s '0' must be above 0
          small,2      | small,2.5 | line 2: nodes '2.5' is not a number of machines
          90,0         | 90,maybe  | line 3: completed 'maybe' is neither yes nor no
          sum,large    | ,large    | line 3: workload is empty
          large        | SMALL     | line 3: 'SMALL' has another size or price
          ,0.5         | ,         | has no price for the machine type 'large'
          ,0.5         | ,0,5      | line 3: expected the 10 fields of the header but found 11
          1234.5       | "1234.5   | line 2: a quote on this line is never closed
          runtime_s    | speed     | line 1: the header has no column runtime_s
          cost         | Nodes     | line 1: the header names nodes twice
          usd_per_hour | other     | give --prices FILE
          vm_type      | what      | expected a CSV header with the column vm_type
          """)
  void aMistakeNamesItsLineAndCause(String right, String wrong, String message) {
    assertThatThrownBy(() -> read(CLEAN.replace(right, wrong)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void ofSeveralPriceListsTheOneThatFitsIsUsed() throws IOException {
    Path runs = Files.writeString(directory.resolve("runs.csv"), CLEAN);
    String lists =
        "table,vm_type,vcpu,memory_gib,usd_per_hour\nold,small,2,4,1\nnew,small,2,4,2\nnew,large,8,16,8\n";
    Path one = Files.writeString(directory.resolve("one.csv"), lists);
    Path two = Files.writeString(directory.resolve("two.csv"), lists + "old,large,8,16,4\n");

    assertThat(
            PastRuns.read(new AdviceFiles(runs, one, null, new ColumnMapping(List.of())))
                .runs()
                .get(0)
                .configuration()
                .pricePerHour())
        .isEqualTo(4);
    assertThat(
            PastRuns.read(new AdviceFiles(runs, two, "old", new ColumnMapping(List.of())))
                .runs()
                .get(0)
                .configuration()
                .pricePerHour())
        .isEqualTo(2);
    assertThatThrownBy(
            () -> PastRuns.read(new AdviceFiles(runs, two, null, new ColumnMapping(List.of()))))
        .hasMessageContaining("--price-table");
  }
}
