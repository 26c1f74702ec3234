package dev.edgewise.node.store;

import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.ByteSize;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Recovered;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(300)
class RetentionTest {
  private static final Duration WEEK = Duration.ofDays(7);
  private static final ByteSize AMPLE = ByteSize.parse("1GiB");

  @TempDir Path directory;
  private final SteppedClocks clocks = new SteppedClocks();
  private JournalFile file;
  private SqliteJournal journal;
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

  @Tag("slow")
  @Test
  void sizeStaysBoundedOverAHundredThousandJobs() throws IOException {
    open(new Retention(WEEK, 2_000, AMPLE));
    add(Journals.waiting(0));

    long largest = 0;
    for (int first = 1; first <= 100_000; first += 1_000) {
      finish(first, 1_000);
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
    finish(2, 10);
    clocks.pass(WEEK.minusHours(1));
    finish(1, 1);
    clocks.pass(Duration.ofHours(2));

    eventually(() -> assertThat(holds(11)).isFalse());
    assertThat(holds(1)).isTrue();
    journal.stop();
    assertThat(file.recover().highestKey()).isEqualTo(11);
  }

  @Test
  void jobStaysForAsLongAsAnotherWaitsForItAlsoAfterARestart() throws Exception {
    Retention two = new Retention(WEEK, 2, AMPLE);
    open(two);
    finish(1, 1);
    JobRecord plain = Journals.waiting(2);
    add(
        new JobRecord(
            2,
            "default",
            plain.spec().toBuilder().after("job-1").build(),
            Instant.EPOCH,
            plain.history()));
    finish(3, 1);
    close();
    file = Journals.open(directory, clocks.source());
    assertThat(file.recover().unfinishedJobs()).hasSize(1);
    journal = new SqliteJournal(file, two, new ByteSize(0), loop);

    clocks.pass(WEEK.plusHours(1));
    finish(4, 3);
    eventually(() -> assertThat(holds(4)).isFalse());
    assertThat(Stream.of(1, 3, 5, 6).filter(this::holds)).containsExactly(1, 5, 6);

    JobHistory ended = Journals.ended(2, clocks.source().wall().instant()).history();
    loop.execute(() -> journal.append(new JournalRecord.UpdateJob(2, ended, null), () -> {}));
    eventually(() -> assertThat(holds(1)).isFalse());
  }

  @Test
  void tasksPushOutOnlyEachOtherOnceTheyAreMostOfTheJobs() throws IOException {
    open(new Retention(WEEK, 10, AMPLE));
    finish(1, 4);
    for (int key = 5; key <= 50; key++) {
      JobRecord plain = Journals.waiting(key);
      add(
          new JobRecord(
              key,
              "default",
              plain.spec().toBuilder().tag("array", "a").build(),
              Instant.EPOCH,
              plain.history()));
      JournalRecord end =
          new JournalRecord.UpdateJob(
              key, Journals.ended(key, clocks.source().wall().instant()).history(), null);
      loop.execute(() -> journal.append(end, () -> {}));
    }

    eventually(() -> assertThat(holds(44)).isFalse());
    assertThat(IntStream.rangeClosed(1, 50).filter(this::holds))
        .containsExactly(1, 2, 3, 4, 45, 46, 47, 48, 49, 50);
  }

  @Test
  void byteLimitGivesSpaceBackToTheDisk() throws IOException, InterruptedException {
    Retention retention = new Retention(WEEK, 1_000_000, ByteSize.parse("512KiB"));
    open(retention);
    finish(1, 3_000);

    eventually(
        () ->
            assertThat(file.tables().<Integer>read(db -> retention.excess(db, file.clock())))
                .isZero());
    assertThat(holds(1_500)).isFalse();
    assertThat(holds(3_000)).isTrue();
    close();
    assertThat(bytesOnDisk()).isLessThan(700 << 10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT1H", "-PT1H", "P20000D", "-P20000D"})
  void stepOfTheWallClockAgesNoJobAndKeepsTheirOrder(Duration step) throws Exception {
    Retention retention = new Retention(Duration.ofMinutes(30), 2, AMPLE);
    open(retention);
    finish(1, 2);
    clocks.step(step);
    finish(3, 1);
    close();
    open(retention);

    eventually(() -> assertThat(holds(1)).isFalse());
    assertThat(List.of(holds(2), holds(3))).containsOnly(true);
    clocks.pass(Duration.ofMinutes(31));
    eventually(() -> assertThat(holds(3)).isFalse());
  }

  @ParameterizedTest
  @CsvSource({"PT2H, PT2H", "-PT1H, PT0S", "P20000D, PT0S", "-P20000D, PT0S"})
  void timeSpentDownCountsIfItIsCredible(Duration byTheWallClock, Duration counted)
      throws Exception {
    open(new Retention(WEEK, 10, AMPLE));
    add(Journals.waiting(1));
    finish(2, 1);
    clocks.pass(Duration.ofMinutes(5));
    clocks.step(Duration.ofDays(3));
    finish(3, 1);
    close();
    clocks.step(byTheWallClock);

    try (JournalFile reopened = Journals.open(directory, clocks.source())) {
      Recovered recovered = reopened.recover();
      clocks.pass(Duration.ofMinutes(1));
      assertThat(recovered.ages().apply(1)).isEqualTo(counted.plusMinutes(6));
    }
  }

  @Test
  void adoptedJobsKeepTheirAge() throws IOException {
    open(new Retention(WEEK, 2, AMPLE));
    finish(9, 1);
    Instant now = clocks.source().wall().instant();
    List<JobRecord> newestFirst =
        Stream.of(4, 5, 6)
            .map(days -> Journals.ended(days, now.minus(Duration.ofDays(days))))
            .toList();
    CompletableFuture<Boolean> adopted = new CompletableFuture<>();

    loop.execute(
        () ->
            journal.tryAppend(
                new JournalRecord.AdoptJobs("south", newestFirst),
                Reply.of(adopted::complete, adopted::completeExceptionally)));

    assertThat(adopted.join()).isTrue();
    eventually(() -> assertThat(Stream.of(4, 5, 6, 9).filter(this::holds)).containsExactly(4, 9));
  }

  private void open(Retention retention) throws IOException {
    file = Journals.open(directory, clocks.source());
    journal = new SqliteJournal(file, retention, new ByteSize(0), loop);
  }

  private void finish(int firstKey, int count) {
    for (int key = firstKey; key < firstKey + count; key++) {
      add(Journals.waiting(key));
      JobRecord ended = Journals.ended(key, clocks.source().wall().instant());
      loop.execute(
          () ->
              journal.append(
                  new JournalRecord.UpdateJob(ended.key(), ended.history(), null), () -> {}));
    }
    CompletableFuture<Void> durable = new CompletableFuture<>();
    loop.execute(() -> journal.afterWrites(() -> durable.complete(null)));
    durable.join();
  }

  private void add(JobRecord job) {
    loop.execute(
        () ->
            journal.tryAppend(
                new JournalRecord.AddJob(job, PlacementDecision.UNKNOWN), Reply.ignored()));
  }

  private boolean holds(int key) {
    CompletableFuture<Optional<JobRecord>> found = new CompletableFuture<>();
    loop.execute(
        () ->
            journal.find(
                "default", "job-" + key, Reply.of(found::complete, found::completeExceptionally)));
    return found.join().isPresent();
  }

  /** Without the log, whose size does not depend on the jobs that are kept. */
  private long bytesOnDisk() {
    return Stream.of(
            directory.toFile().listFiles((parent, name) -> !CommitLog.NAMES.contains(name)))
        .mapToLong(File::length)
        .sum();
  }
}
