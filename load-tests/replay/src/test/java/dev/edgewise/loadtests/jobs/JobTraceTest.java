package dev.edgewise.loadtests.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.OutputFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobTraceTest {
  private static final String AZURE = "app,func,end_timestamp,duration\na,f,10.5,0.5\na,g,12,8\n";

  @TempDir Path directory;

  @Test
  void swfKeepsTheEarliestUsableJobsAndCountsTheRest() throws IOException {
    Path file =
        write(
            "a.swf",
            "; Comment\n"
                + swf(1, 50, 5)
                + swf(2, 10, 0)
                + swf(3, 20, -1)
                + swf(4, -1, 9)
                + swf(5, 30, 7)
                + swf(6, 30, 8)
                + swf(7, 60, 1)
                + " \n");

    JobTrace trace = read(2, file);

    assertThat(trace.jobs()).containsExactly(new TraceJob("5", 30, 7), new TraceJob("6", 30, 8));
    assertThat(trace.skipped())
        .isEqualTo(
            Map.of(
                "run time is zero",
                1L,
                "run time is unknown or negative",
                1L,
                "submit time is unknown",
                1L));
  }

  @Test
  void filesMergeInTimeOrderWithDistinctIds() throws IOException {
    assertThat(read(9, write("a.swf", swf(1, 50, 5)), write("B.SWF.GZ", swf(1, 20, 6))).jobs())
        .containsExactly(new TraceJob("1", 20, 6), new TraceJob("1#2", 50, 5));
  }

  @Test
  void googleJoinsEventsAcrossPartsInAnyOrder() throws IOException {
    Path early =
        write(
            "part-00000-of-00500.csv",
            event(0, 1, 0)
                + event(600, 6_000_000_000L, 0)
                + event(602, 6_000_000_000L, 1)
                + event(603, 3, 0)
                + event(604, 4, 0)
                + event(605, 4, 1));
    Path late =
        write(
            "part-00001-of-00500.csv",
            event(700, 1, 4)
                + event(701, 6_000_000_000L, 8)
                + event(702, 6_000_000_000L, 4)
                + event(703, 3, 5)
                + event(704, 3, 0));

    JobTrace trace = read(9, late, early);

    assertThat(trace.jobs())
        .containsExactly(new TraceJob("6000000000", 600, 100, "user/logical", 0, 0));
    assertThat(trace.skipped())
        .isEqualTo(
            Map.of(
                "submitted before the trace",
                1L,
                "never started",
                1L,
                "still running when the trace ends",
                1L,
                "a job submitted again",
                1L));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        AZURE,
        "\uFEFFApp;Func;End Timestamp;DURATION\r\na;f;10.5;0.5\r\n;;;\r\n\r\na;g;12;8",
        "My export, May\n\nduration\tend_timestamp\t\n0.5\t10.5\t\n8\t1.2e1\n",
        "\"app\",\"func\",\"end_timestamp\",\"duration\"\r\"a;b,c\",f, 10.5 ,\"0.5\"\r# a note, too\r#REF!,g,12,8\r",
        AZURE + "Total,,22.5,8.5\n"
      })
  void azureReadsTheSameHoweverItWasSaved(String text) throws IOException {
    assertThat(read(9, write("azure.csv", text)).jobs())
        .extracting(TraceJob::id, TraceJob::arrivalSeconds, TraceJob::runSeconds)
        .containsExactly(tuple("2", 4.0, 8.0), tuple("1", 10.0, 0.5));
  }

  @Test
  void azureKindIsTheAppAndItsFunction() throws IOException {
    assertThat(read(9, write("azure.csv", AZURE)).jobs())
        .extracting(TraceJob::kind)
        .containsExactly("a/g", "a/f");
  }

  @Test
  void swfGivesKindsProcessorsAndRequestedTimes() throws IOException {
    String lines =
        """
        1 0 -1 5 16 -1 -1 32 600 -1 1 7 2 41 -1 -1 -1 -1
        2 1 -1 5 -1 -1 -1 32  -1 -1 1 7 2 -1 -1 -1 -1 -1
        """;
    assertThat(read(9, write("a.swf", lines)).jobs())
        .containsExactly(
            new TraceJob("1", 0, 5, "7/41", 16, 600), new TraceJob("2", 1, 5, "7/", 32, 0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      a.swf      | `; ok\\n1 2 3`                             | line 2: expected the 18 fields
      a.swf      | 1 x 0 5 0 0 0 0 0 0 0 0 0 0 0 0 0 0       | line 1: the submit time 'x' is not a number
      a.swf      | 1 0 0 1e999 0 0 0 0 0 0 0 0 0 0 0 0 0 0   | line 1: the run time '1e999' is out of range
      a.swf      | 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0       | no usable jobs; skipped 1 (run time is zero)
      google.csv | 5,,1,9,u,0,n,l                            | line 1: the event type must be from 0 to 8
      google.csv | 5,,6.25E+09,0,u,0,n,l                     | a spreadsheet may have rounded it
      azure.csv  | time,size\\n1,2                            | line 1: expected a CSV header
      azure.csv  | end_timestamp;duration\\r\\n\\r\\n3;0,5       | line 3: duration '0,5' is not a number; use a decimal point
      azure.csv  | end_timestamp,duration\\n3,0,5              | line 2: expected the 2 fields
      trace.txt  | 1                                         | give --format, one of swf, google, azure-functions, json
      """)
  void badFileIsNamedWithLineAndCause(String name, String text, String message) throws IOException {
    Path file = write(name, text.translateEscapes());
    assertThatThrownBy(() -> read(9, file))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll(name, message);
  }

  @Test
  void cutGzipIsRefusedEvenWhenTheLimitIsAlreadyMet() throws IOException {
    Path file = write("a.swf.gz", swf(1, 0, 5).repeat(1000));
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, whole.length - 12));
    assertThatThrownBy(() -> read(1, file)).hasMessageContaining("cut short");
  }

  @Test
  void binaryDataAndEndlessLinesAreRefused() throws IOException {
    Path binary = Files.move(write("a.swf.gz", swf(1, 0, 5)), directory.resolve("a.swf"));
    Path endless = write("b.swf", "1".repeat(100_000));
    assertThatThrownBy(() -> read(1, binary)).hasMessageContaining("not UTF-8 text");
    assertThatThrownBy(() -> read(1, endless)).hasMessageContaining("line 1: the line is over");
  }

  @Test
  void swfTitlesAndFurtherFieldsChangeNothing() throws IOException {
    String clean = swf(1, 50, 5) + swf(2, 1200, 7);
    String titles = "2024 jobs of cluster 7\nJob Submit Wait Run\n";
    JobTrace expected = read(9, write("clean.swf", clean));

    assertThat(read(9, write("a.swf", titles + clean + titles))).isEqualTo(expected);
    assertThat(read(9, write("b.swf", clean.replace("\n", " 7 gpu ; a note\n"))))
        .isEqualTo(expected);
    assertThatThrownBy(() -> read(9, write("c.swf", clean.replace("1200", "1\u00A0200"))))
        .hasMessageContaining("line 2: expected the 18 fields");
    assertThatThrownBy(() -> read(9, write("d.swf", "x" + clean.strip())))
        .hasMessageContaining("line 1: the job number");
  }

  private static String swf(int id, int submitted, int ran) {
    return "  " + id + "  " + submitted + " -1 " + ran + " -1".repeat(14) + "\n";
  }

  private static String event(long seconds, long job, int type) {
    return seconds * 1_000_000 + ",," + job + "," + type + ",user,0,name,logical\n";
  }

  private Path write(String name, String text) throws IOException {
    Path file = directory.resolve(name);
    OutputFiles.write(file, out -> out.write(text));
    return file;
  }

  private static JobTrace read(int limit, Path... files) {
    return JobTrace.read(
        List.of(files), JobFormat.of(null, List.of(files)), limit, Progress.SILENT);
  }
}
