package dev.edgewise.node.server.bus;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Superstep;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.JobQuery;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.barrier.GangWorkers;
import dev.edgewise.node.server.service.JobService;
import dev.edgewise.node.server.service.RequestReader;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a node does for each of its bus addresses, whether the bus or the bridge brings the request.
 */
public final class BusOperations {
  record Answer(int status, Object body) {}

  record Headers(@Nullable String authorization, @Nullable String hold, Caller.Channel channel) {}

  /** The body is JSON, or null if it is no object. */
  interface Operation {
    Future<Answer> call(Headers headers, Supplier<byte @Nullable []> body);
  }

  private record Submitter(Caller caller, @Nullable Duration hold) {}

  private final Map<String, Operation> byAddress = new HashMap<>();
  private final Tokens tokens;
  private final RequestReader reader;

  public BusOperations(
      Tokens tokens, RequestReader reader, JobService jobs, GangWorkers gangWorkers) {
    this.tokens = tokens;
    this.reader = reader;
    register(
        Addresses.SUBMIT,
        headers ->
            new Submitter(
                tokens.authorize(headers.authorization(), Action.SUBMIT, headers.channel()),
                hold(headers)),
        JobSpec.class,
        (by, spec) ->
            jobs.submit(by.caller(), spec, by.hold())
                .map(accepted -> new Answer(accepted.isNew() ? 202 : 200, accepted.job())));
    add(
        Addresses.GET,
        Action.READ,
        JobQuery.class,
        (caller, query) -> jobs.get(caller, query).map(Queries.Found::job));
    add(Addresses.CANCEL, Action.CANCEL, JobQuery.class, jobs::cancel);
    register(
        Addresses.BARRIER,
        headers -> tokens.worker(headers.authorization()),
        Superstep.class,
        (worker, step) -> gangWorkers.await(worker, step).map(BusOperations::ok));
  }

  /** Adds an address whose answer is what the future gives. */
  public <T extends Record> void add(
      String address, Action action, Class<T> body, BiFunction<Caller, T, Future<?>> work) {
    register(
        address,
        headers -> tokens.authorize(headers.authorization(), action, headers.channel()),
        body,
        (caller, request) -> work.apply(caller, request).map(BusOperations::ok));
  }

  /** The keys are the plain addresses. */
  Map<String, Operation> byAddress() {
    return byAddress;
  }

  // The body is read only once the token has passed.
  private <C, T extends Record> void register(
      String address,
      Function<Headers, C> authorize,
      Class<T> type,
      BiFunction<C, T, Future<Answer>> work) {
    byAddress.put(
        address,
        (headers, body) ->
            Future.<Answer>future(
                answer -> {
                  C caller = authorize.apply(headers);
                  read(body.get(), type)
                      .compose(value -> work.apply(caller, value))
                      .onComplete(answer);
                }));
  }

  private static Answer ok(Object body) {
    return new Answer(200, body);
  }

  private <T extends Record> Future<T> read(byte @Nullable [] json, Class<T> type) {
    if (json == null) {
      throw new EdgewiseException(400, "the body must be a JSON object");
    }
    if (json.length > Wire.MAX_REQUEST_BYTES) {
      throw new EdgewiseException(
          413, "the request is larger than the limit of " + new ByteSize(Wire.MAX_REQUEST_BYTES));
    }
    return reader.run(json.length, () -> RequestReader.bind(json, type));
  }

  private static @Nullable Duration hold(Headers headers) {
    String text = headers.hold();
    return text == null ? null : Refusals.ifMalformed(() -> Durations.parse(text));
  }
}
