package dev.edgewise.node.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.run.AttemptOutcome;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** Fills, copies and damages journals. */
final class Journals {
  static final int PAGE_BYTES = 4096;

  private Journals() {}

  static JournalFile open(Path directory) throws IOException {
    return open(directory, JournalClock.Source.SYSTEM);
  }

  /** Writes one of the dumps of released formats as a journal. */
  static Path restore(String dump, Path directory) throws IOException, SQLException {
    Path file = Files.createDirectories(directory).resolve(JournalFile.NAME);
    try (InputStream sql = Journals.class.getResourceAsStream(dump);
        Database db = new Database(file)) {
      db.script(new String(sql.readAllBytes(), UTF_8));
    }
    return file;
  }

  static JournalFile open(Path directory, JournalClock.Source time) throws IOException {
    JournalFile file = JournalFile.open(Files.createDirectories(directory), time);
    file.claim("north", Instant.now());
    return file;
  }

  /** Returns its database, with every commit saved. */
  static Database db(JournalFile file) throws SQLException {
    return file.save(db -> db);
  }

  static JobRecord waiting(long key) {
    return job(key, new Stage.Waiting("no node can take it", null));
  }

  static JobRecord ended(long key, Instant at) {
    return job(
        key, new Stage.Ended(AttemptOutcome.unreported(JobState.CANCELLED, "by its owner"), at));
  }

  private static JobRecord job(long key, Stage stage) {
    JobSpec spec = JobSpec.command("echo", "x".repeat(200)).id("job-" + key).build();
    return new JobRecord(
        key,
        "default",
        spec,
        Instant.EPOCH,
        new JobHistory(1, 0, 0, List.of(), stage, null, null, null, null, null));
  }

  /** Writes each of the jobs from 1 to the count in a commit of its own. */
  static void commitOneByOne(JournalFile file, int count) throws SQLException, IOException {
    for (int key = 1; key <= count; key++) {
      JobRecord job = waiting(key);
      file.commit(List.of(new JournalRecord.AddJob(job, PlacementDecision.UNKNOWN)));
    }
  }

  static List<JobRecord> unfinished(Path directory) throws IOException {
    try (JournalFile file = open(directory)) {
      return file.recover().unfinishedJobs();
    }
  }

  /** Copies the files as they stand, which for an open journal is what a crash would leave. */
  static Path copy(Path from, Path to) throws IOException {
    Files.createDirectories(to);
    for (String name :
        List.of("journal.db", "journal.db-wal", "journal.log.0", "journal.log.1", "journal.mark")) {
      if (Files.exists(from.resolve(name))) {
        Files.copy(from.resolve(name), to.resolve(name));
      }
    }
    return to;
  }

  static void zeroBlock(Path file, long block) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.write(ByteBuffer.allocate(PAGE_BYTES), block * PAGE_BYTES);
    }
  }
}
