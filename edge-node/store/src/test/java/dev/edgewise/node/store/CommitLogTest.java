package dev.edgewise.node.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.JobState;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommitLogTest {
  private static final JournalClock.Source STILL =
      new JournalClock.Source(InstantSource.fixed(Instant.EPOCH), () -> 0);
  private static final List<String> CONTENT =
      List.of(
          "SELECT json_array(key, tenant, id, final_state, rerun_as, ended_at_ms, hex(history), hex(decision)) FROM jobs ORDER BY key",
          "SELECT json_array(job, hex(outcome)) FROM runs ORDER BY job",
          "SELECT json_array(name, hex(value)) FROM notes ORDER BY name",
          "SELECT json_array(number, key, part, hex(value)) FROM copies ORDER BY 1",
          "SELECT json_array(jobs, tasks, bytes) FROM finished, copied");

  @TempDir Path scratch;

  @Test
  void mergedAndReplayedCommitsLeaveTheSameTablesAsSingleOnes() throws IOException, SQLException {
    for (int seed = 0; seed < 5; seed++) {
      Path directory = scratch.resolve("merged-" + seed);
      try (JournalFile single = Journals.open(scratch.resolve("single-" + seed), STILL);
          JournalFile merged = Journals.open(directory, STILL)) {
        Random random = new Random(seed);
        for (int step = 1; step <= 200; step++) {
          List<JournalRecord> records = List.of(anyRecord(random, step), anyRecord(random, -step));
          merged.commit(records);
          for (JournalRecord record : records) {
            single.commit(List.of(record));
            single.tables().read(db -> true);
          }
        }
        try (JournalFile replayed =
            Journals.open(Journals.copy(directory, scratch.resolve("replayed-" + seed)), STILL)) {
          assertThat(contentOf(merged))
              .as("seed %d", seed)
              .hasSizeGreaterThan(20)
              .isEqualTo(contentOf(single))
              .isEqualTo(contentOf(replayed));
        }
      }
    }
  }

  @Test
  void crashLosesNothingWhileTheFilesTakeTurnsAndTheyStaySmall() throws IOException, SQLException {
    Path directory = scratch.resolve("data");
    try (JournalFile file = Journals.open(directory)) {
      for (int key = 1; key <= 60; key++) {
        file.commit(
            List.of(
                add(Journals.waiting(key)),
                new JournalRecord.WriteCopy(1, List.of(new CopyRow(1, "job", new byte[400_000])))));
        if (key % 7 == 0) {
          assertThat(Journals.unfinished(Journals.copy(directory, scratch.resolve("crash-" + key))))
              .hasSize(key);
        }
      }
      assertThat(
              CommitLog.NAMES.stream()
                  .mapToLong(name -> directory.resolve(name).toFile().length())
                  .sum())
          .isBetween(4L << 20, 12L << 20);
    }
  }

  @Test
  void readsSeeEveryCommitWhileTheDatabaseCannotBeSavedAndNoMoreIsTaken()
      throws IOException, SQLException {
    try (SmallDisk disk = new SmallDisk(scratch.resolve("disk"));
        JournalFile file = Journals.open(disk.root)) {
      Journals.commitOneByOne(file, 3);
      disk.fill();

      assertThatThrownBy(() -> file.save(db -> true)).hasMessageContaining("full");
      assertThatThrownBy(() -> file.commit(List.of(add(Journals.waiting(4)))))
          .hasMessageContaining("full");
      assertThat(file.tables().read(JobTable::unfinished)).hasSize(3);

      disk.free();
      file.commit(List.of(add(Journals.waiting(5))));
      assertThat(Journals.unfinished(Journals.copy(disk.root, scratch.resolve("crashed"))))
          .extracting(JobRecord::key)
          .containsExactly(1L, 2L, 3L, 5L);
    }
  }

  @Test
  void jobThatTheTableRefusesIsSetAsideAndStopsNothing() throws IOException, SQLException {
    Path directory = scratch.resolve("data");
    try (JournalFile file = Journals.open(directory)) {
      file.commit(
          List.of(
              add(Journals.waiting(1)),
              add(Journals.waiting(1).withKey(2)),
              add(Journals.waiting(3))));
    }

    assertThat(Journals.unfinished(directory)).extracting(JobRecord::key).containsExactly(1L, 3L);
    assertThat(UnreadableTable.namesIn(directory))
        .containsExactly("record of job job-1 of default (key 2)");
  }

  private static JournalRecord add(JobRecord job) {
    return new JournalRecord.AddJob(job, PlacementDecision.UNKNOWN);
  }

  /** Few names, so that records often meet on one row. */
  private static JournalRecord anyRecord(Random random, int newKey) {
    int name = random.nextInt(4);
    RunId run = new RunId("south", name, 1);
    long recentKey = newKey - Integer.signum(newKey) * random.nextLong(10);
    return switch (random.nextInt(14)) {
      case 0, 1, 2 -> add(Journals.waiting(newKey));
      case 3 ->
          new JournalRecord.UpdateJob(
              recentKey, Journals.ended(0, Instant.ofEpochSecond(name)).history(), null);
      case 4 ->
          new JournalRecord.UpdateJob(
              recentKey,
              Journals.ended(0, Instant.EPOCH).history(),
              new PlacementDecision("policy-" + name, List.of(), 0, List.of()));
      case 5 ->
          new JournalRecord.AdoptJobs(
              "south", List.of(Journals.ended(1_000 + newKey, Instant.EPOCH)));
      case 6 ->
          new JournalRecord.PutRun(
              run,
              random.nextBoolean()
                  ? null
                  : AttemptOutcome.unreported(JobState.LOST, "at " + newKey));
      case 7 -> new JournalRecord.EraseRun(run);
      case 8 ->
          new JournalRecord.Together(
              List.of(
                  new Topic<>("t", Integer.class).put("n" + name, newKey),
                  new JournalRecord.EraseNote("t", "n" + random.nextInt(4))));
      case 9 -> new JournalRecord.EraseCopy(random.nextInt(2), name - 2);
      case 10 ->
          new JournalRecord.WriteCopy(
              random.nextInt(2), List.of(new CopyRow(name, random.nextBoolean() ? "" : "a", null)));
      default ->
          new JournalRecord.WriteCopy(
              random.nextInt(2),
              List.of(
                  new CopyRow(
                      name, random.nextBoolean() ? "a" : "b", new byte[1 + random.nextInt(9)])));
    };
  }

  private static List<String> contentOf(JournalFile file) throws SQLException {
    List<String> rows = new ArrayList<>();
    for (String query : CONTENT) {
      rows.addAll(Journals.db(file).query(query, row -> row.getString(1)));
    }
    return rows;
  }
}
