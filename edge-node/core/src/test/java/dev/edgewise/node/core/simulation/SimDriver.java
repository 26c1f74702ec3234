package dev.edgewise.node.core.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Driver.Ending;
import dev.edgewise.node.core.port.Driver.Exited;
import dev.edgewise.node.core.port.Driver.Failed;
import dev.edgewise.node.core.port.Driver.Listener;
import dev.edgewise.node.core.port.Driver.Returned;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.model.run.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs pretend jobs, whose command says how long they work and how many attempts fail. */
public final class SimDriver implements Driver<Assignment> {
  /** One launch of an attempt. */
  public record Start(
      String job,
      int attempt,
      int rank,
      String node,
      long atMicros,
      List<Integer> gpus,
      Map<String, String> env,
      List<JobInput> inputs) {}

  private static final long EXITS_BEFORE_A_PAUSE_MICROS = 5_000;

  private final NodeProfile node;
  private final Loop loop;
  private final SimJobFiles jobFiles;
  private final long storeOutputsMicros;
  private final Consumer<Start> ledger;
  private final List<Pretend> resident = new ArrayList<>();

  SimDriver(
      NodeProfile node,
      Loop loop,
      SimJobFiles jobFiles,
      long storeOutputsMicros,
      Consumer<Start> ledger) {
    this.storeOutputsMicros = storeOutputsMicros;
    this.jobFiles = jobFiles;
    this.node = node;
    this.loop = loop;
    this.ledger = ledger;
  }

  /** Describes a job that works this long at speed 1, and fails in its first few attempts. */
  public static JobSpec.Builder job(String id, Duration work, int failingAttempts) {
    return JobSpec.command("work", "-" + Durations.toMicros(work), "-" + failingAttempts).id(id);
  }

  /**
   * Returns the checksum of the outputs that an attempt makes, from its job's id and its signature.
   */
  public static String digestOf(String attempt) {
    return HexFormat.of().formatHex(Digests.start().digest(attempt.getBytes(UTF_8)));
  }

  /** An output such as {@code dir-of-3} is a directory, here with the files 0, 1 and 2. */
  private static Stream<String> filesOf(String output) {
    return output.startsWith("dir-of-")
        ? IntStream.range(0, Integer.parseInt(output.substring("dir-of-".length())))
            .mapToObj(n -> output + "/" + n)
        : Stream.of(output);
  }

  static long workMicros(JobSpec job) {
    return -Long.parseLong(job.command().get(1));
  }

  static long failingAttempts(JobSpec job) {
    return -Long.parseLong(job.command().get(2));
  }

  /** What an attempt returns, so that a result can be traced to the attempt that made it. */
  static String signature(String node, int attempt) {
    return node + "#" + attempt;
  }

  /** Returns the slots in use, without the paused jobs that take a turn beside a gang. */
  int running() {
    if (resident.isEmpty()) {
      return 0;
    }
    boolean gang = resident.stream().anyMatch(job -> job.inGang);
    return resident.stream()
        .filter(job -> job.finish != null && !job.stopping && !(gang && job.wasPaused))
        .mapToInt(job -> job.spec.slotsEach())
        .sum();
  }

  /** Returns how long a job that is here has worked. */
  public Duration worked(String id) {
    Pretend job =
        resident.stream().filter(each -> each.spec.id().equals(id)).findFirst().orElseThrow();
    return Durations.ofMicros(
        workMicros(job.spec)
            - job.leftMicros
            + (job.finish == null ? 0 : loop.nowMicros() - job.since));
  }

  public int residents() {
    return resident.size();
  }

  Stream<Integer> gpus() {
    return resident.stream().flatMap(job -> job.gpus.stream());
  }

  long memoryBytes() {
    long bytes = 0;
    for (Pretend job : resident) {
      bytes += Sizes.declaredMemory(job.spec);
    }
    return bytes;
  }

