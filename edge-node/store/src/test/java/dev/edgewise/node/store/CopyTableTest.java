package dev.edgewise.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.ByteSize;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.RetentionHold;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CopyTableTest {
  @TempDir Path directory;

  private static CopyRow row(long key, String part, int bytes) {
    return new CopyRow(key, part, new byte[bytes]);
  }

  @Test
  void aPageEndsByItsSizeAndHasAllOfEachKey() throws IOException, SQLException {
    try (JournalFile file = Journals.open(directory)) {
      file.commit(
          List.of(
              new JournalRecord.WriteCopy(
                  1,
                  List.of(row(1, "a", 10), row(2, "a", 2 << 20), row(2, "b", 10), row(3, "b", 10))),
              new JournalRecord.WriteCopy(2, List.of(row(1, "a", 10)))));

      assertThat(CopyTable.page(Journals.db(file), 1, 0, null))
          .extracting(CopyRow::key)
          .containsExactly(1L, 2L, 2L);
      assertThat(CopyTable.page(Journals.db(file), 1, 2, null))
          .extracting(CopyRow::key)
          .containsExactly(3L);
      assertThat(CopyTable.page(Journals.db(file), 1, 0, "b"))
          .extracting(CopyRow::key)
          .containsExactly(2L, 3L);
    }
  }

  @Test
  void retentionWaitsForATakeover() throws IOException, SQLException {
    Retention retention = new Retention(Duration.ofDays(1), 1, new ByteSize(1 << 20));
    try (JournalFile file = Journals.open(directory)) {
      file.commit(
          List.of(
              RetentionHold.TOPIC.put("south", true),
              new JournalRecord.AdoptJobs(
                  "south",
                  List.of(Journals.ended(1, Instant.now()), Journals.ended(2, Instant.now())))));
      assertThat(retention.excess(Journals.db(file), file.clock())).isZero();

      file.commit(List.of(RetentionHold.TOPIC.erase("south")));
      assertThat(retention.excess(Journals.db(file), file.clock())).isOne();
    }
  }

  @Test
  void copiesDoNotPushOutTheHomesOwnJobs() throws IOException, SQLException {
    Retention retention = new Retention(Duration.ofDays(1), 100, new ByteSize(1 << 20));
    try (JournalFile file = Journals.open(directory)) {
      file.commit(
          List.of(new JournalRecord.AdoptJobs("south", List.of(Journals.ended(1, Instant.now())))));
      file.commit(
          List.of(
              new JournalRecord.WriteCopy(
                  1, List.of(row(1, "a", 10), row(1, "a", 4 << 20), row(2, "a", 10)))));
      assertThat(retention.excess(Journals.db(file), file.clock())).isZero();

      file.commit(
          List.of(
              new JournalRecord.WriteCopy(1, List.of(new CopyRow(2, "", null))),
              new JournalRecord.EraseCopy(1, 1)));
      assertThat(CopyTable.bytes(Journals.db(file))).isZero();
    }
  }
}
