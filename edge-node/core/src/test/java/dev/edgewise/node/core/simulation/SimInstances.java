package dev.edgewise.node.core.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.FunctionSpec;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.InstanceDriver;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Answer;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Runs pretend instances, whose command says how they start, and calls whose payload says what they
 * do.
 */
public final class SimInstances implements InstanceDriver {
  /** What a call does after its work. */
  public enum Act {
    ANSWER,
    REFUSE,
    CRASH,
    HANG
  }

  private static final long STOP_MICROS = 20_000;

  private final NodeProfile node;
  private final Loop loop;
  private final SimJobFiles files;
  private final Consumer<SimDriver.Start> ledger;
  private final List<Pretend> alive = new ArrayList<>();
  private final List<Long> startTimes = new ArrayList<>();

  SimInstances(NodeProfile node, Loop loop, SimJobFiles files, Consumer<SimDriver.Start> ledger) {
    this.node = node;
    this.loop = loop;
    this.files = files;
    this.ledger = ledger;
  }

  /** A function that a test may change before it is deployed. */
  public static final class Draft {
    public Duration start = Duration.ofSeconds(2);

    /** A pattern for the nodes on which it exits in place of listening. */
    public String brokenOn = "";

    public long measuredBytes;
    public Long memory;
    public Integer gpus;
    public int minimum;
    public Duration idleTimeout;
    public List<JobInput> inputs = List.of();
    public Map<String, String> secrets = Map.of();
    public Map<String, String> requires = Map.of();

    public FunctionSpec spec() {
      return new FunctionSpec(
          List.of("serve", "" + Durations.toMicros(start), brokenOn, "" + measuredBytes),
          inputs,
          Map.of(),
          null,
          secrets,
          requires,
          null,
          gpus,
          memory == null ? null : new ByteSize(memory),
          Duration.ofSeconds(20),
          Duration.ofSeconds(30),
          idleTimeout,
          minimum);
    }
  }

  public static JobSpec.Builder call(String function, String id, Duration work, Act act) {
    return JobSpec.function(function).id(id).payload(List.of(Durations.toMicros(work), act.name()));
  }

  /** Returns those that are alive, as {@code NAME@VERSION}. */
  public List<String> names() {
    return alive.stream().map(each -> each.spec.id()).toList();
  }

  public List<Long> startTimes() {
    return startTimes;
  }

  int busy() {
    return alive.isEmpty()
        ? 0
        : (int) alive.stream().filter(each -> each.call != null && !each.stopping).count();
  }

  long memoryBytes() {
    return alive.isEmpty()
        ? 0
        : alive.stream().mapToLong(each -> Sizes.declaredMemory(each.spec)).sum();
  }

  Stream<Integer> gpus() {
    return alive.stream().flatMap(each -> each.gpus.stream());
  }

  @Override
  public Server start(Assignment instance, Listener listener) {
    files.take(instance);
    Pretend server = new Pretend(instance, listener);
    alive.add(server);
    startTimes.add(loop.nowMicros());
    List<String> command = instance.spec().command();
    loop.after(
        Math.round(Double.parseDouble(command.get(1)) / node.speed()),
        () -> {
          if (node.name().matches(command.get(2))) {
            server.end("exited with code 3");
          } else if (alive.contains(server)) {
            server.ready = true;
            listener.ready(Long.parseLong(command.get(3)));
          }
        });
    return server;
  }

  private final class Pretend implements Server {
    private final JobSpec spec;
    private final List<Integer> gpus;
    private final Listener listener;
    private Consumer<Driver.Ending> call;
    private String signature;
    private boolean ready;
    private boolean stopping;

    Pretend(Assignment instance, Listener listener) {
      this.spec = instance.spec();
      this.gpus = instance.position() == null ? List.of() : instance.position().nodeDevices();
      this.listener = listener;
    }

    @Override
    public void call(Assignment assignment, int version, Consumer<Driver.Ending> ended) {
      assertThat(ready && call == null).as("%s is free for a call", spec.id()).isTrue();
      files.take(assignment);
      if (!alive.contains(this)) {
        loop.later(
            () ->
                ended.accept(
                    new Driver.Undelivered(
                        SimDriver.signature(node.name(), assignment.attempt()))));
        return;
      }
      Map<String, String> env = new HashMap<>(spec.env());
      env.put("VERSION", "" + version);
      ledger.accept(
          new SimDriver.Start(
              assignment.spec().id(),
              assignment.attempt(),
              0,
              node.name(),
              loop.nowMicros(),
              gpus,
              env,
              assignment.spec().inputs()));
      signature = SimDriver.signature(node.name(), assignment.attempt());
      call = ended;
      JsonNode payload = assignment.spec().payload();
      loop.after(payload.get(0).asLong(), () -> act(Act.valueOf(payload.get(1).asText()), version));
    }

    private void act(Act act, int version) {
      if (act == Act.CRASH) {
        end("exited with code 1");
      } else if (act != Act.HANG && !stopping) {
        answer(
            act == Act.REFUSE
                ? new Driver.Failed(signature)
                : new Driver.Answered(
                    new Answer(version, "text/plain", signature.getBytes(UTF_8))));
      }
    }

    private void answer(Driver.Ending ending) {
      Consumer<Driver.Ending> ended = call;
      call = null;
      if (ended != null) {
        ended.accept(ending);
      }
    }

    @Override
    public void stop() {
      stopping = true;
      loop.after(STOP_MICROS, () -> end("exited with code 143"));
    }

    private void end(String how) {
      if (alive.remove(this)) {
        listener.ended(how);
        answer(new Driver.Failed(signature));
      }
    }

    @Override
    public String output() {
      return "loading\nno such module";
    }
  }
}