  @Override
  public Task start(Assignment assignment, Listener listener) {
    JobSpec spec = assignment.spec();
    int attempt = assignment.attempt();
    jobFiles.take(assignment);
    List<Integer> gpus =
        assignment.position() == null || node.gpus().isEmpty()
            ? List.of()
            : assignment.position().ownDevices(spec);
    if (!node.gpus().containsAll(gpus)
        || resident.stream().anyMatch(other -> !Collections.disjoint(other.gpus, gpus))) {
      throw new AssertionError(
          "%s got the GPUs %s, which are not free on %s".formatted(spec.id(), gpus, node.name()));
    }
    ledger.accept(
        new Start(
            spec.id(),
            attempt,
            assignment.position() == null ? 0 : assignment.position().rank(),
            node.name(),
            loop.nowMicros(),
            gpus,
            spec.env(),
            spec.inputs()));
    Pretend job = new Pretend(spec, attempt, listener);
    job.gpus = gpus;
    job.inGang = assignment.run().ofGangWorker();
    resident.add(job);
    job.resume();
    return job;
  }

  @Override
  public Map<Assignment, Task> recover(Map<Assignment, Listener> survivors) {
    return Map.of();
  }

  private final class Pretend implements Task {
    private final JobSpec spec;
    private final Ending ending;
    private final Listener listener;
    private long leftMicros;
    private long since;
    private Loop.Alarm finish;
    private List<Integer> gpus;
    private boolean inGang;
    private boolean stopping;
    private boolean wasPaused;
    private boolean exited;
    private boolean held;

    Pretend(JobSpec spec, int attempt, Listener listener) {
      this.spec = spec;
      this.listener = listener;
      String signature = signature(node.name(), attempt);
      Ending plain =
          attempt <= failingAttempts(spec)
              ? new Failed(signature)
              : new Returned(TextNode.valueOf(signature));
      this.ending =
          new Produced(
              plain,
              spec.outputs().stream()
                  .flatMap(SimDriver::filesOf)
                  .map(name -> new JobOutput(name, digestOf(spec.id() + signature), 1))
                  .toList());
      this.leftMicros = Math.round((double) workMicros(spec) / node.speed());
    }

    @Override
    public void usage(Reply<ResourceUsage> reply) {
      loop.later(() -> reply.ok(ResourceUsage.UNKNOWN));
    }

    @Override
    public void pause() {
      if (!spec.mayBePaused()) {
        throw new AssertionError(spec.id() + " was paused although it may not be");
      }
      wasPaused = true;
      held = true;
      if (leftMicros - (loop.nowMicros() - since) < EXITS_BEFORE_A_PAUSE_MICROS
          && !spec.outputs().isEmpty()) {
        halt();
        loop.later(this::exit);
        return;
      }
      halt();
      loop.later(listener::paused);
    }

    @Override
    public void resume() {
      held = false;
      if (exited) {
        return;
      }
      since = loop.nowMicros();
      finish = loop.after(leftMicros, this::exit);
    }

    private void exit() {
      if (spec.outputs().isEmpty()) {
        end(ending);
        return;
      }
      halt();
      if (!exited && !stopping) {
        exited = true;
        listener.exited();
        loop.after(storeOutputsMicros, this::storeOutputs);
      }
    }

    // As in a real attempt, a pause that is never withdrawn holds up the outputs too.
    private void storeOutputs() {
      if (held && !stopping) {
        loop.after(100_000, this::storeOutputs);
      } else {
        end(ending);
      }
    }

    @Override
    public void stop() {
      halt();
      stopping = true;
      loop.after(20_000, () -> end(new Exited(143)));
    }

    private void halt() {
      if (finish != null) {
        finish.cancel();
        finish = null;
        leftMicros = Math.max(0, leftMicros - (loop.nowMicros() - since));
      }
    }

    private void end(Ending how) {
      if (resident.remove(this)) {
        listener.ended(how);
      }
    }
  }
}
