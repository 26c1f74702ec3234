package dev.edgewise.node.store;

import static dev.edgewise.node.store.Journals.PAGE_BYTES;
import static dev.edgewise.node.store.Journals.unfinished;
import static dev.edgewise.node.store.Journals.zeroBlock;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.support.StartupException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Start-up on copies of a journal that a power cut or a bad disk has marked. */
class DamageTest {
  private static final int JOBS = 60;
  private static final String LOG = "journal.log.0";

  @TempDir Path scratch;
  private Path crashed;
  private Path stopped;

  /** After a crash, with its commits in the write-ahead log of SQLite alone. */
  private Path saved;

  @BeforeEach
  void writeAJournal() throws IOException, SQLException {
    stopped = scratch.resolve("stopped");
    try (JournalFile file = Journals.open(stopped)) {
      Journals.commitOneByOne(file, JOBS);
      crashed = Journals.copy(stopped, scratch.resolve("crashed"));
      Journals.db(file);
      saved = Journals.copy(stopped, scratch.resolve("saved"));
      Files.delete(saved.resolve(LOG));
    }
  }

  @Test
  void crashLosesNothing() throws IOException {
    assertThat(unfinished(crashed)).isEqualTo(firstJobs(JOBS));
    assertThat(unfinished(saved)).isEqualTo(firstJobs(JOBS));
  }

  @Test
  void cutLastRecordIsDroppedAndTheRestRecovers() throws IOException {
    try (FileChannel log = FileChannel.open(crashed.resolve(LOG), StandardOpenOption.WRITE)) {
      log.truncate(loggedBytes() - 100);
    }

    assertThat(unfinished(crashed)).isEqualTo(firstJobs(JOBS - 1));
  }

  @Test
  void zeroedBlockInTheLogIsNamedWithARemedyThatWorks() throws IOException {
    Path log = crashed.resolve(LOG);
    zeroBlock(log, loggedBytes() / PAGE_BYTES / 2);

    for (int start = 0; start < 2; start++) {
      assertThatThrownBy(() -> unfinished(crashed))
          .isInstanceOf(StartupException.class)
          .hasMessageContainingAll(
              crashed.resolve("journal.db") + " has lost writes",
              "Restore a backup",
              "delete " + crashed.resolve("journal.mark"));
    }
    Files.delete(crashed.resolve("journal.mark"));
    List<JobRecord> left = unfinished(crashed);
    assertThat(left).hasSizeBetween(1, JOBS - 2).isEqualTo(firstJobs(left.size()));
  }

  @Test
  void refusingADamagedLogLeavesItAsItWas() throws IOException {
    Path log = crashed.resolve(LOG);
    zeroBlock(log, loggedBytes() / PAGE_BYTES / 2);
    byte[] evidence = Files.readAllBytes(log);

    assertThatThrownBy(() -> unfinished(crashed)).isInstanceOf(StartupException.class);

    assertThat(log).hasBinaryContent(evidence);
  }

  @Test
  void missingLogOrDatabaseIsNoticed() throws IOException {
    Files.delete(crashed.resolve(LOG));
    Files.delete(saved.resolve("journal.db-wal"));
    Files.delete(stopped.resolve("journal.db"));

    assertThatThrownBy(() -> unfinished(crashed)).hasMessageContaining("has lost writes");
    assertThatThrownBy(() -> unfinished(saved)).hasMessageContaining("has lost writes");
    assertThatThrownBy(() -> unfinished(stopped)).hasMessageContaining("has lost writes");
  }

  @Test
  void everyZeroedBlockOfTheDatabaseIsNamedWithARemedy() throws IOException {
    long blocks = Files.size(stopped.resolve("journal.db")) / PAGE_BYTES;
    assertThat(blocks).isGreaterThan(10);

    for (long block = 0; block < blocks; block++) {
      Path copy = Journals.copy(stopped, scratch.resolve("zeroed-" + block));
      zeroBlock(copy.resolve("journal.db"), block);

      assertThatThrownBy(() -> unfinished(copy), "block %d", block)
          .isInstanceOf(StartupException.class)
          .hasMessageContainingAll(copy.resolve("journal.db") + " is damaged", "Restore a backup");
    }
  }

  @Test
  void damagedJournalIsNotPassedOffAsABackup() throws IOException {
    Path log = crashed.resolve(LOG);
    zeroBlock(log, loggedBytes() / PAGE_BYTES / 2);

    assertThatThrownBy(() -> Backup.take(crashed, scratch.resolve("backup")))
        .hasMessageContaining("has lost writes");
    assertThat(scratch.toFile().list()).containsExactlyInAnyOrder("crashed", "saved", "stopped");
  }

  @Test
  void zeroedBlockInTheLogOfSqliteIsNamedAndLeftAsItWas() throws IOException {
    Path log = saved.resolve("journal.db-wal");
    zeroBlock(log, Files.size(log) / PAGE_BYTES - 2);
    byte[] evidence = Files.readAllBytes(log);

    assertThatThrownBy(() -> unfinished(saved)).hasMessageContaining("has lost writes");
    assertThat(log).hasBinaryContent(evidence);
  }

  @Test
  void oneWrongBitInTheLogIsNoticed() throws IOException {
    byte[] log = Files.readAllBytes(crashed.resolve(LOG));
    log[new String(log, StandardCharsets.ISO_8859_1).indexOf("xxxx", (int) loggedBytes() / 2)] ^= 1;
    Files.write(crashed.resolve(LOG), log);

    assertThatThrownBy(() -> unfinished(crashed)).hasMessageContaining("has lost writes");
  }

  @Test
  void whatFollowedTheDamageNeverComesBack() throws IOException, SQLException {
    zeroBlock(crashed.resolve(LOG), 0);
    Files.delete(crashed.resolve("journal.mark"));

    try (JournalFile file = Journals.open(crashed)) {
      Journals.commitOneByOne(file, JOBS / 2);
      assertThat(unfinished(Journals.copy(crashed, scratch.resolve("again"))))
          .isEqualTo(firstJobs(JOBS / 2));
    }
  }

  private long loggedBytes() throws IOException {
    return CommitLog.read(crashed).values().stream()
        .mapToLong(entry -> 8 + entry.content().capacity())
        .sum();
  }

  private static List<JobRecord> firstJobs(int count) {
    return LongStream.rangeClosed(1, count).mapToObj(Journals::waiting).toList();
  }
}
