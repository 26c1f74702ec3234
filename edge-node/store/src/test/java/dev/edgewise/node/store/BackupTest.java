package dev.edgewise.node.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class BackupTest {
  @TempDir Path scratch;

  @Test
  void copyOfABusyJournalHoldsAllThatWasCommittedAndNoGaps() throws Exception {
    Path data = scratch.resolve("data");
    AtomicInteger committed = new AtomicInteger();
    try (JournalFile file = Journals.open(data)) {
      AtomicBoolean done = new AtomicBoolean();
      ExecutorService writer = Executors.newSingleThreadExecutor();
      var writing =
          writer.submit(
              () -> {
                while (!done.get() && committed.get() < 20_000) {
                  JobRecord job = Journals.waiting(committed.get() + 1);
                  file.commit(List.of(new JournalRecord.AddJob(job, PlacementDecision.UNKNOWN)));
                  committed.incrementAndGet();
                }
                return null;
              });
      try {
        for (int round = 0; round < 5; round++) {
          int before = committed.get();
          Path backup = scratch.resolve("backup-" + round);
          long jobs = Backup.take(data, backup).jobs();

          assertThat(jobs).isGreaterThanOrEqualTo(before);
          assertThat(Journals.unfinished(backup))
              .isEqualTo(LongStream.rangeClosed(1, jobs).mapToObj(Journals::waiting).toList());
        }
      } finally {
        done.set(true);
        writing.get();
        writer.shutdown();
      }
    }
  }

  @Test
  void copyOfAStoppedNodeIsPrivateAndHasItsKeys() throws IOException, SQLException {
    Path data = stoppedNode();
    Files.writeString(Files.createDirectory(data.resolve("fleet")).resolve("node.key"), "secret");
    Path backup = scratch.resolve("it's a copy?");

    assertThat(Backup.take(data, backup)).isEqualTo(new Backup.Contents("north", 3, 3, true, 0, 0));

    assertThat(backup.resolve("fleet/node.key")).hasContent("secret");
    try (Stream<Path> paths = Files.walk(backup)) {
      assertThat(paths)
          .hasSize(4)
          .allSatisfy(
              path ->
                  assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                      .endsWith("------"));
    }
    try (JournalFile restored = Journals.open(backup)) {
      assertThat(Journals.db(restored).number("PRAGMA auto_vacuum"))
          .as("it can still shrink")
          .isEqualTo(2);
    }
  }

  @Test
  void objectsAreCopiedOnRequestWithTheirAgesAndWithoutDrafts() throws IOException, SQLException {
    Path data = stoppedNode();
    FileTime used = FileTime.fromMillis(1_000_000);
    Path objects = Files.createDirectories(data.resolve("objects/default"));
    Files.setLastModifiedTime(Files.writeString(objects.resolve("ab12"), "frame"), used);
    Files.setLastModifiedTime(Files.createFile(data.resolve("objects.clock")), used);
    Files.writeString(data.resolve("objects/upload.part"), "half");

    assertThat(Backup.take(data, scratch.resolve("without")).objects()).isZero();
    assertThat(Backup.take(data, scratch.resolve("with"), true).objects()).isOne();

    assertThat(scratch.resolve("without/objects")).doesNotExist();
    assertThat(scratch.resolve("with/objects").toFile().list()).containsExactly("default");
    assertThat(scratch.resolve("with/objects/default/ab12")).hasContent("frame");
    assertThat(Files.getLastModifiedTime(scratch.resolve("with/objects/default/ab12")))
        .isEqualTo(used);
    assertThat(Files.getLastModifiedTime(scratch.resolve("with/objects.clock"))).isEqualTo(used);
  }

  @Test
  void theCopiesThatAStandbyHoldsAreLeftOut() throws IOException, SQLException {
    Path data = stoppedNode();
    try (JournalFile file = Journals.open(data)) {
      file.commit(
          List.of(
              new JournalRecord.WriteCopy(1, List.of(new CopyRow(7, "job", new byte[10]))),
              new JournalRecord.PutNote("held-copy", "1", Wire.tree(1))));
    }

    Backup.take(data, scratch.resolve("copy"));

    try (JournalFile restored = Journals.open(scratch.resolve("copy"))) {
      assertThat(CopyTable.page(Journals.db(restored), 1, 0, null)).isEmpty();
      assertThat(restored.recover().notes().all()).isEmpty();
      assertThat(restored.recover().unfinishedJobs()).hasSize(3);
    }
  }

  @Test
  void mistakesAreNamedAndNothingIsOverwritten() throws IOException, SQLException {
    Path data = stoppedNode();
    Path taken = Files.writeString(scratch.resolve("taken"), "mine");

    assertThatThrownBy(() -> Backup.take(data, taken)).hasMessageContaining("exists already");
    assertThatThrownBy(() -> Backup.take(data, scratch.resolve("absent/copy")))
        .hasMessageContaining("absent is not a directory");
    assertThatThrownBy(() -> Backup.take(scratch, scratch.resolve("copy")))
        .hasMessageContaining("found no journal");
    assertThat(taken).hasContent("mine");
    assertThat(scratch.toFile().list()).containsExactlyInAnyOrder("data", "taken");
  }

  private Path stoppedNode() throws IOException, SQLException {
    Path data = scratch.resolve("data");
    try (JournalFile file = Journals.open(data)) {
      Journals.commitOneByOne(file, 3);
    }
    return data;
  }
}
