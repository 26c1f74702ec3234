package dev.edgewise.loadtests.demo;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * The traffic of {@code demo --keep}: emulated work that is slow enough to watch. Jobs give no
 * estimates, so the nodes learn their kinds, and some read a file from an origin on loopback.
 */
final class SteadyLoad {
  private static final double LOAD = 0.7;
  private static final double SIZE_SPREAD = 0.2;
  private static final int FILES = 40;
  private static final int FILE_BYTES = 256 << 10;
  private static final int BURST_JOBS = 24;
  private static final int JOBS_BETWEEN_BURSTS = 600;

  private record Kind(String name, int weight, long workMs, int share, boolean readsFile) {}

  private static final Kind BURST = new Kind("render", 1, 1_500, 0, false);

  /** Each kind as often as its share. */
  private static final List<Kind> MIX =
      Stream.of(
              new Kind("detect", 8, 250, 12, true),
              new Kind("transcode", 3, 900, 6, false),
              new Kind("train", 1, 5_000, 1, false))
          .flatMap(kind -> Collections.nCopies(kind.share(), kind).stream())
          .toList();

  private final Random random = new Random(1);
  private final String origin;
  private long submitted;

  SteadyLoad(Vertx vertx) {
    Buffer file = Buffer.buffer(new byte[FILE_BYTES]);
    HttpServer server =
        vertx
            .createHttpServer()
            .requestHandler(
                request ->
                    request
                        .response()
                        .putHeader("ETag", "\"1\"")
                        .putHeader("Cache-Control", "max-age=3600")
                        .end(file))
            .listen(0, "127.0.0.1")
            .await();
    origin = "http://127.0.0.1:" + server.actualPort() + "/";
  }

  /** Returns what each node's config needs for it. */
  String settings() {
    return "cache: {origins: ['" + origin + "']}\n";
  }

  /** Submits in an open loop. A job that is refused, as by a node that was stopped, is dropped. */
  void keepUp(List<EdgewiseClient> homes, BooleanSupplier stopped) throws InterruptedException {
    double meanGapMs =
        MIX.stream().mapToLong(Kind::workMs).average().orElseThrow() / (LOAD * DemoSite.capacity());
    for (long job = 1; !stopped.getAsBoolean(); job++) {
      submit(homes, spec(MIX.get(random.nextInt(MIX.size()))).stay(JobSpec.Stay.EDGE));
      if (job % JOBS_BETWEEN_BURSTS == 0) {
        for (int part = 0; part < BURST_JOBS; part++) {
          submit(homes, spec(BURST));
        }
      }
      Thread.sleep(Math.round(meanGapMs * random.nextExponential()));
    }
  }

  private JobSpec.Builder spec(Kind kind) {
    long workMs =
        Math.round((double) kind.workMs() * Math.exp(SIZE_SPREAD * random.nextGaussian()));
    JobSpec.Builder job =
        JobSpec.handler("edgewise.timed-work")
            .id(kind.name() + "-" + ++submitted)
            .kind(kind.name())
            .weight(kind.weight())
            .payload(Map.of("work", workMs + "ms"));
    // Low numbers are the popular files.
    return kind.readsFile()
        ? job.input(JobInput.url(origin + "model-" + (int) Math.pow(FILES, random.nextDouble())))
        : job;
  }

  private void submit(List<EdgewiseClient> homes, JobSpec.Builder job) {
    homes.get(random.nextInt(homes.size())).submit(job.build());
  }
}
