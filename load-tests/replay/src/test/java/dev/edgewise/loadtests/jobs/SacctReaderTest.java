package dev.edgewise.loadtests.jobs;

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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SacctReaderTest {
  /** 2025-03-01T00:00:00 in seconds since 1970. */
  private static final long MARCH = 1_740_787_200;

  private static final String HISTORY =
      """
      JobID|User|JobName|Submit|Start|End|Elapsed|Timelimit|NCPUS|State
      101|ann|train|2025-03-01T00:00:00|2025-03-01T00:00:05|2025-03-02T02:03:09|1-02:03:04|2-00:00:00|2K|COMPLETED
      101.batch||batch|2025-03-01T00:00:05|2025-03-01T00:00:05|2025-03-02T02:03:09|1-02:03:04||8|COMPLETED
      101.extern||extern|2025-03-01T00:00:05|2025-03-01T00:00:05|2025-03-02T02:03:09|1-02:03:04||8|COMPLETED
      102_1|bo|"zcat a|wc, b/c|2025-03-01T00:01:00|2025-03-01T00:02:00|2025-03-01T00:02:30|00:00:30|UNLIMITED|1|CANCELLED by 1
      102_[2-9]|bo|sweep|2025-03-01T00:01:00|Unknown|Unknown|00:00:00|Partition_Limit|1|PENDING
      103|bo|sweep|2025-03-01T00:02:00|None|2025-03-01T00:03:00|00:00:00|00:10:00|1|CANCELLED by 1001
      104|ann|train|2025-03-01T00:03:00|2025-03-01T00:03:00|Unknown|05:00:00|08:00:00|4|RUNNING
      105+0|ann|mixed|2025-03-01T00:04:00|2025-03-01T00:04:00|2025-03-01T00:14:09|00:10:09|Partition_Limit|4|TIMEOUT
      """;

  @TempDir Path directory;

  @Test
  void keepsFinishedJobsAndCountsTheRest() throws IOException {
    JobTrace trace = read(HISTORY);

    assertThat(trace.jobs())
        .containsExactly(
            new TraceJob("101", MARCH, 93_784, "ann/train", 2048, 172_800),
            new TraceJob("102_1", MARCH + 60, 30, "bo/\"zcat a|wc, b_c", 1, 0),
            new TraceJob("105+0", MARCH + 240, 609, "ann/mixed", 4, 0));
    assertThat(trace.skipped())
        .isEqualTo(
            Map.of(
                "a step of a job",
                2L,
                "never started",
                2L,
                "still running when the trace ends",
                1L));
  }

  @Test
  void closingBarsAndOverlappingPeriodsChangeNoJob() throws IOException {
    List<TraceJob> expected = read(HISTORY).jobs();

    assertThat(read(HISTORY.replace("\n", "|\r\n")).jobs()).isEqualTo(expected);
    assertThat(read(HISTORY + HISTORY).jobs()).isEqualTo(expected);
    assertThat(read(HISTORY + HISTORY).skipped()).containsEntry("a job listed again", 3L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alloccpus|ELAPSEDRAW|TimelimitRaw|submit|JobName|User|JobIDRaw\n4|90|10|1740787200|a|u|7",
        "$ sacct -P\nJobID|User|JobName|Submit|Start|End|Timelimit|NCPUS\n"
            + "7|u|a|2025-03-01T00:00:00|2025-03-01T23:59:00|2025-03-02T00:00:30|10:00|4",
        "JobID;User;JobName;Submit;Elapsed;Timelimit;NCPUS\n7;u;\"a\";2025-03-01 00:00;0:01:30;0:10:00;4"
      })
  void otherColumnsAndSpellingsGiveTheSameJob(String text) throws IOException {
    assertThat(read(text).jobs()).containsExactly(new TraceJob("7", MARCH, 90, "u/a", 4, 600));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\\n1|a|p|x|1|COMPLETED|0:0 # lacks Submit, and Elapsed (or ElapsedRaw, or Start with End); make the file with: sacct
      JobID  Submit  Elapsed\\n-----  ------  -------       # between bars; make the file with: sacct
      1|2025-03-01T00:00:00|00:00:05                        # expected a header
      JobID|Submit|Elapsed\\n1|03/01/25 10:00|00:00:05      # line 2: Submit '03/01/25 10:00' is not a time
      JobID|Submit|Elapsed\\n1|2025-03-01T00:00:00|0.25     # line 2: Elapsed '0.25' is not a duration
      JobID|Submit|Elapsed\\n1|2025-03-01T00:00:00          # line 2: expected the 3 fields
      """)
  void badFileIsRefusedWithItsCause(String text, String message) {
    assertThatThrownBy(() -> read(text.translateEscapes()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  private JobTrace read(String text) throws IOException {
    List<Path> files = List.of(Files.writeString(directory.resolve("sacct.txt"), text));
    return JobTrace.read(files, JobFormat.of(null, files), 99, Progress.SILENT);
  }
}
