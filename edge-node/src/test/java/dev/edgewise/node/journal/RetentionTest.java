package dev.edgewise.node.journal;

import static dev.edgewise.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.ByteSize;
import dev.edgewise.node.home.Decision;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.protocol.Reply;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class RetentionTest {
  private static final Duration WEEK = Duration.ofDays(7);
  private static final ByteSize AMPLE = ByteSize.parse("1GiB");

  @TempDir Path directory;
  private JournalFile file;
  private Journal journal;
  private final ExecutorService loop = Executors.newSingleThreadExecutor();

  @AfterEach
  void stop() throws InterruptedException, IOException {
    close();
    loop.shutdown();
  }

  private void close() throws InterruptedException, IOException {
    journal.stop();
    file.close();
  }

  @Test
  void sizeStaysBoundedOverAHundredThousandJobs() throws IOException {
    open(new Retention(WEEK, 2_000, AMPLE));
    add(Journals.waiting(0));

    long largest = 0;
    for (int first = 1; first <= 100_000; first += 1_000) {
      finish(first, 1_000, Instant.now());
      largest = Math.max(largest, bytesOnDisk());
    }

    // Unpruned, their commands alone take 20 MB.
    assertThat(largest).isLessThan(16 << 20);
    eventually(() -> assertThat(holds(98_000)).isFalse());
    assertThat(holds(99_001)).isTrue();
    assertThat(holds(0)).as("the unfinished job").isTrue();
    System.out.printf("The journal peaked at %,d bytes over 100,000 jobs%n", largest);
  }

  @Test
  void oldJobsGoButTheirKeysAreNeverUsedAgain() throws IOException, InterruptedException {
    open(new Retention(WEEK, 1_000, AMPLE));
    finish(1, 1, Instant.now());
    finish(2, 10, Instant.now().minus(WEEK.plusHours(1)));

    eventually(() -> assertThat(holds(11)).isFalse());
    assertThat(holds(1)).isTrue();
    journal.stop();
    assertThat(file.recover().highestKey()).isEqualTo(11);
  }

  @Test
  void byteLimitGivesSpaceBackToTheDisk() throws IOException, InterruptedException {
    open(new Retention(WEEK, 1_000_000, ByteSize.parse("512KiB")));
    finish(1, 3_000, Instant.now());

    eventually(() -> assertThat(holds(2_150)).isFalse());
    assertThat(holds(3_000)).isTrue();
    close();
    assertThat(bytesOnDisk()).isLessThan(700 << 10);
  }

  private void open(Retention retention) throws IOException {
    file = Journals.open(directory);
    journal = new Journal(file, retention, new ByteSize(0), loop);
  }

  private void finish(int firstKey, int count, Instant at) {
    for (int key = firstKey; key < firstKey + count; key++) {
      add(Journals.waiting(key));
      JobRecord ended = Journals.ended(key, at);
      loop.execute(() -> journal.update(ended, null, () -> {}));
    }
    CompletableFuture<Void> durable = new CompletableFuture<>();
    loop.execute(() -> journal.afterWrites(() -> durable.complete(null)));
    durable.join();
  }

  private void add(JobRecord job) {
    loop.execute(() -> journal.add(job, Decision.UNKNOWN, Reply.of(added -> {}, refusal -> {})));
  }

  private boolean holds(int key) {
    CompletableFuture<Optional<JobRecord>> found = new CompletableFuture<>();
    loop.execute(
        () ->
            journal.find(
                "default", "job-" + key, Reply.of(found::complete, found::completeExceptionally)));
    return found.join().isPresent();
  }

  private long bytesOnDisk() {
    return Stream.of(directory.toFile().listFiles()).mapToLong(File::length).sum();
  }
}
