package dev.edgewise.node.core.function;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.core.port.CoreMetrics;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Images;
import dev.edgewise.node.core.port.InstanceDriver;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.secret.SecretStaging;
import dev.edgewise.node.model.function.Definition;
import dev.edgewise.node.model.function.StartCost;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.RunLocation;
import dev.edgewise.node.model.run.Staging;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One instance of a function on this node.
 *
 * <pre>
 * STAGING  -> STAGED     its uploads, image, secrets and inputs are here
 * STAGED   -> STARTING   the instances that made room for it have ended, and it is launched
 * STARTING -> IDLE       it listens
 * IDLE    <-> BUSY       it is given a call, and has answered
 * any      -> STOPPING   it is not wanted, or has failed; it ends at once unless it was launched
 * </pre>
 */
final class Instance {
  enum Phase {
    STAGING,
    STAGED,
    STARTING,
    IDLE,
    BUSY,
    STOPPING
  }

  /** What every instance of a node uses. */
  record Parts(
      NodeProfile node,
      Loop loop,
      Uploads uploads,
      Images images,
      SecretStaging files,
      InstanceDriver driver,
      CoreMetrics metrics) {}

  /**
   * Why an instance ended although it was wanted.
   *
   * @param retryable whether something was merely out of reach
   */
  record Fault(String reason, boolean retryable, String output) {
    private static final int MAX_QUOTED_CHARS = 200;

    /** Returns the reason with the last line that it wrote, which as a rule says more. */
    String summary() {
      String last = output.strip().lines().reduce("", (earlier, later) -> later).strip();
      return last.isEmpty()
          ? reason
          : reason + ": " + last.substring(0, Math.min(last.length(), MAX_QUOTED_CHARS));
    }
  }

  /**
   * Hears of its changes. {@link #stop} and {@link #launch} may call {@code ended} before they
   * return.
   */
  interface Host {
    void staged(Instance instance);

    void ready(Instance instance);

    void ended(Instance instance, @Nullable Fault fault);
  }

  final Definition definition;
  final List<Integer> gpus;

  /** Whether its version has been in force. Until then it serves no call. */
  boolean committed;

  /** Whether it is one of its function's minimum. */
  boolean kept;

  /** Whether a call that holds slots is waiting for it. */
  boolean awaited;

  private final Parts parts;
  private final Host host;
  private final Assignment assignment;
  private Phase phase = Phase.STAGING;
  private StartCost cost;
  private long sinceMicros;
  private long calls;
  private boolean wasReady;
  private @Nullable String fault;
  private InstanceDriver.@Nullable Server server;
  private Loop.@Nullable Alarm startTimer;

  Instance(
      Parts parts,
      Host host,
      Definition definition,
      long serial,
      List<Integer> gpus,
      StartCost expected) {
    this.parts = parts;
    this.host = host;
    this.definition = definition;
    this.gpus = List.copyOf(gpus);
    this.cost = expected;
    this.sinceMicros = parts.loop().nowMicros();
    String node = parts.node().name();
    // No job's run has a dispatch of 0.
    RunId run = new RunId(node, serial, 0);
    assignment =
        new Assignment(
            run,
            definition.tenant(),
            definition.spec().asJob().withId(definition.name() + "@" + definition.number()),
            1,
            gpus.isEmpty()
                ? null
                : GangPosition.alone(new RunLocation(node, run), this.gpus, null));
  }

  /**
   * Returns what an instance counts as: the memory that it declares, or else that it was seen to
   * hold.
   */
  static long bytesOf(Definition definition, StartCost cost) {
    ByteSize declared = definition.spec().memory();
    return declared == null ? cost.memoryBytes() : declared.bytes();
  }

  long bytes() {
    return bytesOf(definition, cost);
  }

  Phase phase() {
    return phase;
  }

  /** Returns what was expected of it or, once it is ready, what was measured. */
  StartCost cost() {
    return cost;
  }

  long calls() {
    return calls;
  }

