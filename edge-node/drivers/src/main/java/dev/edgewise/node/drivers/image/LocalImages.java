package dev.edgewise.node.drivers.image;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.core.port.Images;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.node.Containment;
import dev.edgewise.node.model.node.ImageStock;
import dev.edgewise.node.support.DaemonThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists and pulls the images of an engine. Its state belongs to the node's loop. */
public final class LocalImages implements Images, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalImages.class);
  private static final long LIST_EVERY_MICROS = 60_000_000;
  private static final Duration LONGEST_PULL = Duration.ofHours(2);
  private static final int PULLS_AT_ONCE = 4;
  private static final int MAX_WAITING = 1_000;

  /** The newest are listed first, and only so many go to other nodes with each report. */
  private static final int MAX_ADVERTISED = 128;

  /** The time to pull a smaller image depends more on latency than on bandwidth. */
  private static final long LEAST_BYTES_FOR_A_RATE = 10_000_000;

  private static final Pattern OUT_OF_REACH =
      Pattern.compile(
          "(?i)dial tcp|i/o timeout|handshake timeout|connection reset|unexpected EOF|too ?many ?requests");
  private static final int TRIES_WHILE_OUT_OF_REACH = 5;

  private final String node;
  private final Optional<Engine> engine;
  private final Containment containment;
  private final Loop loop;
  private final Executor onLoop;

  // Separate pools, so that slow pulls do not hold up the jobs whose images are here.
  private final ThreadPoolExecutor looking = threads(2);
  private final ThreadPoolExecutor pulling = threads(PULLS_AT_ONCE);

  private final Map<ImageName, List<Reply<Boolean>>> waiting = new HashMap<>();
  private final Map<ImageName, Integer> failedTries = new HashMap<>();
  private volatile ImageStock stock = ImageStock.EMPTY;

  /** With no engine it holds nothing, and refuses every image. The executor is the loop's. */
  public LocalImages(
      String node, Optional<Engine> engine, Containment containment, Loop loop, Executor onLoop) {
    this.node = node;
    this.engine = engine;
    this.containment = containment;
    this.loop = loop;
    this.onLoop = onLoop;
  }

  // A queue holds one task for each image that is waited for, and those have a limit.
  private static ThreadPoolExecutor threads(int count) {
    ThreadPoolExecutor threads =
        new ThreadPoolExecutor(
            count,
            count,
            1,
            MINUTES,
            new LinkedBlockingQueue<>(),
            DaemonThreads.named("edgewise-images"),
            new ThreadPoolExecutor.DiscardPolicy());
    threads.allowCoreThreadTimeOut(true);
    return threads;
  }

  /** Lists the images now and then, since the operator may add and remove some. On the loop. */
  public void keepListing() {
    engine.ifPresent(
        present ->
            looking.execute(
                () -> {
                  Map<ImageName, Long> held = list(present);
                  onLoop.execute(
                      () -> {
                        advertise(held, stock.pullBytesPerSecond());
                        loop.after(LIST_EVERY_MICROS, this::keepListing);
                      });
                }));
  }

  @Override
  public ImageStock stock() {
    return stock;
  }

  @Override
  public void fetch(ImageName image, Reply<Boolean> here) {
    if (engine.isEmpty()) {
      loop.later(() -> here.refuse(new EdgewiseException(400, node + " runs no images")));
    } else if (waiting.containsKey(image)) {
      waiting.get(image).add(here);
    } else if (waiting.size() >= MAX_WAITING) {
      loop.later(() -> here.refuse(new EdgewiseException(429, "too many images are being pulled")));
    } else {
      waiting.put(image, new ArrayList<>(List.of(here)));
      looking.execute(() -> lookFor(engine.get(), image));
    }
  }

  /** Returns the id of an image that the engine holds. It blocks. */
  public static Optional<String> idOf(Engine engine, ImageName image) {
    return image.localNames().stream()
        .map(name -> engine.call("image", "inspect", "--format={{.Id}}", name.toString()))
        .filter(Engine.Answer::succeeded)
        .map(Engine.Answer::output)
        .findFirst();
  }

  private void lookFor(Engine engine, ImageName image) {
    if (idOf(engine, image).isEmpty()) {
      (containment.mayPull(image) ? pulling : looking).execute(() -> obtain(engine, image));
      return;
    }
    if (stock.bytesOf(image).isEmpty()) {
      Map<ImageName, Long> held = list(engine);
      onLoop.execute(() -> advertise(held, stock.pullBytesPerSecond()));
    }
    onLoop.execute(() -> answer(image, Optional.empty()));
  }

  private void obtain(Engine engine, ImageName image) {
    long began = System.nanoTime();
    Optional<String> failure = pull(engine, image);
    double seconds = (double) (System.nanoTime() - began) / 1e9;
    Map<ImageName, Long> held = list(engine);
    long bytes = held.getOrDefault(image, 0L);
    onLoop.execute(
        () -> {
          advertise(
              held,
              bytes < LEAST_BYTES_FOR_A_RATE
                  ? stock.pullBytesPerSecond()
                  : Math.round((double) bytes / seconds));
          answer(image, failure);
        });
  }

  private Optional<String> pull(Engine engine, ImageName image) {
    if (!containment.mayPull(image)) {
      return Optional.of(
          image.registry().equals(ImageName.LOCAL)
              ? "%s has no image %s".formatted(node, image)
              : "%s has no image %s, and may not pull it (images.registries)"
                  .formatted(node, image));
    }
    List<String> arguments = new ArrayList<>(List.of("pull", "--quiet"));
    // Docker needs no flag to speak plain HTTP on loopback.
    if (engine.kind() == Engine.Kind.PODMAN
        && image.registry().matches("(localhost|127\\.0\\.0\\.1|\\[::1]):\\d+")) {
      arguments.add("--tls-verify=false");
    }
    arguments.add(image.toString());
    Engine.Answer answer = engine.call(LONGEST_PULL, arguments);
    return answer.succeeded()
        ? Optional.empty()
        : Optional.of("%s could not pull %s: %s".formatted(node, image, answer.complaint()));
  }

  private void answer(ImageName image, Optional<String> failure) {
    boolean tryAgain =
        failure.filter(OUT_OF_REACH.asPredicate()).isPresent()
            && failedTries.merge(image, 1, Integer::sum) < TRIES_WHILE_OUT_OF_REACH
            && failedTries.size() < MAX_WAITING;
    if (!tryAgain) {
      failedTries.remove(image);
    }
    for (Reply<Boolean> reply : requireNonNull(waiting.remove(image))) {
      failure.ifPresentOrElse(
          why -> reply.refuse(new EdgewiseException(tryAgain ? 503 : 400, why)),
          () -> reply.ok(true));
    }
  }

  private void advertise(Map<ImageName, Long> held, long bytesPerSecond) {
    Map<Long, Long> sizes = new HashMap<>();
    held.entrySet().stream()
        .limit(MAX_ADVERTISED)
        .forEach(image -> sizes.put(ImageStock.keyOf(image.getKey()), image.getValue()));
    stock = new ImageStock(Map.copyOf(sizes), bytesPerSecond);
  }

  private static Map<ImageName, Long> list(Engine engine) {
    Engine.Answer answer =
        engine.call(
            "images", "--digests", "--format={{.Repository}} {{.Tag}} {{.Digest}} {{.Size}}");
    if (!answer.succeeded()) {
      LOG.debug("Could not list the images of {}: {}", engine.label(), answer.complaint());
    }
    Map<ImageName, Long> held = new LinkedHashMap<>();
    for (String[] row : answer.output().lines().map(line -> line.split(" ", 4)).toList()) {
      for (String version :
          row.length < 4 ? List.<String>of() : List.of(":" + row[1], "@" + row[2])) {
        try {
          held.put(ImageName.parse(row[0] + version), ByteSize.parse(row[3]).bytes());
        } catch (IllegalArgumentException unnamed) {
          // An engine writes <none> for a name or digest that an image lacks.
        }
      }
    }
    return held;
  }

  @Override
  public void close() {
    looking.shutdownNow();
    pulling.shutdownNow();
  }
}
