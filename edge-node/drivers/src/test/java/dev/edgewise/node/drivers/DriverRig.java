package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Driver.Ending;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.drivers.image.Engine;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.LogChunk;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.model.run.RunId;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.awaitility.core.ConditionFactory;

/** A driver on a scratch directory, and listeners that a test can wait on. */
final class DriverRig implements AutoCloseable {
  static final long MAX_LOG_BYTES = 256 * 1024;

  final LocalDriver.Settings settings;
  static final long MAX_OUTPUT_BYTES = 16 << 20;

  final LocalDriver driver;
  final JobLogs logs;
  final Workspaces workspaces;
  final Confinement confinement;
  final Map<String, String> outputs = new ConcurrentHashMap<>();
  volatile boolean full;
  volatile Runnable beforeKeeping = () -> {};
  private final ExecutorService loop = Executors.newSingleThreadExecutor();
  private int started;

  DriverRig(Path directory, Handlers handlers, Duration grace) {
    this(directory, handlers, grace, null);
  }

  DriverRig(Path directory, Handlers handlers, Duration grace, String runAs) {
    this(directory, handlers, grace, runAs, isolation(Isolation.BASIC), Optional.empty());
  }

  DriverRig(Path directory, IsolationSettings isolation) {
    this(
        directory,
        new Handlers(List.of()),
        Duration.ofSeconds(2),
        null,
        isolation,
        Optional.empty());
  }

  DriverRig(
      Path directory,
      Handlers handlers,
      Duration grace,
      String runAs,
      IsolationSettings isolation,
      Optional<Engine> engine) {
    settings =
        new LocalDriver.Settings(
            "north", UUID.randomUUID().toString(), directory, grace, runAs, false, false);
    logs = new JobLogs(directory.resolve("logs"), MAX_LOG_BYTES, 16 * MAX_LOG_BYTES);
    confinement = Confinement.open(settings, isolation, engine);
    workspaces =
        new Workspaces(
            settings,
            confinement,
            new OutputSaver.Destination(
                (tenant, name, size, content) -> {
                  beforeKeeping.run();
                  if (full) {
                    throw new EdgewiseException(429, "no room");
                  }
                  outputs.put(name, new String(content.readAllBytes(), UTF_8));
                  return new JobOutput(name, "", size);
                },
                MAX_OUTPUT_BYTES,
                Duration.ofMillis(100)));
    driver = new LocalDriver(settings, handlers, logs, workspaces, confinement, loop);
  }

  static IsolationSettings isolation(Isolation level) {
    return isolation(level, true, List.of(), List.of());
  }

  static IsolationSettings isolation(
      Isolation level, boolean network, List<Path> shared, List<Path> hidden) {
    return new IsolationSettings(
        level,
        ByteSize.parse("256MiB"),
        32,
        ByteSize.parse("8MiB"),
        ByteSize.parse("4MiB"),
        network,
        shared,
        hidden);
  }

  /** Returns the driver of the node's next process. */
  LocalDriver successor() {
    return new LocalDriver(
        settings, new Handlers(List.of()), logs, workspaces, confinement, task -> {});
  }

  static ConditionFactory eventually() {
    return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(5));
  }

  Started start(JobSpec.Builder job) {
    return new Started(new RunId("home", ++started, 1), job.id("job-" + started).build());
  }

  /** Starts a job in a directory that was filled beforehand. */
  Started start(JobSpec.Builder job, Workspaces.Filler inputs) throws IOException {
    workspaces.prepare(
        new Assignment(new RunId("home", started + 1, 1), "default", job.build(), 2), inputs);
    return start(job);
  }

  Started shell(String script) {
    return start(JobSpec.command("sh", "-c", script));
  }

  @Override
  public void close() {
    driver.close();
    confinement.close();
    loop.shutdown();
  }

  final class Started implements Driver.Listener {
    final Driver.Task task;
    volatile ResourceUsage used;
    private final RunId run;
    private final Semaphore pauses = new Semaphore(0);

    private final CompletableFuture<Ending> ending = new CompletableFuture<>();

    Started(RunId run, JobSpec spec) {
      this.run = run;
      task = driver.start(new Assignment(run, "default", spec, 2), this);
    }

    @Override
    public void paused() {
      pauses.release();
    }

    @Override
    public void used(ResourceUsage inAll) {
      used = inAll;
    }

    @Override
    public void ended(Ending outcome) {
      ending.complete(outcome);
    }

    void pauseAndWait() throws InterruptedException {
      task.pause();
      assertThat(pauses.tryAcquire(60, SECONDS)).as("the pause took effect").isTrue();
    }

    ResourceUsage usage() {
      CompletableFuture<ResourceUsage> usage = new CompletableFuture<>();
      task.usage(Reply.of(usage::complete, usage::completeExceptionally));
      return usage.join();
    }

    boolean hasEnded() {
      return ending.isDone();
    }

    Ending ending() {
      return ending.orTimeout(60, SECONDS).join();
    }

    String log() {
      ByteArrayOutputStream all = new ByteArrayOutputStream();
      LogChunk chunk;
      do {
        chunk = logs.read(run, all.size());
        all.writeBytes(chunk.bytes());
      } while (chunk.bytes().length > 0);
      return all.toString(UTF_8);
    }

    /** Waits for the script to print a line, which holds a process id. */
    long printedPid() {
      return Long.parseLong(eventually().until(this::log, text -> text.endsWith("\n")).strip());
    }
  }
}
