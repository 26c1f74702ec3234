package dev.edgewise.benchmarks;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobSpec;
import dev.edgewise.loadtests.fleet.TempDirectory;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.store.JournalFile;
import dev.edgewise.node.store.Retention;
import dev.edgewise.node.store.SqliteJournal;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The time until some new jobs are all synced to disk. */
public class JournalAppend extends Microbenchmark {
  private static final JobSpec JOB = JobSpec.command(List.of("/bin/true")).build();

  @Param({"1", "64"})
  int jobs;

  private final BlockingQueue<Runnable> answers = new LinkedBlockingQueue<>();
  private int unwritten;
  private TempDirectory temporary;
  private JournalFile file;
  private SqliteJournal journal;
  private long key;

  @Setup
  @Initializer
  public void open() throws IOException {
    temporary = TempDirectory.plain();
    file = JournalFile.open(temporary.directory());
    file.claim("alone", Instant.now());
    journal =
        new SqliteJournal(
            file,
            new Retention(Duration.ofDays(1), 1_000, ByteSize.parse("1GiB")),
            new ByteSize(0),
            answers::add);
  }

  @Benchmark
  public void append() throws InterruptedException {
    for (int job = 0; job < jobs; job++) {
      key++;
      journal.tryAppend(
          new JournalRecord.AddJob(
              new JobRecord(
                  key, "default", JOB.withId("job-" + key), Instant.now(), JobHistory.NEW),
              PlacementDecision.UNKNOWN),
          Reply.of(record -> unwritten--, refusal -> {}));
    }
    // This thread stands in for the node's loop.
    for (unwritten = jobs; unwritten > 0 && journal.failure().isEmpty(); ) {
      answers.take().run();
    }
    journal
        .failure()
        .ifPresent(
            why -> {
              throw new IllegalStateException(why);
            });
  }

  @TearDown
  public void close() throws IOException, InterruptedException {
    journal.stop();
    file.close();
    temporary.close();
  }
}
