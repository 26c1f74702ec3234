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

  @TempDir Path scratch;
  private Path crashed;
  private Path stopped;

  @BeforeEach
  void writeAJournal() throws IOException, SQLException {
    stopped = scratch.resolve("stopped");
    try (JournalFile file = Journals.open(stopped)) {
      Journals.commitOneByOne(file, JOBS);
      crashed = Journals.copy(stopped, scratch.resolve("crashed"));
    }
  }

  @Test
  void crashLosesNothing() throws IOException {
    assertThat(unfinished(crashed)).isEqualTo(firstJobs(JOBS));
  }

  @Test
  void cutLastRecordIsDroppedAndTheRestRecovers() throws IOException {
    try (FileChannel log =
        FileChannel.open(crashed.resolve("journal.db-wal"), StandardOpenOption.WRITE)) {
      log.truncate(log.size() - 100);
    }

    assertThat(unfinished(crashed)).isEqualTo(firstJobs(JOBS - 1));
  }

  @Test
  void zeroedBlockInTheLogIsNamedWithARemedyThatWorks() throws IOException {
    Path log = crashed.resolve("journal.db-wal");
    zeroBlock(log, Files.size(log) / PAGE_BYTES / 2);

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
    Path log = crashed.resolve("journal.db-wal");
    zeroBlock(log, Files.size(log) / PAGE_BYTES / 2);
    byte[] evidence = Files.readAllBytes(log);

    assertThatThrownBy(() -> unfinished(crashed)).isInstanceOf(StartupException.class);

    assertThat(log).hasBinaryContent(evidence);
  }

  @Test
  void missingLogOrDatabaseIsNoticed() throws IOException {
    Files.delete(crashed.resolve("journal.db-wal"));
    Files.delete(stopped.resolve("journal.db"));

    assertThatThrownBy(() -> unfinished(crashed)).hasMessageContaining("has lost writes");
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
    Path log = crashed.resolve("journal.db-wal");
    zeroBlock(log, Files.size(log) / PAGE_BYTES / 2);

    assertThatThrownBy(() -> Backup.take(crashed, scratch.resolve("backup")))
        .hasMessageContaining("has lost writes");
    assertThat(scratch.toFile().list()).containsExactlyInAnyOrder("crashed", "stopped");
  }

  private static List<JobRecord> firstJobs(int count) {
    return LongStream.rangeClosed(1, count).mapToObj(Journals::waiting).toList();
  }
}
