package dev.edgewise.node.bus;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Superstep;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.JobQuery;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.access.Action;
import dev.edgewise.node.access.Caller;
import dev.edgewise.node.access.Tokens;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.calls.RequestReader;
import dev.edgewise.node.service.Jobs;
import dev.edgewise.node.service.Services;
import dev.edgewise.node.uplink.Messages;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a node does for each of its bus addresses, whether the bus or the bridge brings it. */
public final class Operations {
  record Answer(int status, Object body) {}

  record Headers(@Nullable String authorization, @Nullable String hold) {}

  /** The body is JSON, or null if it is no object. */
  interface Operation {
    Future<Answer> call(Headers headers, Supplier<byte @Nullable []> body);
  }

  private record Submitter(Caller caller, @Nullable Duration hold) {}

  private final Map<String, Operation> byAddress = new HashMap<>();
  private final RequestReader reader;

  public Operations(Services services, RequestReader reader) {
    this.reader = reader;
    Jobs jobs = services.jobs();
    Tokens tokens = services.admin().tokens();
    add(
        Addresses.SUBMIT,
        headers ->
            new Submitter(tokens.authorize(headers.authorization(), Action.SUBMIT), hold(headers)),
        JobSpec.class,
        (by, spec) ->
            jobs.submit(by.caller(), spec, by.hold())
                .map(accepted -> new Answer(accepted.isNew() ? 202 : 200, accepted.job())));
    add(
        Addresses.GET,
        headers -> tokens.authorize(headers.authorization(), Action.READ),
        JobQuery.class,
        (caller, query) -> jobs.get(caller, query).map(found -> ok(found.job())));
    add(
        Addresses.CANCEL,
        headers -> tokens.authorize(headers.authorization(), Action.CANCEL),
        JobQuery.class,
        (caller, query) -> jobs.cancel(caller, query).map(Operations::ok));
    add(
        Addresses.UPLINK_ATTACH,
        headers -> tokens.authorize(headers.authorization(), Action.SUBMIT),
        Messages.Attach.class,
        (caller, pico) -> Future.succeededFuture(ok(services.picos().attach(caller, pico))));
    add(
        Addresses.UPLINK_REPORT,
        headers -> tokens.authorize(headers.authorization(), Action.SUBMIT),
        Messages.SlotReport.class,
        (caller, report) -> Future.succeededFuture(ok(services.picos().decide(caller, report))));
    add(
        Addresses.BARRIER,
        headers -> tokens.worker(headers.authorization()),
        Superstep.class,
        (worker, step) -> services.gangWorkers().await(worker, step).map(Operations::ok));
  }

  /** The keys are the plain addresses. */
  Map<String, Operation> byAddress() {
    return byAddress;
  }

  // The body is read only once the token has passed.
  private <C, T extends Record> void add(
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
