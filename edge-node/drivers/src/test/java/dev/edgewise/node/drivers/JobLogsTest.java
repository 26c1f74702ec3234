package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.node.model.job.LogQueries;
import dev.edgewise.node.model.run.LogChunk;
import dev.edgewise.node.model.run.RunId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class JobLogsTest {
  @TempDir Path directory;

  @Test
  void aLogIsCompleteOnlyAtItsEndAndOnceClosed() {
    JobLogs logs = new JobLogs(directory, 1 << 20, 1 << 20);
    LogWriter writer = logs.open(run(1));
    assertThat(logs.read(run(1), 0).complete()).isFalse();

    writer.line("x".repeat(LogChunk.MAX_BYTES + 2));
    assertThat(logs.read(run(1), LogChunk.MAX_BYTES).complete()).isFalse();
    writer.close();

    assertThat(logs.read(run(1), 0).bytes()).hasSize(LogChunk.MAX_BYTES);
    assertThat(logs.read(run(1), 0).complete()).isFalse();
    assertThat(logs.read(run(1), LogChunk.MAX_BYTES).bytes()).asString().isEqualTo("xx\n");
    assertThat(logs.read(run(1), LogChunk.MAX_BYTES).complete()).isTrue();
    assertThat(logs.read(run(1), Long.MAX_VALUE).bytes()).isEmpty();
    assertThat(logs.read(run(2), 0).complete()).isTrue();
  }

  @Test
  void theOldestFinishedLogsMakeRoomButNeverOneBeingWritten() {
    JobLogs logs = new JobLogs(directory, 100, 20);
    logs.open(run(1)).line("live");
    write(logs, 2, "old!");
    write(logs, 3, "new!");

    write(logs, 4, "the last");

    assertThat(text(logs, 1)).isEqualTo("live\n");
    assertThat(text(logs, 2)).isEmpty();
    assertThat(text(logs, 3)).isEqualTo("new!\n");
    assertThat(text(logs, 4)).isEqualTo("the last\n");
  }

  @Test
  void aLogIsTruncatedWhenLiveOnesTakeAllTheSpace() {
    JobLogs logs = new JobLogs(directory, 100, 10);
    logs.open(run(1)).line("12345678");

    write(logs, 2, "no room");

    assertThat(text(logs, 2)).contains("truncated", "space for logs").doesNotContain("no room");
  }

  @Test
  void logsKeepTheirOrderOverARestartWhenTheClockHasSteppedBack() throws IOException {
    write(new JobLogs(directory, 100, 10), 1, "old!");
    Files.setLastModifiedTime(
        directory.resolve(run(1) + ".log"), FileTime.from(Instant.now().plusSeconds(3_600)));
    write(new JobLogs(directory, 100, 10), 2, "new!");

    JobLogs after = new JobLogs(directory, 100, 10);
    write(after, 3, "next");

    assertThat(text(after, 1)).isEmpty();
    assertThat(text(after, 2)).isEqualTo("new!\n");
  }

  @Test
  void logsFromBeforeARestartCountAndGoOldestFirst() throws IOException {
    JobLogs before = new JobLogs(directory, 100, 10);
    write(before, 1, "new!");
    write(before, 2, "old!");
    Files.setLastModifiedTime(directory.resolve(run(2) + ".log"), FileTime.fromMillis(1_000));

    JobLogs after = new JobLogs(directory, 100, 10);
    write(after, 3, "next");

    assertThat(text(after, 1)).isEqualTo("new!\n");
    assertThat(text(after, 2)).isEmpty();
  }

  @Test
  void theNumberOfFilesIsLimited() {
    LogSpace space = new LogSpace(directory, 1_000, 2);
    for (String name : new String[] {"a", "b", "c"}) {
      try (LogWriter writer = new LogWriter(name, space, 100, () -> {})) {
        writer.line(name);
      }
    }

    assertThat(directory.toFile().list()).containsExactlyInAnyOrder("b.log", "c.log");
  }

  @Test
  void aRunIdThatIsUsedAgainNeverShowsTheEarlierOutput() {
    JobLogs logs = new JobLogs(directory, 100, 100);
    write(logs, 1, "earlier");

    LogWriter silent = logs.open(run(1));
    assertThat(text(logs, 1)).isEmpty();
    silent.close();
    assertThat(text(logs, 1)).isEmpty();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDiskDoesNotFailTheWriter() throws IOException {
    JobLogs logs = new JobLogs(directory, 100, 100);
    Path full = Files.createSymbolicLink(directory.resolve(run(1) + ".log"), Path.of("/dev/full"));

    write(logs, 1, "lost");
    write(logs, 2, "kept");

    assertThat(logs.read(run(1), 0).complete()).isTrue();
    assertThat(text(logs, 2)).isEqualTo("kept\n");
    Files.delete(full);
  }

  @Test
  void inheritedLogsTakeHalfOfAFullNodeAndAPieceCountsOnce() throws IOException {
    JobLogs leaver = new JobLogs(directory.resolve("leaver"), 100, 100);
    JobLogs heir = new JobLogs(directory.resolve("heir"), 100, 20);
    for (int job = 1; job <= 4; job++) {
      write(leaver, job, "left");
      write(heir, 10 + job, "kept");
    }

    assertThat(leaver.newestWithin(heir.roomForOthers()))
        .containsExactly(run(3).toString(), run(4).toString());
    for (int offset : new int[] {0, 0, 3, 3, 0, 9}) {
      heir.inherit(
          new LogQueries.Piece(
              run(4).toString(), offset, (offset == 0 ? "lef" : "t\n").getBytes(UTF_8)));
    }

    assertThat(text(heir, 4)).isEqualTo("left\n");
    assertThat(heir.has(run(11))).isFalse();
    assertThat(heir.has(run(12))).isTrue();
    assertThatThrownBy(() -> heir.inherit(new LogQueries.Piece("../x", 0, new byte[1])))
        .hasMessageContaining("not the name of a log");
  }

  private static RunId run(int job) {
    return new RunId("home", job, 1);
  }

  private static void write(JobLogs logs, int job, String line) {
    try (LogWriter writer = logs.open(run(job))) {
      writer.line(line);
    }
  }

  private static String text(JobLogs logs, int job) {
    return new String(logs.read(run(job), 0).bytes(), UTF_8);
  }
}
