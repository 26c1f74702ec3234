package dev.edgewise.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Large objects through node processes with 256 MB heaps, in two sites. */
@EnabledOnOs(OS.LINUX)
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class CacheIT {
  private static final long LARGE = Scale.of(270_000_000L, 2_000_000_000L);
  private static final long MODEL = Scale.of(5_000_000L, 100_000_000L);

  @TempDir Path scratch;
  private final AtomicLong originBytes = new AtomicLong();
  private final AtomicLong originRequests = new AtomicLong();

  @Test
  void objectsStreamAndAreSharedWithinAndBetweenSites() throws Exception {
    HttpServer origin =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    ExecutorService threads = Executors.newCachedThreadPool();
    origin.setExecutor(threads);
    origin.createContext("/", this::sendZeros);
    origin.start();
    String base = "http://127.0.0.1:" + origin.getAddress().getPort() + "/";
    String cache = "cache: {origins: ['" + base + "']}";
    try (Rig rig = new Rig(scratch)) {
      Victim owner = rig.coordinator("a", "site: town", cache).start();
      Victim near = rig.node("b", cache).launch(owner.invitationFlag("town"));
      Victim far = rig.node("c", cache, "outboundOnly: true").launch(owner.invitationFlag("field"));
      Rig.awaitAllSeeAll(owner, near.awaitReady(), far.awaitReady());

      repeatJobLeavesTheOriginAlone(near, base + MODEL);
      // By then the other site has heard who holds it.
      Rig.eventually(() -> assertThat(uploadQuotedAt(far, base + MODEL)).isPositive());
      assertThat(read(far, base + MODEL)).isEqualTo(MODEL);
      assertThat(new String(far.api.get("/metrics").body(), UTF_8))
          .containsPattern("requests_total\\{service=\"relay\"} [1-9]");

      owner.signal("STOP");
      assertThat(read(near, base + 3_000_000))
          .as("with the policy's owner frozen")
          .isEqualTo(3_000_000);
      near.kill();
      assertThat(read(far, base + MODEL)).as("with the holder dead").isEqualTo(MODEL);

      long start = System.nanoTime();
      assertThat(read(far, base + LARGE)).isEqualTo(LARGE);
      Rig.report("read " + LARGE + " bytes through the cache", start);
      if (Scale.of(false, true)) {
        goesInAndOutOfAJob(far, base + LARGE);
      }
      System.out.printf(
          "measured: peak resident memory %d MiB%n",
          Processes.peakMemoryBytes(far.process().pid()) >> 20);
    } finally {
      origin.stop(0);
      threads.shutdown();
    }
  }

  private void repeatJobLeavesTheOriginAlone(Victim node, String url) throws Exception {
    for (int run = 1; run <= 4; run++) {
      originBytes.set(0);
      originRequests.set(0);
      long start = System.nanoTime();
      succeed(node, JobSpec.command("test", "-s", "model").input(JobInput.url("model", url)));
      Rig.report(
          "run %d, with %d bytes in %d requests from the origin,"
              .formatted(run, originBytes.get(), originRequests.get()),
          start);
      assertThat(originBytes).hasValue(run <= 2 ? MODEL : 0);
    }
  }

  /** The job's first input does not exist, and stops it before it reads the second. */
  private static Duration uploadQuotedAt(Victim node, String url) throws Exception {
    Job probe =
        node.api.submit(
            JobSpec.command("true")
                .require("node", node.name)
                .input(JobInput.url("absent", url + "/absent"))
                .input(JobInput.url("model", url)));
    node.api.awaitState(probe.id(), JobState.FAILED);
    return Wire.read(node.api.get("/v1/jobs/" + probe.id() + "/explain").body(), Explanation.class)
        .quotes()
        .get(0)
        .upload();
  }

  private static void goesInAndOutOfAJob(Victim node, String url) throws Exception {
    long start = System.nanoTime();
    Job job = succeed(node, JobSpec.command("true").input(JobInput.url("big", url)).output("big"));
    assertThat(count(node, "/v1/jobs/" + job.id() + "/outputs/big")).isEqualTo(LARGE);
    Rig.report("the same as an input, an output and a download", start);
  }

  private static Job succeed(Victim node, JobSpec.Builder job) throws Exception {
    return node.api.awaitState(
        node.api.submit(job.require("node", node.name)).id(), JobState.SUCCEEDED);
  }

  private static long read(Victim node, String url) throws Exception {
    return count(node, "/v1/cache?url=" + url);
  }

  private static long count(Victim node, String path) throws Exception {
    try (InputStream body = node.api.stream(path)) {
      return body.transferTo(OutputStream.nullOutputStream());
    }
  }

  private void sendZeros(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (exchange.getRequestURI().getPath().endsWith("/absent")) {
        exchange.sendResponseHeaders(404, -1);
        return;
      }
      long size = Long.parseLong(exchange.getRequestURI().getPath().substring(1));
      originRequests.incrementAndGet();
      originBytes.addAndGet(size);
      exchange.getResponseHeaders().set("ETag", "\"zeros\"");
      exchange.getResponseHeaders().set("Cache-Control", "max-age=3600");
      exchange.sendResponseHeaders(200, size);
      byte[] zeros = new byte[1 << 16];
      for (long left = size; left > 0; left -= zeros.length) {
        exchange.getResponseBody().write(zeros, 0, (int) Math.min(left, zeros.length));
      }
    }
  }
}
