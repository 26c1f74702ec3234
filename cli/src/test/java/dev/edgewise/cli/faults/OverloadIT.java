package dev.edgewise.cli.faults;

import static dev.edgewise.cli.faults.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** More output and more jobs than a node with one slot and a 256 MB heap can take. */
@Timeout(600)
@EnabledOnOs(OS.LINUX)
class OverloadIT {
  private static final int LOG_LIMIT = 64 << 20;

  @TempDir static Path scratch;
  private static Rig rig;
  private static Ledger ledger;
  private static Victim node;

  @BeforeAll
  static void start() throws Exception {
    rig = new Rig(scratch);
    ledger = rig.ledger;
    node = rig.node("solo", "slots: 1", Scale.of("limits: {jobBytes: 8MiB}", "")).start();
  }

  @AfterEach
  void checkLedgerAndMemory() throws IOException {
    rig.checkLedger(node);
    long peak = Processes.peakMemoryBytes(node.process().pid());
    System.out.printf("measured: the node's memory has peaked at %d MiB%n", peak >> 20);
    assertThat(peak).isLessThan(512 << 20);
    assertThat(node.process().log()).doesNotContain("OutOf");
  }

  @AfterAll
  static void stop() throws IOException {
    rig.close();
  }

  @Test
  void gigabyteWithoutANewlineIsCutShortWhileFollowersReadNothing() throws Exception {
    node.api.submit(ledger.job("flood", Ledger.WAIT + "; head -c 1000000000 /dev/zero"));
    List<InputStream> followers = new ArrayList<>();
    while (followers.size() < 10) {
      followers.add(node.api.stream("/v1/jobs/flood/logs?follow=true"));
    }

    ledger.release("flood");
    node.api.awaitState("flood", JobState.SUCCEEDED);

    followers.get(0).skipNBytes(LOG_LIMIT);
    assertThat(followers.get(0))
        .hasContent("\n[edgewise: output truncated: a log holds at most 64MiB]\n");
    assertThat(
            Stream.of(node.directory.resolve("data/logs").toFile().listFiles())
                .mapToLong(File::length)
                .sum())
        .isLessThan(LOG_LIMIT + 4096);
    for (InputStream follower : followers) {
      follower.close();
    }
  }

  @Test
  void fiveTimesCapacityIsRefusedInPartAndCancelStillWorks() throws Exception {
    node.api.submit(ledger.job("doomed", ":").require("gpu", "yes"));
    Set<String> overHttp = ConcurrentHashMap.newKeySet();
    Set<String> overBus = ConcurrentHashMap.newKeySet();
    int acceptedBefore = ledger.acknowledgedCount();
    int offers = 200 * Scale.of(2, 30);
    Semaphore answers = new Semaphore(0);
    Vertx vertx = Vertx.vertx();
    ExecutorService senders = Executors.newFixedThreadPool(32);
    try {
      EdgewiseClient bus = EdgewiseClient.connect(vertx, node.process().url(), Rig.TOKEN).await();
      long start = System.nanoTime();
      for (int number = 0; number < offers; number++) {
        // 200 a second, where the slot finishes 40 at most. Their size fills the default byte
        // limit.
        LockSupport.parkNanos(start + number * 5_000_000L - System.nanoTime());
        JobSpec job =
            ledger
                .job("excess-" + number, "sleep 0.025")
                .env("BALLAST", "x".repeat(100_000))
                .build();
        CompletableFuture<Boolean> answer =
            number % 2 == 0
                ? CompletableFuture.supplyAsync(() -> overHttp.add(offerOverHttp(job)), senders)
                : offerOverBus(bus, job)
                    .map(overBus::add)
                    .toCompletionStage()
                    .toCompletableFuture();
        var unused =
            answer.whenComplete((added, failure) -> answers.release(failure == null ? 1 : 0));
      }
      assertThat(node.api.cancel("doomed").state()).isEqualTo(JobState.CANCELLED);
      eventually(() -> assertThat(answers.availablePermits()).isEqualTo(offers));
    } finally {
      senders.shutdown();
      vertx.close().await();
    }

    // On a starved machine a client may also give up waiting, which leaves the outcome open.
    assertThat(overHttp).contains("accepted", "429, retry after 1");
    assertThat(overBus).contains("accepted", "429");
    assertThat(rig.checkLedger(node))
        .filteredOn(job -> job.id().startsWith("excess-"))
        .extracting(Job::state)
        .containsOnly(JobState.SUCCEEDED);
    System.out.printf(
        "measured: %d of %d offers were accepted; HTTP answered %s, the bus %s%n",
        ledger.acknowledgedCount() - acceptedBefore, offers, overHttp, overBus);
  }

  @Test
  void longJobStartsAlthoughShortHeavyOnesNeverLetUp() throws Exception {
    try (Load stream =
        new Load(
            20_000,
            Duration.ofMillis(30),
            n ->
                ledger
                    .job("short-" + n, "sleep 0.05")
                    .weight(100)
                    .estimate(Duration.ofMillis(50)))) {
      stream.through(node);
      eventually(() -> assertThat(node.api.page("state=queued&limit=5").items()).hasSize(5));

      node.api.submit(ledger.job("long", ":").estimate(Duration.ofHours(1)));
      long submittedAt = System.nanoTime();

      eventually(() -> assertThat(ledger.starts("long")).hasSize(1));
      Rig.report("a long job started among short ones", submittedAt);
    }
  }

  private static String offerOverHttp(JobSpec job) {
    try {
      HttpResponse<byte[]> answer = node.api.offer(job);
      return answer.statusCode() == 202
          ? "accepted"
          : answer.statusCode()
              + ", retry after "
              + answer.headers().firstValue("Retry-After").orElse("nothing");
    } catch (IOException | InterruptedException e) {
      return e.toString();
    }
  }

  private static Future<String> offerOverBus(EdgewiseClient bus, JobSpec job) {
    return bus.submit(job)
        .onSuccess(ledger::acknowledged)
        .map("accepted")
        .otherwise(
            failure ->
                failure instanceof EdgewiseException refusal
                    ? Integer.toString(refusal.status())
                    : failure.toString());
  }
}
