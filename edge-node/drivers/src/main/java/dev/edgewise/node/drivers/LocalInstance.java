package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.InstanceDriver;
import dev.edgewise.node.model.run.Assignment;
import io.vertx.core.http.HttpClientAgent;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One instance of a function: a command that serves HTTP, and the call that it has. */
final class LocalInstance implements InstanceDriver.Server {
  private static final long LONGEST_PAUSE_MS = 20;

  /** A broken connection usually means a crash, and the exit code makes the better message. */
  private static final Duration WAIT_FOR_EXIT = Duration.ofMillis(300);

  /** The output comes through a pipe, and so may trail the answer. */
  private static final Duration WAIT_FOR_OUTPUT = Duration.ofMillis(50);

  /** What every instance of a node uses. The client is for the loop. */
  record Parts(Threads threads, JobLogs logs, CallBodies bodies, HttpClientAgent client) {}

  private final Parts parts;
  private final Threads threads;
  private final TaskContext context;
  private final InstanceDriver.Listener listener;
  private final InstanceLog log;
  private final CommandTask task;
  private volatile boolean finished;

  // All on the loop.
  private InstanceAddress.@Nullable Listening listening;
  private @Nullable InstanceConnection connection;
  private @Nullable OpenCall current;
  private @Nullable String fault;
  private @Nullable String endedAs;
  private boolean stopping;

  LocalInstance(Parts parts, TaskContext context, InstanceDriver.Listener listener) {
    this.parts = parts;
    this.threads = parts.threads();
    this.context = context;
    this.listener = listener;
    log =
        new InstanceLog(
            () ->
                threads.onLoop(
                    () ->
                        fail(
                            "wrote more than %s of output in %s"
                                .formatted(
                                    InstanceLog.FLOOD,
                                    Durations.format(InstanceLog.FLOOD_PERIOD)))));
    task = new CommandTask(context, log, threads, this::ended, new Service());
  }

  LocalTask task() {
    return task;
  }

  @Override
  public void call(Assignment call, int version, Consumer<Driver.Ending> ended) {
    OpenCall open = new OpenCall(call, ended);
    current = open;
    if (endedAs != null) {
      threads.onLoop(open::failWithInstance);
    } else if (!stopping) {
      open.sent = true;
      requireNonNull(connection)
          .post(request -> parts.bodies().send(call, request))
          .compose(response -> parts.bodies().endingOf(call, version, response))
          .onComplete(open::end, open::broken);
    }
  }

  @Override
  public void stop() {
    stopping = true;
    task.stop();
  }

  @Override
  public String output() {
    return new String(log.since(0), UTF_8);
  }

  private void fail(String how) {
    fault = stopping ? fault : how;
    stop();
  }

  private void ready(InstanceAddress.Listening where, long memoryBytes) {
    if (endedAs != null) {
      where.close();
      return;
    }
    listening = where;
    connection = new InstanceConnection(parts.client(), where);
    listener.ready(memoryBytes);
  }

  private void ended(Driver.Ending ending) {
    endedAs = requireNonNullElse(fault, inWords(ending));
    Optional.ofNullable(connection).ifPresent(InstanceConnection::close);
    Optional.ofNullable(listening).ifPresent(InstanceAddress.Listening::close);
    listener.ended(endedAs);
    Optional.ofNullable(current).ifPresent(OpenCall::failWithInstance);
  }

  private static String inWords(Driver.Ending ending) {
    if (ending instanceof Driver.Exited exited) {
      return "exited with code " + exited.code();
    }
    return ending instanceof Driver.Reported breach
        ? "was killed (" + breach.reason() + ")"
        : "failed (" + ((Driver.Failed) ending).reason() + ")";
  }

  private final class OpenCall {
    private final Assignment call;
    private final Consumer<Driver.Ending> ended;
    private final long logPosition = log.position();
    private boolean sent;

    OpenCall(Assignment call, Consumer<Driver.Ending> ended) {
      this.call = call;
      this.ended = ended;
    }

    void broken(Throwable failure) {
      sent = !(failure instanceof InstanceConnection.NotListening);
      if (failure instanceof EdgewiseException tooLarge) {
        end(new Driver.Failed(tooLarge.getMessage()));
        return;
      }
      var unused =
          threads.after(
              WAIT_FOR_EXIT,
              () ->
                  threads.onLoop(
                      () -> {
                        if (!sent) {
                          fail("stopped listening");
                        } else if (!stopping) {
                          end(
                              LocalTask.failed(
                                  "the function gave no answer: " + failure.getMessage()));
                        }
                      }));
    }

    void failWithInstance() {
      String reason = "its instance " + endedAs;
      end(sent ? new Driver.Failed(reason) : new Driver.Undelivered(reason));
    }

    void end(Driver.Ending ending) {
      // The next call must not be given an instance that is on its way out.
      if (!equals(current) || (stopping && endedAs == null)) {
        return;
      }
      current = null;
      parts.bodies().release(call);
      if (ending instanceof Driver.Failed) {
        keepOutput();
      }
      ended.accept(ending);
    }

    /** Only a call that fails gets a log, since a file for each would cost more than the call. */
    private void keepOutput() {
      LogWriter copy = parts.logs().open(call.run());
      threads.offLoop(
          () -> {
            long copied = log.copyTo(copy, logPosition);
            var unused =
                threads.after(
                    WAIT_FOR_OUTPUT,
                    () ->
                        threads.offLoop(
                            () -> {
                              log.copyTo(copy, copied);
                              copy.close();
                            }));
          });
    }
  }

  private final class Service implements CommandTask.Service {
    private @Nullable InstanceAddress address;
    private @Nullable Watchdog watchdog;

    @Override
    public Map<String, String> variables(Path directory) throws IOException {
      Confinement confinement = context.confinement();
      address =
          new InstanceAddress(
              directory,
              confinement.movesDirectoryOf(context.spec()),
              confinement.sharesNetworkWith(context.spec()),
              threads);
      return address.variables();
    }

    @Override
    public void started(RunningCommand command) {
      InstanceAddress offered = requireNonNull(address);
      try {
        watchdog = new Watchdog(command);
        threads.offLoop(() -> awaitListening(offered, command));
      } catch (IOException e) {
        threads.onLoop(() -> fail("could not be watched (" + e.getMessage() + ")"));
      }
    }

    @Override
    public void finished() {
      finished = true;
      Optional.ofNullable(watchdog).ifPresent(Watchdog::dismiss);
    }

    private void awaitListening(InstanceAddress offered, RunningCommand command) {
      try {
        for (long pauseMs = 1; !finished; pauseMs = Math.min(LONGEST_PAUSE_MS, pauseMs + 1)) {
          Optional<InstanceAddress.Listening> found = offered.find();
          if (found.isPresent()) {
            ByteSize memory = command.usage().memory();
            threads.onLoop(() -> ready(found.get(), memory == null ? 0 : memory.bytes()));
            return;
          }
          Thread.sleep(pauseMs);
        }
      } catch (IOException | InterruptedException e) {
        threads.onLoop(() -> fail("could not be reached (" + e + ")"));
      }
    }
  }
}
