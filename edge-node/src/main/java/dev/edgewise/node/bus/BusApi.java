package dev.edgewise.node.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.util.RawValue;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Durations;
import dev.edgewise.api.internal.JobQuery;
import dev.edgewise.api.internal.Superstep;
import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.access.Action;
import dev.edgewise.node.access.Caller;
import dev.edgewise.node.access.Tokens;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.service.Jobs;
import dev.edgewise.node.service.Services;
import dev.edgewise.node.uplink.Messages;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Serves the addresses of one node on the event bus. */
public final class BusApi {
  private record Answer(int status, Object body) {}

  private record Submitter(Caller caller, @Nullable Duration hold) {}

  private BusApi() {}

  /** Completes when the other nodes of the site can see the addresses. */
  public static Future<?> serve(EventBus bus, Services services) {
    bus.registerCodec(new Verbatim());
    Jobs jobs = services.jobs();
    Tokens tokens = services.admin().tokens();
    String node = services.core().profile().name();
    return Future.all(
        serve(
            bus,
            node,
            Addresses.SUBMIT,
            headers ->
                new Submitter(tokens.authorize(token(headers), Action.SUBMIT), hold(headers)),
            JobSpec.class,
            (by, spec) ->
                jobs.submit(by.caller(), spec, by.hold())
                    .map(accepted -> new Answer(accepted.isNew() ? 202 : 200, accepted.job()))),
        serve(
            bus,
            node,
            Addresses.GET,
            headers -> tokens.authorize(token(headers), Action.READ),
            JobQuery.class,
            (caller, query) -> jobs.get(caller, query).map(found -> new Answer(200, found.job()))),
        serve(
            bus,
            node,
            Addresses.CANCEL,
            headers -> tokens.authorize(token(headers), Action.CANCEL),
            JobQuery.class,
            (caller, query) -> jobs.cancel(caller, query).map(job -> new Answer(200, job))),
        serve(
            bus,
            node,
            Addresses.UPLINK_ATTACH,
            headers -> tokens.authorize(token(headers), Action.SUBMIT),
            Messages.Attach.class,
            (caller, pico) ->
                Future.succeededFuture(new Answer(200, services.picos().attach(caller, pico)))),
        serve(
            bus,
            node,
            Addresses.UPLINK_REPORT,
            headers -> tokens.authorize(token(headers), Action.SUBMIT),
            Messages.SlotReport.class,
            (caller, report) ->
                Future.succeededFuture(new Answer(200, services.picos().decide(caller, report)))),
        serve(
            bus,
            node,
            Addresses.BARRIER,
            headers -> tokens.worker(token(headers)),
            Superstep.class,
            (worker, step) ->
                services.gangWorkers().await(worker, step).map(passed -> new Answer(200, passed))));
  }

  private static <C, T extends Record> Future<Void> serve(
      EventBus bus,
      String node,
      String address,
      Function<MultiMap, C> authorize,
      Class<T> type,
      BiFunction<C, T, Future<Answer>> operation) {
    Handler<Message<Object>> handler =
        request ->
            Future.<Answer>future(
                    answer -> {
                      C caller = authorize.apply(request.headers());
                      operation.apply(caller, read(request.body(), type)).onComplete(answer);
                    })
                .onComplete(
                    answer ->
                        request.reply(
                            body(answer, request),
                            new DeliveryOptions()
                                .setCodecName(Verbatim.isWantedBy(request) ? Verbatim.NAME : null)
                                .addHeader(Addresses.STATUS, String.valueOf(answer.status()))),
                    failure -> {
                      EdgewiseException refusal = Refusals.of(failure);
                      request.fail(refusal.status(), refusal.getMessage());
                    });
    // The plain address is for this node's bridge. Were it shared, jobs would go round-robin.
    bus.localConsumer(address, handler);
    return bus.consumer(Addresses.on(node, address), handler).completion();
  }

  private static Object body(Answer answer, Message<?> request) {
    byte[] json = Wire.bytes(answer.body());
    return Verbatim.isWantedBy(request)
        ? new RawValue(new String(json, UTF_8))
        : new JsonObject(Buffer.buffer(json));
  }

  private static <T extends Record> T read(@Nullable Object body, Class<T> type) {
    if (!(body instanceof JsonObject json)) {
      throw new EdgewiseException(400, "the body must be a JSON object");
    }
    Buffer text = json.toBuffer();
    if (text.length() > Wire.MAX_REQUEST_BYTES) {
      throw new EdgewiseException(
          413, "the request is larger than the limit of " + new ByteSize(Wire.MAX_REQUEST_BYTES));
    }
    return Refusals.ifMalformed(() -> TypedInput.JSON.read(text.getBytes(), type));
  }

  private static @Nullable String token(MultiMap headers) {
    return headers.get(Addresses.AUTHORIZATION);
  }

  private static @Nullable Duration hold(MultiMap headers) {
    String text = headers.get(Addresses.WAIT);
    return text == null ? null : Refusals.ifMalformed(() -> Durations.parse(text));
  }
}