  /** Returns for how long it has been starting, or idle. */
  long ageMicros() {
    return parts.loop().nowMicros() - sinceMicros;
  }

  boolean isComing() {
    return phase.compareTo(Phase.IDLE) < 0;
  }

  boolean isReady() {
    return phase == Phase.IDLE || phase == Phase.BUSY;
  }

  boolean wasReady() {
    return wasReady;
  }

  boolean isLaunched() {
    return server != null;
  }

  String output() {
    return server == null ? "" : server.output();
  }

  /** Gets its uploads, then its image, and then its secrets and inputs. */
  void stage() {
    parts.loop().later(() -> parts.uploads().fetch(definition, step(this::stageImage)));
  }

  private void stageImage() {
    String image = assignment.spec().image();
    if (image == null) {
      stageFiles();
    } else {
      parts.images().fetch(ImageName.parse(image), step(this::stageFiles));
    }
  }

  private void stageFiles() {
    if (Staging.isNeeded(assignment.spec())) {
      parts.files().stage(assignment, step(this::staged));
    } else {
      staged();
    }
  }

  private void staged() {
    phase = Phase.STAGED;
    host.staged(this);
  }

  /** Returns a reply that goes on with the staging, unless the instance was stopped meanwhile. */
  private Reply<Boolean> step(Runnable next) {
    return Reply.of(
        done -> {
          if (phase == Phase.STAGING) {
            next.run();
          }
        },
        refusal -> {
          if (phase == Phase.STAGING) {
            neverLaunched(refusal);
          }
        });
  }

  void launch() {
    Assignment withValues;
    try {
      withValues = parts.files().withValues(assignment);
    } catch (EdgewiseException removed) {
      neverLaunched(removed);
      return;
    }
    phase = Phase.STARTING;
    sinceMicros = parts.loop().nowMicros();
    Duration limit = definition.spec().startTimeout();
    startTimer =
        parts
            .loop()
            .after(
                Durations.toMicros(limit),
                () ->
                    stop(
                        "did not listen on $PORT or $EDGEWISE_SOCKET within its startTimeout of "
                            + Durations.format(limit)));
    parts.metrics().instanceStarted();
    server = parts.driver().start(withValues, new ServerListener());
  }

  private void neverLaunched(EdgewiseException refusal) {
    phase = Phase.STOPPING;
    host.ended(
        this, new Fault("could not start: " + refusal.getMessage(), refusal.isRetryable(), ""));
  }

  void occupy() {
    phase = Phase.BUSY;
    calls++;
  }

  /** Sends it the call for which it was occupied. */
  void call(Assignment call, Consumer<Driver.Ending> ended) {
    requireNonNull(server).call(call, definition.number(), ended);
  }

  void vacate() {
    phase = Phase.IDLE;
    sinceMicros = parts.loop().nowMicros();
  }

  /** Ends it. The words of a fault follow "the instance"; null if it has done nothing wrong. */
  void stop(@Nullable String why) {
    if (phase == Phase.STOPPING) {
      return;
    }
    phase = Phase.STOPPING;
    fault = why;
    if (server != null) {
      server.stop();
    } else {
      parts.files().discard(assignment);
      host.ended(this, null);
    }
  }

  private final class ServerListener implements InstanceDriver.Listener {
    @Override
    public void ready(long memoryBytes) {
      if (phase == Phase.STARTING) {
        requireNonNull(startTimer).cancel();
        cost = new StartCost(Math.round((double) ageMicros() * parts.node().speed()), memoryBytes);
        wasReady = true;
        vacate();
        host.ready(Instance.this);
      }
    }

    @Override
    public void ended(String how) {
      requireNonNull(startTimer).cancel();
      String reason =
          phase == Phase.STOPPING ? fault : how + (wasReady ? "" : " before it listened");
      phase = Phase.STOPPING;
      host.ended(Instance.this, reason == null ? null : new Fault(reason, false, output()));
    }
  }
}
